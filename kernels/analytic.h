/* kernels/analytic.h: the elementary functions of a complex number, with the branch cuts and
 * special values of C's Annex G. They work in f64; complex64 widens and then rounds. The inverse
 * functions follow Kahan, "Branch cuts for complex elementary functions". */

#define WIDEN(a) make_c128((a).re, (a).im)
#define ANALYTIC(name, a) F(narrow)(complex_##name(WIDEN(a)))
#define ANALYTIC_POW(a, b) F(narrow)(complex_pow(WIDEN(a), WIDEN(b)))

DEVICE c64 narrow_c64(c128 z)
{
    return make_c64((f32)z.re, (f32)z.im);
}

DEVICE c128 narrow_c128(c128 z)
{
    return z;
}

DEVICE c128 times_i(c128 z)
{
    return make_c128(-z.im, z.re);
}

DEVICE c128 over_i(c128 z)
{
    return make_c128(z.im, -z.re);
}

/* Past this size, z * z + 1 is z * z. */
DEVICE bool is_huge(c128 z)
{
    return fabs(z.re) > 1e100 || fabs(z.im) > 1e100;
}

OUT_OF_LINE c128 complex_sqrt(c128 z)
{
    if (IS_INFINITE(z.im))
        return make_c128(INFINITE, z.im);
    if (IS_INFINITE(z.re)) {
        const f64 other = z.im != z.im ? z.im : 0;
        return z.re > 0 ? make_c128(z.re, copysign(other, z.im))
                        : make_c128(other, copysign(z.re, z.im));
    }
    if (z.re == 0 && z.im == 0)
        return make_c128(0, z.im);
    const f64 larger = fmax(fabs(z.re), fabs(z.im));
    const f64 root = larger > 1e300 ? 0.5 : larger < 1e-300 ? 0x1p54 : 1;
    const f64 x = fabs(z.re) * root * root, y = z.im * root * root;
    const f64 big = sqrt((x + abs_c128(make_c128(x, y))) / 2) / root,
              small = fabs(z.im) / (2 * big);
    return z.re >= 0 ? make_c128(big, copysign(small, z.im))
                     : make_c128(small, copysign(big, z.im));
}

/* factor * scale * exp(x), where exp(x) alone may overflow and factor * scale underflow. PoCL's exp
 * overflows a little too soon. */
DEVICE f64 times_exp(f64 factor, f64 scale, f64 x)
{
    const f64 part = exp(x > 700 ? x / 4 : x);
    return x > 700 ? factor * part * scale * part * part * part : factor * part * scale;
}

OUT_OF_LINE c128 complex_exp(c128 z)
{
    if (z.im == 0)
        return make_c128(times_exp(1, 1, z.re), z.im);
    if (IS_INFINITE(z.re) && !IS_FINITE(z.im))
        return z.re < 0 ? make_c128(0, 0) : make_c128(z.re, NOT_A_NUMBER);
    return make_c128(times_exp(cos(z.im), 1, z.re), times_exp(sin(z.im), 1, z.re));
}

OUT_OF_LINE c128 complex_expm1(c128 z)
{
    const c128 whole = complex_exp(z);
    if (!(fabs(z.re) < 1))
        return make_c128(whole.re - 1, whole.im);
    const f64 sine = sin(z.im / 2);
    return make_c128(expm1(z.re) * cos(z.im) - 2 * sine * sine, whole.im);
}

OUT_OF_LINE c128 complex_log(c128 z)
{
    const f64 x = MAXIMUM(fabs(z.re), fabs(z.im)), y = MINIMUM(fabs(z.re), fabs(z.im));
    const f64 angle = atan2(z.im, z.re);
    if (x > 0.7 && x < 1.4)
        return make_c128(log1p((x - 1) * (x + 1) + y * y) / 2, angle);
    const int scale = x > 1e300 ? -1 : x < 1e-300 ? 54 : 0;
    const f64 factor = scale < 0 ? 0.5 : scale ? 0x1p54 : 1;
    return make_c128(log(abs_c128(make_c128(z.re * factor, z.im * factor))) - scale * LN_2, angle);
}

OUT_OF_LINE c128 complex_log1p(c128 z)
{
    if (fabs(z.re) < 0.5 && fabs(z.im) < 0.5)
        return make_c128(log1p(z.re * (2 + z.re) + z.im * z.im) / 2, atan2(z.im, 1 + z.re));
    return complex_log(make_c128(1 + z.re, z.im));
}

DEVICE c128 complex_log2(c128 z)
{
    z = complex_log(z);
    return make_c128(z.re / LN_2, z.im / LN_2);
}

DEVICE c128 complex_log10(c128 z)
{
    z = complex_log(z);
    return make_c128(z.re / LN_10, z.im / LN_10);
}

