/* kernels/sparse_keys.cl: a body that finds one entry's key from its row and its column. */

const i64 r = row(i), c = col(i);
REQUIRE((u64)r < (u64)rows, ENTRY_FAULT | i, BAD_ROW, r)
REQUIRE_COLUMN(i, c, columns)
keys(i) = r * columns + c;
