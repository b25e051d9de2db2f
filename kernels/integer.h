/* kernels/integer.h: helpers for the integer type T, as NumPy defines them. */

/* The floor of a / b, where b is not 0. A scalar's reciprocal is worked out once. */
#if BITS <= 16 || (BITS == 32 && THREADS == 1)
/* Vectors can divide only floats. Half a step towards the divisor keeps a quotient far from whole
 * numbers, so that rounding cannot change its floor. */
DEVICE T F(quotient)(T a, T b)
{
#if BITS <= 16
    return (T)(i32)floor((a + (b < 0 ? -0.5f : 0.5f)) * (1.0f / b));
#else
    const f64 whole = floor((a + (b < 0 ? -0.5 : 0.5)) * (1.0 / b));
    return (T)bits_of_f64(whole + 0x1.8p52);
#endif
}
#else
/* Below 0, the floor is the complement of a quotient of sizes. */
DEVICE T F(quotient)(T a, T b)
{
    const bool negative = a != 0 && (a < 0) != (b < 0);
    const W size = (a < 0 ? 0 - (W)a : (W)a) - negative, by = b < 0 ? 0 - (W)b : (W)b;
#if DIVISOR_VARIES
    const W whole = size / by;
#else
    const W under = BITS == 64 ? multiply_high_64((u64)size, (u64)-1 / by)
                               : multiply_high_32(size, (u32)-1 / by);
    const W whole = under + (size - under * by >= by);
#endif
    return (T)(negative ? ~whole : whole);
}
#endif

DEVICE T F(floor_divide)(T a, T b)
{
    const T quotient = F(quotient)(a, b == 0 ? 1 : b);
    return b == 0 ? 0 : quotient;
}

DEVICE T F(remainder)(T a, T b)
{
    const T divisor = b == 0 ? 1 : b;
    return (T)((W)a - (W)F(quotient)(a, divisor) * (W)divisor);
}

/* A negative exponent is reported by the job's check. */
DEVICE T F(pow)(T a, T b)
{
    W power = 1, square = (W)a;
    for (; b > 0; b >>= 1, square *= square)
        power *= b & 1 ? square : 1;
    return (T)power;
}