/* Small whole powers are products, so that (1 + 2i)^2 is exact. */
OUT_OF_LINE c128 complex_pow(c128 a, c128 b)
{
    if (b.re == 0 && b.im == 0)
        return make_c128(1, 0);
    if (a.re == 0 && a.im == 0)
        return b.re > 0 ? make_c128(0, 0) : make_c128(NOT_A_NUMBER, NOT_A_NUMBER);
    if (b.im != 0 || !(fabs(b.re) < 100) || b.re != floor(b.re))
        return complex_exp(multiply_c128(b, complex_log(a)));

    int n = (int)fabs(b.re);
    for (; !(n & 1); n >>= 1)
        a = multiply_c128(a, a);
    c128 power = a;
    while (n >>= 1) {
        a = multiply_c128(a, a);
        power = n & 1 ? multiply_c128(power, a) : power;
    }
    return b.re < 0 ? divide_c128(make_c128(1, 0), power) : power;
}

/* factor * sinh(x) or factor * cosh(x). A zero factor wins over an infinite or unknown x. */
DEVICE f64 times_hyperbolic(f64 factor, f64 x, bool odd)
{
    const f64 sign = odd ? copysign(1.0, x) : 1;
    if (factor == 0 || (odd && x == 0 && factor != factor))
        return factor == 0 ? factor * sign : x;
    if (fabs(x) > 700)
        return times_exp(factor, sign / 2, fabs(x));
    return factor * (odd ? sinh(x) : cosh(x));
}

DEVICE c128 hyperbolic(c128 z, bool odd)
{
    if (IS_INFINITE(z.re) && !IS_FINITE(z.im))
        return make_c128(odd ? z.re : fabs(z.re), NOT_A_NUMBER);
    return make_c128(times_hyperbolic(cos(z.im), z.re, odd),
                     times_hyperbolic(sin(z.im), z.re, !odd));
}

OUT_OF_LINE c128 complex_sinh(c128 z)
{
    return hyperbolic(z, true);
}

OUT_OF_LINE c128 complex_cosh(c128 z)
{
    return hyperbolic(z, false);
}

OUT_OF_LINE c128 complex_tanh(c128 z)
{
    if (z.im == 0)
        return make_c128(tanh(z.re), z.im);
    if (IS_INFINITE(z.re) && !IS_FINITE(z.im))
        return make_c128(copysign(1.0, z.re), 0);
    if (z.re == 0)
        return make_c128(z.re, tan(z.im));
    const f64 c = cos(z.im), s = sin(z.im);
    if (fabs(z.re) > 22 && IS_FINITE(z.im))
        return make_c128(copysign(1.0, z.re), 4 * s * c * exp(-2 * fabs(z.re)));
    const f64 h = sinh(z.re), below = h * h + c * c;
    return make_c128(h * cosh(z.re) / below, s * c / below);
}

DEVICE c128 complex_sin(c128 z)
{
    return over_i(complex_sinh(times_i(z)));
}

DEVICE c128 complex_cos(c128 z)
{
    return complex_cosh(times_i(z));
}

DEVICE c128 complex_tan(c128 z)
{
    return over_i(complex_tanh(times_i(z)));
}

OUT_OF_LINE c128 complex_acos(c128 z)
{
    if (is_huge(z)) {
        const c128 w = complex_log(z);
        return make_c128(fabs(w.im), copysign(w.re + LN_2, -z.im));
    }
    if (z.re == 0 && z.im != z.im)
        return make_c128(HALF_PI, z.im);
    const c128 a = complex_sqrt(make_c128(1 - z.re, -z.im));
    const c128 b = complex_sqrt(make_c128(1 + z.re, z.im));
    return make_c128(2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re));
}

DEVICE c128 complex_acosh(c128 z)
{
    const c128 w = complex_acos(z);
    return make_c128(fabs(w.im), copysign(w.re, z.im));
}

OUT_OF_LINE c128 complex_asin(c128 z)
{
    if (is_huge(z)) {
        const f64 size = complex_log(z).re + LN_2;
        return make_c128(atan2(z.re, fabs(z.im)), copysign(size, z.im));
    }
    if (z.re == 0 && z.im != z.im)
        return z;
    const c128 a = complex_sqrt(make_c128(1 - z.re, -z.im));
    const c128 b = complex_sqrt(make_c128(1 + z.re, z.im));
    return make_c128(atan2(z.re, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re));
}

DEVICE c128 complex_asinh(c128 z)
{
    return over_i(complex_asin(times_i(z)));
}

OUT_OF_LINE c128 complex_atanh(c128 z)
{
    const f64 x = fabs(z.re), y = z.im;
    if (is_huge(z)) {
        const f64 size = hypot(x / 2, y / 2);
        const f64 re = IS_INFINITE(size) ? 0 : x / 4 / size / size;
        return make_c128(copysign(re, z.re), y != y ? y : copysign(HALF_PI, y));
    }
    if (x == 0)
        return make_c128(z.re, atan(y));
    const f64 re = x == 1 && fabs(y) < 1e-100 ? (LN_2 - log(fabs(y))) / 2
                                              : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    const f64 im = x == 1 && y != 0 ? atan2(copysign(2.0, y), -fabs(y))
                                    : atan2(2 * y, (1 - x) * (1 + x) - y * y);
    return make_c128(copysign(re, z.re), im / 2);
}

DEVICE c128 complex_atan(c128 z)
{
    return over_i(complex_atanh(times_i(z)));
}
