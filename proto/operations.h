/* proto/operations.h: the table of operations. */
#pragma once

#include "proto/types.h"

#define OP(NAME) STRIDE__OPCODE__##NAME

#define SCAN_IS(NAME) STRIDE__SCAN_OPTION__##NAME

enum {
    MAX_OPERANDS = 3,   /* of any operation but a procedure */
    MAX_ARGUMENTS = 32, /* of a procedure */
    MAX_SCANNED = 4,    /* arrays in one scan */
};

/* The daemon's own operation: the position that index a names on an axis of length b. */
enum { OP_BOUND = 255 };

enum op_class { CLASS_UNKNOWN, CLASS_SPECIAL, CLASS_ELEMENTWISE, CLASS_REDUCTION, CLASS_PROCEDURE };

/* How the operands' common type becomes the type to compute in. */
enum promotion {
    PROMOTE_COMMON,
    PROMOTE_INT8,    /* bool becomes int8 */
    PROMOTE_FLOAT,   /* a kind without an expression becomes the smallest float that holds it */
    PROMOTE_DOUBLE,  /* bool and integers become float64 */
    PROMOTE_WIDE,    /* bool and integers become 64-bit integers */
    PROMOTE_BITS,    /* everything becomes uint64 */
    PROMOTE_TRUTH,   /* everything becomes bool */
    PROMOTE_CHOICE,  /* the first operand becomes bool and stays out of the common type */
    PROMOTE_COMPARE, /* integers compare exactly, whatever their types and values */
    PROMOTE_BOUNDS,  /* a lower bound below the type's range, or an upper one above it, is legal */
};

enum yields { YIELDS_SAME, YIELDS_BOOL, YIELDS_COMPONENT, YIELDS_INDEX };

/* Rough time for one element, beyond that of an addition. */
enum { COST_DIVIDE = 3, COST_LIBRARY = 15 };

struct op_info {
    const char *name;
    enum op_class class;
    int arity; /* 0 for a procedure that takes any number */
    enum promotion promotion;
    enum yields yields;
    int cost;
    /* On a CPU, the real expression runs on vector types in a loop of its own: compilers do not
     * vectorise calls to the math library. */
    bool staged;
    /* A reduction that has no answer for no elements. */
    bool needs_elements;
    /* See elementwise.def. half replaces real for float16. */
    const char *boolean, *integer, *real, *half, *complex;
};

/* NULL for an unknown opcode. */
const struct op_info *op_find(int code);
/* NULL if the function is not defined for the type. */
const char *op_expression(const struct op_info *op, enum type type);
