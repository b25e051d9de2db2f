/* kernels/real.h: helpers for the real type T, as NumPy defines them. */

/* Exact, as fmod is, but far sooner: while whole numbers are exact, the rounded quotient is right
 * or one too large, and either way a fused multiply-add has no need to round. */
DEVICE T F(fmod)(T a, T b)
{
    const T size = fabs(a), by = fabs(b), whole = floor(size / by);
    if (UNLIKELY(!(whole < (DOUBLE ? 0x1p52f : 0x1p23f) && IS_FINITE(by))))
        return fmod(a, b);
    const T rest = fma(-whole, by, size);
    return copysign(rest < 0 ? rest + by : rest, a);
}

DEVICE T F(remainder)(T a, T b)
{
    const T rest = F(fmod)(a, b);
    if (rest == 0)
        return copysign((T)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Built on the exact remainder: floor(a / b) would make 1.0 // 0.1 ten. */
DEVICE T F(floor_divide)(T a, T b)
{
    if (b == 0)
        return a / b;
    const T rest = F(fmod)(a, b);
    const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0)
        return copysign((T)0, a / b);
    const T whole = floor(quotient);
    return quotient - whole > (T)0.5 ? whole + 1 : whole;
}
