/* kernels/sparse_expand.cl: a body that checks a chunk of a compressed matrix's row starts, and
 * finds the keys of a chunk of its entries. */

const i64 used = indptr(ROWS), end = LESSER((i + 1) * chunk, ENTRIES);
if (!i)
    keys(ENTRIES) = used;
for (i64 at = i * chunk; at < LESSER((i + 1) * chunk, ROWS + 1); at++) {
    const i64 start = indptr(at);
    REQUIRE_START(at, start, (i64)indptr(at - 1))
}
if (i * chunk >= end)
    return;
SEARCH(row, 0, ROWS - 1, (i64)indptr(row + 1) > i * chunk)
for (i64 k = i * chunk; k < end; k++) {
    const i64 column = indices(k);
    keys(k) = 0;
    if (k >= used)
        continue;
    while (row < ROWS - 1 && (i64)indptr(row + 1) <= k)
        row++;
    REQUIRE_COLUMN(k, column, columns)
    keys(k) = row * columns + column;
}
