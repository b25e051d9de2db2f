/* support/number.c: elements of every type, held exactly in one wide C type. */
#include "tests/support/number.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

stride_type promoted(stride_type a, stride_type b)
{
    /* numpy.result_type(a, b).char in NumPy 2.4. The first row names the types. */
    static const char *const table[] = {
        "?bhilBHILefdFD", "bbhilhildefdFD", "hhhilhildffdFD", "iiiiliilddddDD", "llllllllddddDD",
        "BhhilBHILefdFD", "HiiilHHILffdFD", "IllllIIILdddDD", "LddddLLLLdddDD", "eefddefddefdFD",
        "fffddffddffdFD", "ddddddddddddDD", "FFFDDFFDDFFDFD", "DDDDDDDDDDDDDD",
    };
    return (stride_type)(strchr(table[0], table[a][b]) - table[0]);
}

long double epsilon(stride_type type)
{
    return type == STRIDE_F16 ? 0x1p-10 : component(type) == STRIDE_F32 ? FLT_EPSILON : DBL_EPSILON;
}

static long double least(stride_type type)
{
    return type == STRIDE_F16              ? 0x1p-24
           : component(type) == STRIDE_F32 ? FLT_TRUE_MIN
                                           : DBL_TRUE_MIN;
}

static long double from_half(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    long double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexpl(1024 + fraction, exponent - 25)
                                      : ldexpl(fraction, -24);
    return bits >> 15 ? -size : size;
}

/* The power of two that a float16 of this size is a multiple of. */
static int half_quantum(long double value)
{
    return fabsl(value) < 0x1p-14 ? -24 : ilogbl(value) - 10;
}

static uint16_t to_half(long double value)
{
    if (!isfinite(value))
        return isnan(value) ? 0x7e00 : value < 0 ? 0xfc00 : 0x7c00;
    int quantum = half_quantum(value);
    return (uint16_t)((signbit(value) ? 0x8000 : 0) + (quantum + 24) * 1024 +
                      (int)ldexpl(fabsl(value), -quantum));
}

static long double round_to(stride_type type, long double value)
{
    if (type != STRIDE_F16)
        return type == STRIDE_F32 ? (float)value : (double)value;
    if (!(fabsl(value) < 65520))
        return value * INFINITY;
    return ldexpl(nearbyintl(ldexpl(value, -half_quantum(value))), half_quantum(value));
}

number number_load(stride_type type, const void *array, int64_t index)
{
    if (is_complex(type))
        return number_of(creall(number_load(component(type), array, 2 * index)),
                         creall(number_load(component(type), array, 2 * index + 1)));
    union {
        uint64_t bits;
        float single;
        double wide;
    } element = {0};
    size_t size = stride_type_size(type);
    memcpy(&element, (const char *)array + index * (int64_t)size, size);
    if (!is_inexact(type))
        return type == STRIDE_BOOL ? element.bits != 0 : number_wrap(type, element.bits);
    return number_of(type == STRIDE_F16   ? from_half((unsigned)element.bits)
                     : type == STRIDE_F32 ? element.single
                                          : element.wide,
                     0);
}

void number_store(stride_type type, void *array, int64_t index, number value)
{
    if (is_complex(type)) {
        number_store(component(type), array, 2 * index, creall(value));
        number_store(component(type), array, 2 * index + 1, cimagl(value));
        return;
    }
    union {
        uint64_t bits;
        float single;
        double wide;
    } element;
    size_t size = stride_type_size(type);
    if (type == STRIDE_F64)
        element.wide = (double)creall(value);
    else if (type == STRIDE_F32)
        element.single = (float)creall(value);
    else
        element.bits =
            type == STRIDE_F16 ? to_half(creall(value)) : (uint64_t)(__int128)creall(value);
    memcpy((char *)array + index * (int64_t)size, &element, size);
}

number number_wrap(stride_type type, __int128 value)
{
    if (type == STRIDE_BOOL)
        return value != 0;
    __int128 period = (__int128)1 << 8 * stride_type_size(type), rest = value & (period - 1);
    return (long double)(is_signed(type) && rest >= period / 2 ? rest - period : rest);
}

number number_cast(number value, stride_type from, stride_type to)
{
    long double real = creall(value);
    if (to == STRIDE_BOOL)
        return value != 0;
    if (is_inexact(to))
        return number_of(round_to(component(to), real),
                         is_complex(to) ? round_to(component(to), cimagl(value)) : 0);
    if (is_inexact(from)) {
        long double above = ldexpl(1, 8 * (int)stride_type_size(to) - is_signed(to));
        real = isnan(real) ? 0 : fminl(fmaxl(real, is_signed(to) ? -above : 0), above - 1);
    }
    return number_wrap(to, (__int128)real);
}

static bool same_part(long double a, long double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

bool number_same(number a, number b)
{
    return same_part(creall(a), creall(b)) && same_part(cimagl(a), cimagl(b));
}

static bool near_part(long double got, long double want, long double allowed)
{
    return isfinite(got) && isfinite(want) ? fabsl(got - want) <= allowed : same_part(got, want);
}

bool number_near(stride_type type, number got, number want, long double ulps, long double scale)
{
    if (!is_inexact(type))
        return got == want;
    long double size = fmaxl(isfinite(creall(want)) ? fabsl(creall(want)) : 0,
                             isfinite(cimagl(want)) ? fabsl(cimagl(want)) : 0);
    long double allowed = ulps * fmaxl(epsilon(type) * fmaxl(size, scale), least(type));
    return near_part(creall(got), creall(want), allowed) &&
           near_part(cimagl(got), cimagl(want), allowed);
}

struct number_text number_text(number value)
{
    struct number_text out;
    (void)snprintf(out.text, sizeof out.text,
                   same_part(cimagl(value), 0) ? "%.20Lg" : "%.17Lg%+.17Lgi", creall(value),
                   cimagl(value));
    return out;
}

/* Knuth's MMIX multiplier, with the weak low bits mixed away. */
uint64_t random_bits(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 32) * 0x9e3779b97f4a7c15;
    return mixed ^ mixed >> 29;
}

int64_t random_below(uint64_t *state, int64_t bound)
{
    return (int64_t)(random_bits(state) % (uint64_t)bound);
}

double random_real(uint64_t *state)
{
    return (double)(random_bits(state) >> 11) * 0x1p-53;
}
