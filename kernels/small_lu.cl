/* kernels/small_lu.cl: a body that factors a matrix with partial pivoting. It then SOLVES for the
 * columns of b, or else leaves the pivots there as LAPACK counts them. */

#if SOLVES
GLOBAL a_type *const sides = stride_at_b(i, 0, 0);
#define COLUMNS (N + b_shape[2])
#define COLUMN(c) ((c) < N ? m + (c) * N : sides + ((c) - N) * N)
#else
#define COLUMNS N
#define COLUMN(c) (m + (c) * N)
#endif

for (int k = 0; k < N; k++) {
    GLOBAL a_type *const own = m + k * N;
    int best = k;
    for (int r = k + 1; r < N; r++)
        best = SIZE(own[r]) > SIZE(own[best]) ? r : best;
    const a_type pivot = own[best];
#if !SOLVES
    b(i, k) = best + 1;
#endif
    if (pivot == 0) {
        if (SOLVES)
            STRIDE_FAULT(i, 0, 0);
        continue;
    }
    own[best] = own[k];
    own[k] = pivot;
    for (int r = k + 1; r < N; r++)
        own[r] /= pivot;
    for (int c = SOLVES ? k + 1 : 0; c < COLUMNS; c++) {
        if (c == k)
            continue;
        GLOBAL a_type *const column = COLUMN(c);
        const a_type top = column[best];
        column[best] = column[k];
        column[k] = top;
        for (int r = k + 1; c > k && r < N; r++)
            column[r] -= own[r] * top;
    }
}
#if SOLVES
for (int k = N - 1; k >= 0; k--)
    for (GLOBAL a_type *x = sides; x < sides + b_shape[2] * N; x += N) {
        const a_type found = x[k] /= m[k * N + k];
        for (int r = 0; r < k; r++)
            x[r] -= m[k * N + r] * found;
    }
#endif
