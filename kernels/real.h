/* kernels/real.h: helpers for the real type T, as NumPy defines them. */

DEVICE T F(remainder)(T a, T b)
{
    const T rest = fmod(a, b);
    if (rest == 0)
        return copysign((T)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Built on the exact remainder: floor(a / b) would make 1.0 // 0.1 ten. */
DEVICE T F(floor_divide)(T a, T b)
{
    if (b == 0)
        return a / b;
    const T rest = fmod(a, b);
    const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0)
        return copysign((T)0, a / b);
    const T whole = floor(quotient);
    return quotient - whole > (T)0.5 ? whole + 1 : whole;
}
