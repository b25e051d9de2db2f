/* kernels/small_qr.cl: a body that leaves R in a matrix's upper triangle, and Q in q. It takes the
 * same Householder reflections as LAPACK, so the signs are the same. */

#if VECTORS
#define STEPS LESSER(M, N)
/* Reflection k is in column k, below an unwritten 1. */
#define REFLECT(column, k, weight)                     \
    {                                                  \
        a_type along = (column)[k];                    \
        for (int r = k + 1; r < M; r++)                \
            along += conj(m[k * M + r]) * (column)[r]; \
        along *= weight;                               \
        (column)[k] -= along;                          \
        for (int r = k + 1; r < M; r++)                \
            (column)[r] -= m[k * M + r] * along;       \
    }

a_type weights[STEPS];
for (int k = 0; k < STEPS; k++) {
    GLOBAL a_type *const own = m + k * M;
    REAL largest = abs(imag(own[k])), squares = 0;
    for (int r = k + 1; r < M; r++)
        largest = max(largest, SIZE(own[r]));
    weights[k] = 0;
    if (largest == 0)
        continue;
    largest = max(largest, SIZE(own[k]));
    const REAL scale = SCALE_FOR(largest);
    for (int r = k; r < M; r++) {
        own[r] /= scale;
        squares += SQUARED(own[r]);
    }
    const REAL top = -copysign(sqrt(squares), real(own[k]));
    weights[k] = (top - own[k]) / top;
    for (int r = k + 1; r < M; r++)
        own[r] /= own[k] - top;
    own[k] = top * scale;
    for (int c = k + 1; c < N; c++)
        REFLECT(m + c * M, k, conj(weights[k]));
}

for (int c = 0; c < q_shape[2]; c++) {
    GLOBAL a_type *const column = stride_at_q(i, 0, 0) + c * M;
    for (int r = 0; r < M; r++)
        column[r] = r == c;
#ifdef KEEPS_DIRECTIONS
    if (c < N && real(m[c * M + c]) < 0)
        column[c] = -1;
#endif
    for (int k = LESSER(c, STEPS - 1); k >= 0; k--)
        REFLECT(column, k, weights[k]);
}
#endif
