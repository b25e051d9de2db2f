/* kernels/sparse_product.cl: a body that multiplies one part of the path by COLUMNS of a dense
 * matrix. What it sums of a row that ends in a later part is its carry. */

const i64 blocks = (y_shape[1] + COLUMNS - 1) / COLUMNS, part = i / blocks;
/* The last block overlaps the one before, and gets the same results. */
const i64 left = LESSER(i % blocks * COLUMNS, y_shape[1] - COLUMNS);
const i64 last_row = ends_shape[0] ? ends(part, 0) : ROWS;
const i64 last = LESSER((part + 1) * chunk, ROWS + ENTRIES) - last_row;
i64 row = part ? ends(part - 1, 0) : 0, k = part * chunk - row, start = indptr(row);
REQUIRE(row || !start, 0, BAD_FIRST_START, start)
for (; row <= last_row && row < ROWS; row++) {
    const i64 end = indptr(row + 1);
    REQUIRE_START(row + 1, end, start)
    start = end;
    FETCH(data, k + AHEAD);
    FETCH(indices, k + AHEAD);
    SUM sums[COLUMNS];
    UNROLL
    for (int c = 0; c < COLUMNS; c++)
        sums[c] = 0;
    for (; k < LESSER(end, last); k++) {
        const i64 column = indices(k);
        const SUM value = data(k);
        REQUIRE_COLUMN(k, column, x_shape[0])
        UNROLL
        for (int c = 0; c < COLUMNS; c++)
            sums[c] += value * (SUM)x(column, left + c);
    }
    UNROLL
    for (int c = 0; c < COLUMNS; c++)
        if (row < last_row)
            y(row, left + c) = sums[c];
        else
            carries(part, left + c) = sums[c];
}
