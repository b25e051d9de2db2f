/* kernels/vector_math.h: real functions of whole vectors, for a CPU, where OpenCL's own are slow,
 * wrong, or let one lane change its neighbours' results.
 *
 * The DEFINE macros serve f32 and f64 alike: S is the element, V its vector and I the vector of
 * integers of the same size. Rounding errors are recovered with fma(), which is exact on every
 * target, so a CPU without the instruction gets the same results, slowly. */
#ifdef __OPENCL_VERSION__

#define OVERLOADED DEVICE __attribute__((overloadable))
#define RARE OUT_OF_LINE __attribute__((overloadable))
#define FOR_BOTH_TYPES(DEFINE) DEFINE(f32, float16, int16) DEFINE(f64, double8, long8)
#define BY_TYPE(S, for_f32, for_f64) ((S)(sizeof(S) == 4 ? (for_f32) : (for_f64)))
#define FRACTION_BITS(S) (sizeof(S) == 4 ? 23 : 52)
#define LEAST_NORMAL(S) BY_TYPE(S, FLT_MIN, DBL_MIN)
#define SIGN_BIT(V, I, x) (as_##I(x) & as_##I((V)(-0.0f)))
/* Adding this rounds to a whole number and leaves that number in the low bits. */
#define ROUNDER(S) BY_TYPE(S, 0x1.8p23, 0x1.8p52)

