/* proto/util.h: the small arithmetic that every layer uses. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high)
{
    return min_i64(max_i64(value, low), high);
}

/* For a >= 0 and b > 0, as is round_up. */
static inline int64_t ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t b)
{
    return ceil_div(a, b) * b;
}

/* In [0, b), for b > 0. */
static inline int64_t modulo(int64_t a, int64_t b)
{
    int64_t rest = a % b;
    return rest < 0 ? rest + b : rest;
}

/* The least n with 2^n >= value. */
static inline int ceil_log2(int64_t value)
{
    return value <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)value - 1);
}

/* The nearest power of two, and at least 1. */
static inline int64_t power_above(int64_t value)
{
    return INT64_C(1) << ceil_log2(value);
}

static inline int64_t power_below(int64_t value)
{
    return INT64_C(1) << ceil_log2(value / 2 + 1);
}
