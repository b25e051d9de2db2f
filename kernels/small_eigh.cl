/* kernels/small_eigh.cl: a body that finds the eigenvalues of a Hermitian matrix from its lower
 * triangle, by Jacobi's rotations. They rise, and their VECTORS replace the matrix. */

GLOBAL a_type *const h = stride_at_scratch(i, 0);
REAL largest = 0;
for (int c = 0; c < N; c++)
    for (int r = c; r < N; r++)
        largest = max(largest, r > c ? SIZE(m[c * N + r]) : abs(real(m[c * N + r])));
if (!IS_FINITE(largest)) {
    STRIDE_FAULT(i, 0, 0);
    return;
}
const REAL scale = SCALE_FOR(largest);
for (int c = 0; c < N; c++) {
    values(i, c) = real(m[c * N + c]) / scale;
    for (int r = c + 1; r < N; r++)
        h[r * N + c] = conj(h[c * N + r] = m[c * N + r] / scale);
    for (int r = 0; r < N; r++)
        m[c * N + r] = r == c;
}

for (int sweep = 0, last = 0; sweep <= last && sweep < MOST_SWEEPS; sweep++)
    for (int p = 0; p < N; p++)
        for (int q = p + 1; q < N; q++) {
            const REAL size = abs(h[p * N + q]);
            if (size <= NEGLIGIBLE)
                continue;
            last = sweep + 1;
            FIND_ROTATION(values(i, p), values(i, q), h[p * N + q], size);
            values(i, p) -= tangent * size;
            values(i, q) += tangent * size;
            h[p * N + q] = h[q * N + p] = 0;
            for (int r = 0; r < N; r++) {
                if (r == p || r == q)
                    continue;
                ROTATE(h[p * N + r], h[q * N + r]);
                h[r * N + p] = conj(h[p * N + r]);
                h[r * N + q] = conj(h[q * N + r]);
            }
            for (int r = 0; VECTORS && r < N; r++)
                ROTATE(m[p * N + r], m[q * N + r]);
        }

for (int c = 0; c < N; c++) {
    int least = c;
    for (int k = c + 1; k < N; k++)
        least = values(i, k) < values(i, least) ? k : least;
    SWAP(REAL, values(i, c), values(i, least));
    values(i, c) *= scale;
    for (int r = 0; VECTORS && r < N; r++)
        SWAP(a_type, m[c * N + r], m[least * N + r]);
}