/* Each term is the rounded remainder of those before it. */
static __constant f32 ln_2_f32[] = {0x1.62e43p-1f, -0x1.05c61p-29f};
static __constant f64 ln_2_f64[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static __constant f32 half_pi_f32[] = {0x1.921fb6p0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f};
static __constant f64 half_pi_f64[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                       -0x1.f1976b7ed8fbcp-110};

/* The polynomials P, constant term first, minimise the largest relative error of the left side, by
 * Lawson's iteration on 200 Chebyshev points. Each coefficient was rounded to its type before the
 * later ones were fitted again. */

/* exp(r) = 1 + r + r^2 P(r) for |r| <= 0.347. */
static __constant f32 exp_terms_f32[] = {0x1.fffffcp-2f, 0x1.555492p-3f, 0x1.5558b8p-5f,
                                         0x1.1239aap-7f, 0x1.6a4534p-10f};
static __constant f64 exp_terms_f64[] = {
    0x1.000000000000ap-1,  0x1.5555555555507p-3,  0x1.5555555550738p-5,  0x1.11111111256b8p-7,
    0x1.6c16c1845a1fep-10, 0x1.a01a0133deccep-13, 0x1.a01999a1d45d2p-16, 0x1.71df143e8248p-19,
    0x1.28adcd2834af5p-22, 0x1.ad962dda139f5p-26};

/* 2 atanh(s) = 2 s + s^3 (2/3 + P(s^2)) for |s| <= 0.1716, with 2/3 as the type rounds it. */
static __constant f32 atanh_terms_f32[] = {-0x1.0239f4p-25f, 0x1.999a7ap-2f, 0x1.2438fcp-2f,
                                           0x1.e2f14cp-3f};
static __constant f64 atanh_terms_f64[] = {
    -0x1.6cbe1b9bdfe8fp-56, 0x1.9999999999dfdp-2, 0x1.249249242b613p-2, 0x1.c71c7258de974p-3,
    0x1.745cde3d9f263p-3,   0x1.3b20aa7232dddp-3, 0x1.0f5cdd3454835p-3, 0x1.0f6281fcfe6e6p-3};

/* sin(r) = r + r^3 P(r^2) and cos(r) = 1 + r^2 P(r^2) for |r| <= 0.82 (f32) or 0.786 (f64). That
 * is more than pi/4, because the quadrant is chosen with a rounded 2/pi. */
static __constant f32 sin_terms_f32[] = {-0x1.55554p-3f, 0x1.11054p-7f, -0x1.989c8ep-13f};
static __constant f64 sin_terms_f64[] = {-0x1.5555555555548p-3,  0x1.111111110f73p-7,
                                         -0x1.a01a019be925ep-13, 0x1.71de3555333dcp-19,
                                         -0x1.ae5e4b8cece83p-26, 0x1.5d8b58e7ed75dp-33};
static __constant f32 cos_terms_f32[] = {-0x1p-1f, 0x1.555546p-5f, -0x1.6c09cep-10f,
                                         0x1.9941eep-16f};
static __constant f64 cos_terms_f64[] = {-0x1p-1,
                                         0x1.555555555554bp-5,
                                         -0x1.6c16c16c15009p-10,
                                         0x1.a01a019c8d279p-16,
                                         -0x1.27e4f7efae71p-22,
                                         0x1.1ee9da488bf18p-29,
                                         -0x1.8fa59f977000fp-37};

/* tanh(x) = x + x^3 P(x^2) for |x| <= 0.625. */
static __constant f32 tanh_terms_f32[] = {-0x1.555532p-2f, 0x1.1106f6p-3f, -0x1.b835a4p-5f,
                                          0x1.51f8cep-6f, -0x1.750ce2p-8f};
static __constant f64 tanh_terms_f64[] = {
    -0x1.55555555554ffp-2,  0x1.111111110ac99p-3,  -0x1.ba1ba1b5040d5p-5,  0x1.664f477a786cap-6,
    -0x1.226e16223b48fp-7,  0x1.d6cf26dd4155dp-9,  -0x1.7d689737b1566p-10, 0x1.3365c60f7623cp-11,
    -0x1.df5316e6247f5p-13, 0x1.438bc86174fb1p-14, -0x1.0d9cd2a9fabfcp-16};

/* Horner's rule on pairs of terms, which halves the chain of dependent operations. */
#define POLYNOMIAL(terms, x) horner(terms, sizeof terms / sizeof terms[0], x)
#define DEFINE_HORNER(S, V, I)                                                                 \
    OVERLOADED V horner(__constant S *terms, int count, V x)                                   \
    {                                                                                          \
        V sum = 0;                                                                             \
        UNROLL                                                                                 \
        for (int n = (count - 1) & ~1; n >= 0; n -= 2) {                                       \
            const V pair = n + 1 < count ? fma(x, (V)terms[n + 1], (V)terms[n]) : (V)terms[n]; \
            sum = n + 2 < count ? fma(sum, x * x, pair) : pair;                                \
        }                                                                                      \
        return sum;                                                                            \
    }
FOR_BOTH_TYPES(DEFINE_HORNER)

/* PoCL's any() branches on every pair of lanes. */
#define ANY_LANE(mask) any_bit(as_long8(mask))
DEVICE bool any_bit(long8 bits)
{
    const long4 four = bits.lo | bits.hi;
    const long2 two = four.lo | four.hi;
    return two.lo | two.hi;
}

/* split_exp returns q and k with exp(high + low) = 2^k (1 + q). q is good to half an ulp of 1 + q,
 * so a result that the type can hold comes out exact. exp_of_sum applies 2^k in two halves, which
 * lets the last product overflow or underflow as the result should. */
#define DEFINE_EXP(S, V, I)                                                                     \
    OVERLOADED V split_exp(V high, V low, I *exponent)                                          \
    {                                                                                           \
        const V rounded = fma(high, (V)(S)(1 / LN_2), (V)ROUNDER(S)), k = rounded - ROUNDER(S); \
        const V head = fma(k, (V)(-ln_2_##S[0]), high), tail = fma(k, (V)(-ln_2_##S[1]), low);  \
        const V r = head + tail;                                                                \
        *exponent = as_##I(rounded) - as_##I((V)ROUNDER(S));                                    \
        return head + fma(r * r, POLYNOMIAL(exp_terms_##S, r), tail);                           \
    }                                                                                           \
                                                                                                \
    OVERLOADED V power_of_two(I exponent)                                                       \
    {                                                                                           \
        return as_##V((exponent << FRACTION_BITS(S)) + as_##I((V)1));                           \
    }                                                                                           \
                                                                                                \
    OVERLOADED V exp_of_sum(V high, V low)                                                      \
    {                                                                                           \
        const V limit = BY_TYPE(S, 150, 1000);                                                  \
        const I beyond = fabs(high) > limit;                                                    \
        I k;                                                                                    \
        const V q = split_exp(beyond ? copysign(limit, high) : high, beyond ? (V)0 : low, &k);  \
        const V part = power_of_two(k >> 1);                                                    \
        return fma(q, part, part) * power_of_two(k - (k >> 1));                                 \
    }
FOR_BOTH_TYPES(DEFINE_EXP)

/* 1 - 2 / (exp(2 x) + 1), and a polynomial where that would cancel. By 20 it has rounded to 1. */
#define DEFINE_TANH(S, V, I)                                                         \
    OVERLOADED V vector_tanh(V x)                                                    \
    {                                                                                \
        const V size = fabs(x), square = x * x;                                      \
        I k;                                                                         \
        const V q = split_exp(2 * ((V)20 < size ? (V)20 : size), (V)0, &k);          \
        const V scale = power_of_two(k);                                             \
        const V far = 1 - 2 / fma(q, scale, scale + 1);                              \
        const V near = fma(size * square, POLYNOMIAL(tanh_terms_##S, square), size); \
        return copysign(size > (S)0.625 ? far : near, x);                            \
    }
FOR_BOTH_TYPES(DEFINE_TANH)

/* log(x 2^scale) as the result plus *low, for a normal x > 0. pow multiplies the error by up to the
 * logarithm of the largest number, so this carries about ten bits more than the type. With m within
 * a factor of sqrt(2) from 1, log(2^k m) = k log(2) + 2 atanh(s), where s = (m - 1) / (m + 1).
 * *low gathers the rounding errors of s, s^3 and the three partial sums. */
#define DEFINE_LOG(S, V, I)                                                                      \
    OVERLOADED V split_log(V x, I scale, V *low)                                                 \
    {                                                                                            \
        const I exponent = (as_##I(x) - as_##I((V)(S)M_SQRT1_2)) >> FRACTION_BITS(S);            \
        const V m = as_##V(as_##I(x) - (exponent << FRACTION_BITS(S)));                          \
        const V f = m - 1, s = f / (m + 1);                                                      \
        const V k = convert_##V(exponent + scale), two_thirds = (S)(2.0 / 3);                    \
        const V square = s * s, cube = square * s, series = POLYNOMIAL(atanh_terms_##S, square); \
        const V cube_error = fma(fma(s, s, -square), s, fma(square, s, -cube));                  \
        const V first = fma(k, (V)ln_2_##S[0], 2 * s);                                           \
        const V second = fma(cube, two_thirds, first), third = fma(cube, series, second);        \
        V rest = fma(k, (V)ln_2_##S[1], fma(k, (V)ln_2_##S[0], -first) + 2 * s);                 \
        rest += fma(cube_error, two_thirds, fma(cube, two_thirds, first - second));              \
        *low = rest + fma(-s, f, f - 2 * s) / (1 + s) + fma(cube, series, second - third);       \
        return third;                                                                            \
    }
FOR_BOTH_TYPES(DEFINE_LOG)

/* exp(y log |x|). general_pow adds the sign, the ends of the range and the cases of C99 Annex F.
 * vector_pow is much faster where no lane needs those. The two must round identically, since
 * a lane's neighbours decide which of them it meets. */
#define DEFINE_POW(S, V, I)                                                                  \
    OVERLOADED V split_product(V y, V high, V *low)                                          \
    {                                                                                        \
        const V product = y * high;                                                          \
        *low = fma(y, *low, fma(y, high, -product));                                         \
        return product;                                                                      \
    }                                                                                        \
                                                                                             \
    RARE V general_pow(V x, V y)                                                             \
    {                                                                                        \
        const V size = fabs(x), infinity = INFINITE;                                         \
        const I subnormal = size < LEAST_NORMAL(S);                                          \
        V low, high = split_log(subnormal ? size * (S)0x1p64 : size, subnormal & -64, &low); \
        high = size == 0 ? -infinity : size < infinity ? high : size;                        \
        high = split_product(y, high, &low);                                                 \
        V result = exp_of_sum(high, low);                                                    \
        const I whole = rint(y) == y, odd = whole & (2 * rint(y / 2) != y);                  \
        result = (size == 1) & whole ? (V)1 : result;                                        \
        result = as_##V(as_##I(result) | (odd & SIGN_BIT(V, I, x)));                         \
        result = (x < 0) & (x > -infinity) & ~whole ? (V)NOT_A_NUMBER : result;              \
        return (x == 1) | (y == 0) ? (V)1 : result;                                          \
    }                                                                                        \
                                                                                             \
    OVERLOADED V vector_pow(V x, V y)                                                        \
    {                                                                                        \
        if (ANY_LANE(~((x >= LEAST_NORMAL(S)) & (x < (S)INFINITE))))                         \
            return general_pow(x, y);                                                        \
        V low;                                                                               \
        const V high = split_product(y, split_log(x, (I)0, &low), &low);                     \
        if (ANY_LANE(~(fabs(high) < BY_TYPE(S, 87, 708))))                                   \
            return general_pow(x, y);                                                        \
        I k;                                                                                 \
        const V q = split_exp(high, low, &k), scale = power_of_two(k);                       \
        return fma(q, scale, scale);                                                         \
    }
FOR_BOTH_TYPES(DEFINE_POW)

/* Splits size into k pi/2 + r and returns k, with the sine and cosine of r. Up to REDUCIBLE, three
 * terms of pi/2 are enough for the numbers nearest its multiples. Infinity and NaN give NaN. */
#define REDUCIBLE(S) BY_TYPE(S, 0x1p20, 0x1p40)
#define DEFINE_QUADRANT(S, V, I)                                                            \
    OVERLOADED I split_quadrant(V size, V *sine, V *cosine)                                 \
    {                                                                                       \
        const V rounded = fma(size, (V)(S)M_2_PI, (V)ROUNDER(S)), k = rounded - ROUNDER(S); \
        const V first = fma(k, (V)(-half_pi_##S[0]), size), second = k * half_pi_##S[1];    \
        const V r = first - second, square = r * r;                                         \
        const V lost = (first - r - second) + fma(k, (V)(-half_pi_##S[1]), second);         \
        const V low = fma(k, (V)(-half_pi_##S[2]), lost);                                   \
        *sine = r + fma(r * square, POLYNOMIAL(sin_terms_##S, square), low);                \
        *cosine = 1 + fma(square, POLYNOMIAL(cos_terms_##S, square), -r * low);             \
        return as_##I(rounded);                                                             \
    }
FOR_BOTH_TYPES(DEFINE_QUADRANT)

/* The function is value, negated where flip has its sign bit set; odd and opposite hold bits 0 and
 * 1 of the quadrant there. */
#define DEFINE_REDUCED(S, V, I, function, for_large, value, flip)                    \
    OVERLOADED V function(V x)                                                       \
    {                                                                                \
        const V size = fabs(x);                                                      \
        V sine, cosine;                                                              \
        const I k = split_quadrant(size, &sine, &cosine), sign = as_##I(x);          \
        const I odd = k << (8 * sizeof(S) - 1), opposite = k << (8 * sizeof(S) - 2); \
        const V result = as_##V(as_##I(value) ^ SIGN_BIT(V, I, flip));               \
        const I large = (size > REDUCIBLE(S)) & (size < (S)INFINITE);                \
        return ANY_LANE(large) ? (large ? for_large(x, large) : result) : result;    \
    }

/* Lanes too large to reduce go from f32 to f64, and from f64 to the scalar built-in. */
#define DEFINE_PERIODIC(name, value, flip)                                        \
    RARE double8 large_##name(double8 x, long8 large)                             \
    {                                                                             \
        for (int l = 0; l < VECTOR_LANES(f64); l++)                               \
            if (large[l])                                                         \
                x[l] = name(x[l]);                                                \
        return x;                                                                 \
    }                                                                             \
    DEFINE_REDUCED(f64, double8, long8, vector_##name, large_##name, value, flip) \
                                                                                  \
    RARE float16 large_##name(float16 x, int16 large)                             \
    {                                                                             \
        return (float16)(convert_float8(vector_##name(convert_double8(x.lo))),    \
                         convert_float8(vector_##name(convert_double8(x.hi))));   \
    }                                                                             \
    DEFINE_REDUCED(f32, float16, int16, vector_##name, large_##name, value, flip)
DEFINE_PERIODIC(sin, odd ? cosine : sine, sign ^ opposite)
DEFINE_PERIODIC(cos, odd ? sine : cosine, odd ^ opposite)
DEFINE_PERIODIC(tan, (odd ? cosine : sine) / (odd ? sine : cosine), sign ^ odd)

/* On double8, PoCL's exp, sinh and cosh give infinity or NaN for results just below DBL_MAX. Out
 * there sinh and cosh are exp(|x| - log(2)) in size; that difference is exact with log(2) rounded
 * to the spacing of x. */
DEVICE double8 mend_hyperbolic(double8 x, double8 sign, double8 result)
{
    const long8 large = fabs(x) > 710;
    if (!ANY_LANE(large))
        return result;
    const f64 coarse = 512 + LN_2 - 512, rest = coarse - ln_2_f64[0] - ln_2_f64[1];
    return large ? copysign(exp_of_sum(fabs(x) - coarse, (double8)rest), sign) : result;
}

#define OVERLOAD(name, type, expression) \
    OVERLOADED type name(type x)         \
    {                                    \
        return expression;               \
    }
/* Later code calls these names on scalars too. */
#define REPLACE_FOR_DOUBLE8(name, expression)    \
    OVERLOAD(vector_##name, double8, expression) \
    OVERLOAD(vector_##name, float16, name(x))    \
    OVERLOAD(vector_##name, f64, name(x))        \
    OVERLOAD(vector_##name, f32, name(x))
REPLACE_FOR_DOUBLE8(exp, exp_of_sum(x, (double8)0))
REPLACE_FOR_DOUBLE8(sinh, mend_hyperbolic(x, x, sinh(x)))
REPLACE_FOR_DOUBLE8(cosh, mend_hyperbolic(x, (double8)1, cosh(x)))

#undef exp
#undef sinh
#undef cosh
#define exp(x) vector_exp(x)
#define sinh(x) vector_sinh(x)
#define cosh(x) vector_cosh(x)

#undef SIN
#undef COS
#undef TAN
#undef TANH
#undef POW
#define SIN vector_sin
#define COS vector_cos
#define TAN vector_tan
#define TANH vector_tanh
#define POW vector_pow

#endif
