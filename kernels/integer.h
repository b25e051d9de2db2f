/* kernels/integer.h: helpers for the integer type T, as NumPy defines them. */

/* Dividing by 0, or the lowest value by -1, traps on some hardware. */
DEVICE bool F(traps)(T b)
{
    return b == 0 || (b < 0 && b == (T)-1);
}

DEVICE T F(floor_divide)(T a, T b)
{
    const T divisor = F(traps)(b) ? 1 : b, rest = a % divisor;
    const T quotient = a / divisor - (rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? 0 : F(traps)(b) ? (T)(0 - (W)a) : quotient;
}

DEVICE T F(remainder)(T a, T b)
{
    const T rest = a % (F(traps)(b) ? 1 : b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* A negative exponent is reported by the job's check. */
DEVICE T F(pow)(T a, T b)
{
    W power = 1, square = (W)a;
    for (; b > 0; b >>= 1, square *= square)
        power *= b & 1 ? square : 1;
    return (T)power;
}
