/* kernels/user.h: what a user's text can call, beyond C's operators and math functions. Our own
 * code comes before this, since it takes over some common names. */
#undef T
#undef F
#undef R
#undef W
#undef abs
#undef min
#undef max

#ifdef __CUDACC_RTC__
#define STRIDE_OVERLOAD DEVICE
template <class A, class B> DEVICE auto stride_min(A a, B b)
{
    return MINIMUM(a, b);
}

template <class A, class B> DEVICE auto stride_max(A a, B b)
{
    return MAXIMUM(a, b);
}
#else
#define STRIDE_OVERLOAD DEVICE __attribute__((overloadable))
#define STRIDE_ONCE_EACH(function, a, b) \
    ({                                   \
        __auto_type stride_a = (a);      \
        __auto_type stride_b = (b);      \
        function(stride_a, stride_b);    \
    })
#define stride_min(a, b) STRIDE_ONCE_EACH(MINIMUM, a, b)
#define stride_max(a, b) STRIDE_ONCE_EACH(MAXIMUM, a, b)
#endif
#define min(a, b) stride_min(a, b)
#define max(a, b) stride_max(a, b)
#define abs(x) stride_abs(x)
#define real(x) stride_real(x)
#define imag(x) stride_imag(x)
#define conj(x) stride_conj(x)

#define STRIDE_PARTS(type, part, size, re, im, mirrored) \
    STRIDE_OVERLOAD part stride_abs(type x)              \
    {                                                    \
        return size;                                     \
    }                                                    \
    STRIDE_OVERLOAD part stride_real(type x)             \
    {                                                    \
        return re;                                       \
    }                                                    \
    STRIDE_OVERLOAD part stride_imag(type x)             \
    {                                                    \
        return im;                                       \
    }                                                    \
    STRIDE_OVERLOAD type stride_conj(type x)             \
    {                                                    \
        return mirrored;                                 \
    }
#define STRIDE_REAL(type, size) STRIDE_PARTS(type, type, size, x, 0, x)
// clang-format off
STRIDE_REAL(i32, x < 0 ? 0 - (u32)x : x) STRIDE_REAL(u32, x) STRIDE_REAL(f32, fabs(x))
STRIDE_REAL(i64, x < 0 ? 0 - (u64)x : x) STRIDE_REAL(u64, x) STRIDE_REAL(f64, fabs(x))
// clang-format on

/* Where an operand is complex, c64 and c128 get C's operators. */
#ifdef STRIDE_COMPLEX
#ifdef __CUDACC_RTC__
        template <class P>
        struct ALIGNED(2 * sizeof(P)) stride_complex {
    P re, im;
    __device__ stride_complex(P x = 0, P y = 0) : re(x), im(y)
    {
    }
    template <class Q> __device__ stride_complex(stride_complex<Q> z) : re(z.re), im(z.im)
    {
    }
};
typedef stride_complex<f32> stride_c64;
typedef stride_complex<f64> stride_c128;
#define STRIDE_JOIN(type, x, y) type(x, y)

template <class P>
DEVICE stride_complex<P> stride_quotient(stride_complex<P> a, stride_complex<P> b)
{
    const c128 z = divide_c128(make_c128(a.re, a.im), make_c128(b.re, b.im));
    return stride_complex<P>(z.re, z.im);
}

/* Z is the wider of the two sides. `scaled` is the result if the right side is a real number. */
#define STRIDE_OPERATOR(op, result, scaled)                                                       \
    template <class P, class Q> DEVICE auto operator op(stride_complex<P> x, stride_complex<Q> y) \
    {                                                                                             \
        typedef stride_complex<decltype(x.re + y.re)> Z;                                          \
        const Z a = x, b = y;                                                                     \
        return result;                                                                            \
    }                                                                                             \
    template <class P, class Q> DEVICE auto operator op(stride_complex<P> a, Q b)                 \
    {                                                                                             \
        typedef stride_complex<decltype(a.re + b)> Z;                                             \
        return scaled;                                                                            \
    }                                                                                             \
    template <class P, class Q> DEVICE auto operator op(P a, stride_complex<Q> b)                 \
    {                                                                                             \
        return stride_complex<decltype(a + b.re)>(a) op b;                                        \
    }
#define STRIDE_ARITHMETIC(op, result, scaled)                                             \
    STRIDE_OPERATOR(op, result, scaled)                                                   \
    template <class P, class Q> DEVICE auto &operator op## = (stride_complex<P> & a, Q b) \
    {                                                                                     \
        return a = a op b;                                                                \
    }
// clang-format off
STRIDE_ARITHMETIC(+, Z(a.re + b.re, a.im + b.im), Z(a.re + b, a.im))
STRIDE_ARITHMETIC(-, Z(a.re - b.re, a.im - b.im), Z(a.re - b, a.im))
STRIDE_ARITHMETIC(*, Z(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re), Z(a.re * b, a.im * b))
STRIDE_ARITHMETIC(/, stride_quotient(a, b), Z(a.re / b, a.im / b))
STRIDE_OPERATOR(==, a.re == b.re && a.im == b.im, a == Z(b))
STRIDE_OPERATOR(!=, !(a == b), a != Z(b))
template <class P> DEVICE auto operator-(stride_complex<P> a) { return a * -1; }
// clang-format on
#define STRIDE_RE(z) (z).re
#define STRIDE_IM(z) (z).im
#else
        typedef _Complex float stride_c64;
typedef _Complex double stride_c128;
#define STRIDE_JOIN(type, x, y) ((type){x, y})
#define STRIDE_RE(z) (__real__(z))
#define STRIDE_IM(z) (__imag__(z))

/* Clang calls these for * and /, and OpenCL has no library that holds them. */
#define STRIDE_SUPPORT(name, type, part, function)                 \
    type name(part a, part b, part c, part d)                      \
    {                                                              \
        const c128 z = function(make_c128(a, b), make_c128(c, d)); \
        return STRIDE_JOIN(type, z.re, z.im);                      \
    }
// clang-format off
STRIDE_SUPPORT(__mulsc3, stride_c64, f32, multiply_c128) STRIDE_SUPPORT(__muldc3, stride_c128, f64, multiply_c128)
STRIDE_SUPPORT(__divsc3, stride_c64, f32, divide_c128) STRIDE_SUPPORT(__divdc3, stride_c128, f64, divide_c128)
// clang-format on
#endif

#define STRIDE_BRIDGE(type, part)                                                              \
    DEVICE stride_##type stride_from_##type(type z)                                            \
    {                                                                                          \
        return STRIDE_JOIN(stride_##type, z.re, z.im);                                         \
    }                                                                                          \
    DEVICE type stride_to_##type(stride_##type z)                                              \
    {                                                                                          \
        return make_##type(STRIDE_RE(z), STRIDE_IM(z));                                        \
    }                                                                                          \
    STRIDE_PARTS(stride_##type, part, abs_c128(stride_to_c128(x)), STRIDE_RE(x), STRIDE_IM(x), \
                 STRIDE_JOIN(stride_##type, STRIDE_RE(x), -STRIDE_IM(x)))
// clang-format off
STRIDE_BRIDGE(c128, f64) STRIDE_BRIDGE(c64, f32)
// clang-format on
#define c64 stride_c64
#define c128 stride_c128
#define complex(x, y) stride_from_c128(make_c128(x, y))
#endif
