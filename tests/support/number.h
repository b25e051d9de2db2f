/* support/number.h: elements of every type, held exactly in one wide C type. */
#pragma once

#include <complex.h>
#include <math.h>

#include "stride.h"

enum { EVERY_TYPE = STRIDE_C128 + 1 };

typedef long double complex number;

static inline number number_of(long double real, long double imaginary)
{
    union {
        long double parts[2];
        number whole;
    } both = {{real, imaginary}};
    return both.whole;
}

static inline bool is_signed(stride_type type)
{
    return type >= STRIDE_I8 && type <= STRIDE_I64;
}

static inline bool is_integer(stride_type type)
{
    return type >= STRIDE_I8 && type <= STRIDE_U64;
}

static inline bool is_inexact(stride_type type)
{
    return type >= STRIDE_F16;
}

static inline bool is_complex(stride_type type)
{
    return type >= STRIDE_C64;
}

static inline stride_type component(stride_type type)
{
    return is_complex(type) ? (stride_type)(type - STRIDE_C64 + STRIDE_F32) : type;
}

/* NumPy's result_type. */
stride_type promoted(stride_type a, stride_type b);
/* The gap above 1 in a floating type. */
long double epsilon(stride_type type);

number number_load(stride_type type, const void *array, int64_t index);
/* The value must be one of the type's. */
void number_store(stride_type type, void *array, int64_t index, number value);
number number_wrap(stride_type type, __int128 value);
number number_cast(number value, stride_type from, stride_type to);
/* Bit for bit, but that all NaNs are alike. */
bool number_same(number a, number b);
/* Within ulps of want, or of scale if that is larger. NaNs and infinities must match. */
bool number_near(stride_type type, number got, number want, long double ulps, long double scale);

struct number_text {
    char text[80];
};
struct number_text number_text(number value);

/* A small seeded generator. random_below needs a bound above 0. */
uint64_t random_bits(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t bound);
/* In [0, 1). */
double random_real(uint64_t *state);
