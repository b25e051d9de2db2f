/* kernels/sparse_starts.cl: a body that finds where one row starts among sorted keys. */

SEARCH(start, 0, keys_shape[0], keys(start) >= i * columns)
indptr(i) = start;
