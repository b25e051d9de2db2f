/* kernels/complex.h: arithmetic and order for the complex type T, whose parts are R. */

DEVICE T F(add)(T a, T b)
{
    return F(make)(a.re + b.re, a.im + b.im);
}

DEVICE T F(subtract)(T a, T b)
{
    return F(make)(a.re - b.re, a.im - b.im);
}

DEVICE T F(multiply)(T a, T b)
{
    return F(make)(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Smith's method, which does not overflow on the divisor's square. */
DEVICE T F(divide)(T a, T b)
{
    if (b.re == 0 && b.im == 0)
        return F(make)(a.re / fabs(b.re), a.im / fabs(b.im));
    if (fabs(b.re) >= fabs(b.im)) {
        const R ratio = b.im / b.re, scale = 1 / (b.re + b.im * ratio);
        return F(make)((a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale);
    }
    const R ratio = b.re / b.im, scale = 1 / (b.im + b.re * ratio);
    return F(make)((a.re * ratio + a.im) * scale, (a.im * ratio - a.re) * scale);
}

DEVICE bool F(isnan)(T a)
{
    return a.re != a.re || a.im != a.im;
}

DEVICE bool F(equal)(T a, T b)
{
    return a.re == b.re && a.im == b.im;
}

/* By real part, then imaginary. */
DEVICE bool F(less)(T a, T b)
{
    return !F(isnan)(a) && !F(isnan)(b) && (a.re < b.re || (a.re == b.re && a.im < b.im));
}

DEVICE T F(maximum)(T a, T b)
{
    return F(isnan)(a) || F(less)(b, a) || F(equal)(a, b) ? a : b;
}

DEVICE T F(minimum)(T a, T b)
{
    return F(isnan)(a) || F(less)(a, b) || F(equal)(a, b) ? a : b;
}

/* Scaling by a power of two is exact, and unlike a call to hypot it vectorises. */
DEVICE R F(abs)(T a)
{
    const f64 x = fabs(a.re), y = fabs(a.im), larger = x > y ? x : y;
    const f64 scale = !DOUBLE ? 1 : larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
    const f64 undo = scale < 1 ? 0x1p600 : scale > 1 ? 0x1p-600 : 1;
    const f64 size = sqrt(x * scale * (x * scale) + y * scale * (y * scale)) * undo;
    return IS_INFINITE(x) || IS_INFINITE(y) ? INFINITE : (R)size;
}

DEVICE T F(sign)(T a)
{
    const R size = F(abs)(a);
    if (IS_INFINITE(a.re) != IS_INFINITE(a.im))
        return IS_INFINITE(a.re) ? F(make)(a.re > 0 ? 1 : -1, 0) : F(make)(0, a.im > 0 ? 1 : -1);
    return size == 0 ? F(make)(0, 0) : F(make)(a.re / size, a.im / size);
}
