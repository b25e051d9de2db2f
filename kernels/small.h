/* kernels/small.h: what the bodies share that factor small matrices. Item i is matrix i of a, which
 * has M rows and N columns and lies by columns. */

GLOBAL a_type *const m = stride_at_a(i, 0, 0);

#define EPSILON (sizeof(REAL) == 4 ? 0x1p-23f : 0x1p-52f)
/* Beside elements that have been scaled to about 1. */
#define NEGLIGIBLE (EPSILON / 8)
/* Far more than any matrix takes. */
#define MOST_SWEEPS 30

#define SIZE(z) max(abs(real(z)), abs(imag(z)))
#define SQUARED(z) (real(z) * real(z) + imag(z) * imag(z))
/* A divisor that brings `largest` near 1 without rounding, so that squares stay in range. */
#define SCALE_FOR(largest) (largest > 0 && IS_FINITE(largest) ? ldexp((REAL)1, ilogb(largest)) : 1)

/* Jacobi's rotation, which makes the Hermitian [first, conj(corner); corner, second] diagonal. */
#define FIND_ROTATION(first, second, corner, size)                               \
    const a_type phase = corner / size;                                          \
    const REAL slope = (second - first) / (2 * size);                            \
    const REAL tangent = 1 / (slope + copysign(sqrt(1 + slope * slope), slope)); \
    const REAL cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine

#define ROTATE(left, right)                       \
    {                                             \
        const a_type x = left, y = right * phase; \
        left = x * cosine - y * sine;             \
        right = x * sine + y * cosine;            \
    }

#define SWAP(type, left, right) \
    {                           \
        const type was = left;  \
        left = right;           \
        right = was;            \
    }
