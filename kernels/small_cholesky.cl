/* kernels/small_cholesky.cl: a body that turns the lower triangle of a matrix into its factor. */

for (int k = 0; k < N; k++) {
    GLOBAL a_type *const own = m + k * N;
    if (real(own[k]) <= 0) {
        STRIDE_FAULT(i, 0, 0);
        return;
    }
    const REAL root = sqrt(real(own[k]));
    own[k] = root;
    for (int r = k + 1; r < N; r++)
        own[r] /= root;
    for (int c = k + 1; c < N; c++) {
        const a_type top = conj(own[c]);
        for (int r = c; r < N; r++)
            m[c * N + r] -= own[r] * top;
    }
}
