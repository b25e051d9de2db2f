/* kernels/small_eigh.cl: a body that finds the eigenvalues of Hermitian matrix i by Jacobi's
 * rotations, from its lower triangle. It leaves them in b, rising, and their VECTORS in a. */

#define MOST_SWEEPS 40
#define NEGLIGIBLE (sizeof(REAL) == 4 ? 0x1p-26f : 0x1p-55f)

GLOBAL a_type *const v = stride_at_a(i, 0, 0), *const h = stride_at_scratch(i, 0);
GLOBAL REAL *const values = stride_at_b(i, 0);

/* A power of two brings the largest element near 1, so that nothing leaves the range. */
REAL largest = 0;
for (int c = 0; c < N; c++)
    for (int r = c; r < N; r++)
        largest = max(largest, max(abs(real(v[c * N + r])), r > c ? abs(imag(v[c * N + r])) : 0));
bool settled = false;
const REAL scale = largest > 0 && IS_FINITE(largest) ? ldexp((REAL)1, ilogb(largest)) : 1;
for (int c = 0; c < N; c++) {
    values[c] = real(v[c * N + c]) / scale;
    for (int r = c + 1; r < N; r++)
        h[r * N + c] = conj(h[c * N + r] = v[c * N + r] / scale);
    for (int r = 0; r < N; r++)
        v[c * N + r] = r == c;
}

for (int sweep = 0; !settled && IS_FINITE(largest) && sweep < MOST_SWEEPS; sweep++) {
    settled = true;
    for (int p = 0; p < N; p++)
        for (int q = p + 1; q < N; q++) {
            const REAL size = abs(h[p * N + q]);
            if (size <= NEGLIGIBLE)
                continue;
            settled = false;
            const a_type phase = h[p * N + q] / size;
            const REAL gap = (values[q] - values[p]) / 2, reach = sqrt(gap * gap + size * size);
            const REAL tangent = size / (gap + copysign(reach, gap));
            const REAL cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
            values[p] -= tangent * size;
            values[q] += tangent * size;
            h[p * N + q] = h[q * N + p] = 0;
#define ROTATE(m)                                            \
    const a_type x = m[p * N + r], y = m[q * N + r] * phase; \
    m[p * N + r] = x * cosine - y * sine;                    \
    m[q * N + r] = x * sine + y * cosine
            for (int r = 0; r < N; r++) {
                if (r == p || r == q)
                    continue;
                ROTATE(h);
                h[r * N + p] = conj(h[p * N + r]);
                h[r * N + q] = conj(h[q * N + r]);
            }
            for (int r = 0; VECTORS && r < N; r++) {
                ROTATE(v);
            }
        }
}
if (!settled)
    STRIDE_FAULT(i, 0, 0);

for (int c = 0; c < N; c++) {
    int least = c;
    for (int k = c + 1; k < N; k++)
        least = values[k] < values[least] ? k : least;
    const REAL value = values[least];
    values[least] = values[c];
    values[c] = value * scale;
    for (int r = 0; VECTORS && r < N; r++) {
        const a_type x = v[least * N + r];
        v[least * N + r] = v[c * N + r];
        v[c * N + r] = x;
    }
}
