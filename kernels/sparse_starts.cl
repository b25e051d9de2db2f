/* kernels/sparse_starts.cl: a body that finds where a chunk of rows start among sorted keys. */

SEARCH(start, 0, keys_shape[0], keys(start) >= i * chunk * columns)
for (i64 row = i * chunk; row < LESSER((i + 1) * chunk, ROWS + 1); row++) {
    while (start < keys_shape[0] && keys(start) < row * columns)
        start++;
    indptr(row) = start;
}
