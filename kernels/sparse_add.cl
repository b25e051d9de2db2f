/* kernels/sparse_add.cl: a body that adds one row of a compressed matrix to a dense one.
 *
 * A row has a team of items. They share it if its columns rise. Otherwise two could be the same,
 * and the first member adds them all, in order. A launch that SURVEYS finds out. */

const i64 team = rising_shape[1] ? rising_shape[1] : 1, row = i / team, member = i % team;
const i64 start = indptr(row), end = indptr(row + 1);
#if SURVEYS
rising(row, member) = true;
for (i64 k = WITHIN(start, 0, ENTRIES) + member + 1; k < LESSER(end, ENTRIES); k += team)
    if (indices(k - 1) >= indices(k))
        rising(row, member) = false;
#else
REQUIRE(row || !start, 0, BAD_FIRST_START, start)
REQUIRE_START(row + 1, end, start)
i64 sharing = team;
for (i64 other = 0; other < rising_shape[1]; other++)
    sharing = rising(row, other) ? sharing : 1;
for (i64 k = start + member; start >= 0 && member < sharing && k < end; k += sharing) {
    const i64 column = indices(k);
    REQUIRE_COLUMN(k, column, dense_shape[1])
    dense(row, column) += data(k);
}
#endif
