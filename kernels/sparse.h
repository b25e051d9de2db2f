/* kernels/sparse.h: what the bodies for sparse matrices share. They trust no index, and end an item
 * at its first fault.
 *
 * The *path* through a compressed matrix has a step for each entry, and one for the end of each
 * row. Equal parts of it are equal work, however long the rows are (Merrill and Garland,
 * "Merge-based parallel sparse matrix-vector multiplication"). */

#define ROWS (indptr_shape[0] - 1)
#define ENTRIES indices_shape[0]

#define REQUIRE(condition, item, cause, value) \
    if (UNLIKELY(!(condition))) {              \
        STRIDE_FAULT(item, cause, value);      \
        ON_FAULT;                              \
    }
#define ON_FAULT return

/* Checks indptr(at), given the start before it. */
#define REQUIRE_START(at, start, before)                                     \
    REQUIRE((at) ? (start) >= (before) && (start) <= ENTRIES : !(start), at, \
            (at) ? BAD_START : BAD_FIRST_START, start)
#define REQUIRE_COLUMN(k, column, columns) \
    REQUIRE((u64)(column) < (u64)(columns), ENTRY_FAULT | (k), BAD_COLUMN, column)

/* Rows are too short for a CPU to see by itself that their entries are a stream. */
#define AHEAD 160
#define FETCH(vector, k) prefetch_line(stride_at_##vector(k))

#define WITHIN(value, low, high) ((value) < (low) ? (low) : LESSER(value, high))

/* Declares `found` as the first of low to high that meets a condition on it, or else high. */
#define SEARCH(found, low, high, condition)                                         \
    i64 found;                                                                      \
    for (i64 from = (low), to = (high); found = from + (to - from) / 2, from < to;) \
        if (condition)                                                              \
            to = found;                                                             \
        else                                                                        \
            from = found + 1;
