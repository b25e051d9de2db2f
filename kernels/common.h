/* kernels/common.h: the element types, in registers and in memory. */

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef float f32;
typedef double f64;
typedef u8 b8;   /* 0 or 1 */
typedef f32 f16; /* always a value that float16 can hold */

/* x86-64 would pass two floats as one short vector, and LLVM vectorises no loop that holds one. */
typedef struct ALIGNED(8) {
    f32 re;
    union {
        f32 im;
        u32 passes_as_integer;
    };
} c64;

typedef struct ALIGNED(16) {
    f64 re, im;
} c128;

#define INFINITE bits_to_f32(0x7f800000U)
#define NOT_A_NUMBER bits_to_f32(0x7fc00000U)
#define LN_2 0.69314718055994530942
#define LN_10 2.30258509299404568402
#define HALF_PI 1.57079632679489661923

#define IS_INFINITE(x) (fabs(x) == INFINITE)
#define IS_FINITE(x) (fabs(x) < INFINITE)
/* Either one's NaN wins. */
#define MAXIMUM(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))
#define MINIMUM(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define EACH_OF(n, count) \
    UNROLL                \
    for (int n = 0; n < (count); n++)
#define UNLIKELY(condition) __builtin_expect(condition, 0)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* vector_math.h has faster forms of these for a CPU. */
#define SIN sin
#define COS cos
#define TAN tan
#define TANH tanh
#define POW pow

DEVICE c64 make_c64(f32 re, f32 im)
{
    c64 z = {re, {im}};
    return z;
}

DEVICE c128 make_c128(f64 re, f64 im)
{
    c128 z = {re, im};
    return z;
}

/* Adding and subtracting a power of two rounds away the bits that float16 lacks. */
DEVICE f16 round_half_f64(f64 value)
{
    f64 size = fabs(value), floored = size < 0x1p-14 ? 0x1p-14 : size;
    f64 magic = bits_to_f64(bits_of_f64(floored) & 0x7ff0000000000000UL) * 0x1p42;
    return (f32)copysign(size >= 65520 ? (f64)INFINITE : size + magic - magic, value);
}

/* Without branches or library calls, so that loops over these vectorise. */
#ifndef HAS_HALF_CONVERSIONS
DEVICE f16 load_f16(u16 stored)
{
    u32 rest = (u32)(stored & 0x7fff) << 13, sign = (u32)(stored & 0x8000) << 16;
    u32 finite = bits_of_f32(bits_to_f32(rest) * 0x1p112f);
    return bits_to_f32(sign | (rest >= 0x0f800000 ? rest | 0x7f800000 : finite));
}

DEVICE u16 store_f16(f16 value)
{
    u32 finite = bits_of_f32(fabs(value) * 0x1p-112f) >> 13;
    u32 rest = value != value ? 0x7e00 : IS_INFINITE(value) ? 0x7c00 : finite;
    return (u16)((bits_of_f32(value) >> 16 & 0x8000) | rest);
}

DEVICE f16 round_half(f32 value)
{
    f32 size = fabs(value), floored = size < 0x1p-14f ? 0x1p-14f : size;
    f32 magic = bits_to_f32(bits_of_f32(floored) & 0x7f800000) * 0x1p13f;
    return copysign(size >= 65520 ? INFINITE : size + magic - magic, value);
}
#endif

DEVICE f16 nextafter_half(f16 from, f16 to)
{
    if (from != from || to != to)
        return NOT_A_NUMBER;
    if (from == to)
        return from;
    if (from == 0)
        return copysign(0x1p-24f, to);
    return load_f16((u16)(store_f16(from) + ((from < to) == (from > 0) ? 1 : -1)));
}

/* Only bool and float16 differ between memory and registers. */
typedef u8 stored_b8;
typedef u16 stored_f16;
#define load_b8(stored) ((b8)((stored) != 0))
#define store_b8(value) (value)

#define STORED_AS_IS(type)               \
    typedef type stored_##type;          \
    DEVICE type load_##type(type stored) \
    {                                    \
        return stored;                   \
    }                                    \
    DEVICE type store_##type(type value) \
    {                                    \
        return value;                    \
    }
// clang-format off
STORED_AS_IS(i8) STORED_AS_IS(i16) STORED_AS_IS(i32) STORED_AS_IS(i64)
STORED_AS_IS(u8) STORED_AS_IS(u16) STORED_AS_IS(u32) STORED_AS_IS(u64)
STORED_AS_IS(f32) STORED_AS_IS(f64) STORED_AS_IS(c64) STORED_AS_IS(c128)
    // clang-format on
