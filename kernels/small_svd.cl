/* kernels/small_svd.cl: a body that rotates a tall matrix's columns until they are orthogonal.
 * Their lengths are then its singular values. For the VECTORS, small_qr.cl follows, and makes a
 * basis of the columns even where they are 0. */

REAL greatest = 0;
for (int k = 0; k < M * N; k++)
    greatest = max(greatest, SIZE(m[k]));
if (!IS_FINITE(greatest)) {
    STRIDE_FAULT(i, 0, 0);
    return;
}
const REAL unit = SCALE_FOR(greatest);
for (int k = 0; k < M * N; k++)
    m[k] /= unit;
#if VECTORS
GLOBAL a_type *const v = stride_at_vh(i, 0, 0);
for (int k = 0; k < N * N; k++)
    v[k] = k % (N + 1) == 0;
#endif

for (int sweep = 0, last = 0; sweep <= last && sweep < MOST_SWEEPS; sweep++)
    for (int p = 0; p < N; p++)
        for (int t = p + 1; t < N; t++) {
            GLOBAL a_type *const left = m + p * M, *const right = m + t * M;
            REAL first = 0, second = 0;
            a_type corner = 0;
            for (int r = 0; r < M; r++) {
                first += SQUARED(left[r]);
                second += SQUARED(right[r]);
                corner += conj(right[r]) * left[r];
            }
            const REAL size = abs(corner);
            if (min(first, second) <= NEGLIGIBLE * NEGLIGIBLE ||
                size <= M * EPSILON * sqrt(first * second))
                continue;
            last = sweep + 1;
            FIND_ROTATION(first, second, corner, size);
            for (int r = 0; r < M; r++)
                ROTATE(left[r], right[r]);
#if VECTORS
            for (int r = 0; r < N; r++)
                ROTATE(v[p * N + r], v[t * N + r]);
#endif
        }

for (int c = 0; c < N; c++) {
    REAL squares = 0;
    for (int r = 0; r < M; r++)
        squares += SQUARED(m[c * M + r]);
    values(i, c) = sqrt(squares);
}
for (int c = 0; c < N; c++) {
    int most = c;
    for (int k = c + 1; k < N; k++)
        most = values(i, k) > values(i, most) ? k : most;
    SWAP(REAL, values(i, c), values(i, most));
    values(i, c) *= unit;
#if VECTORS
    for (int r = 0; r < M; r++)
        SWAP(a_type, m[c * M + r], m[most * M + r]);
    for (int r = 0; r < N; r++)
        SWAP(a_type, v[c * N + r], v[most * N + r]);
#endif
}
#if VECTORS
for (int c = 0; c < N; c++)
    for (int r = 0; r <= c; r++) {
        const a_type mirrored = conj(v[c * N + r]);
        v[c * N + r] = conj(v[r * N + c]);
        v[r * N + c] = mirrored;
    }
#endif
#define KEEPS_DIRECTIONS
