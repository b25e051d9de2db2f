/* support/reference.h: what each operation should give, one element at a time, from the C library.
 * It shares only its opcodes with the product. */
#pragma once

#include "proto/stride.pb-c.h"
#include "tests/support/number.h"

#define CODE(NAME) STRIDE__OPCODE__##NAME

struct function {
    int code;
    const char *name;
    stride_array (*unary)(stride_array x);
    stride_array (*binary)(stride_operand a, stride_operand b);
    /* A letter for each of bool, the integers, the reals and the complex types: the type to compute
     * in is the same (=), int8 (8), the least float that holds it (f), float64 (d), bool (?), or
     * the function is refused (-). */
    const char *rule;
    enum { GIVES_SAME, GIVES_BOOL, GIVES_COMPONENT } gives;
    long double (*real)(long double);
    number (*analytic)(number);
};

extern const struct function functions[];
extern const int function_count;

/* NULL for where, clip and anything that is not element-wise. */
const struct function *function_for(int code);
/* False if the function is refused for operands that promote to `common`. */
bool function_types(const struct function *function, stride_type common, stride_type *working,
                    stride_type *result);
/* How far a result may be from the reference; 0 if it must have the same bits. */
int function_ulps(int code, stride_type working);
/* The operands are values of the working type. The result is rounded to its own. */
number reference_apply(int code, stride_type working, const number *operands);

struct reduction {
    int code;
    const char *name;
    stride_array (*call)(stride_array x, stride_list axes,
                         bool keepdims); /* NULL for var and std */
};

extern const struct reduction reductions[];
extern const int reduction_count;

stride_type reduction_type(int code, stride_type operand);
stride_array reduction_call(const struct reduction *reduction, stride_array x, stride_list axes,
                            double correction, bool keepdims);
/* Reduces count values of the given type, in order. */
number reference_reduce(int code, stride_type type, const number *values, int64_t count,
                        double correction);
