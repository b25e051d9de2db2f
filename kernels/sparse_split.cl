/* kernels/sparse_split.cl: a body that finds the row where one part of the path ends. */

const i64 steps = LESSER((i + 1) * chunk, ROWS + entries);
SEARCH(row, steps < entries ? 0 : steps - entries, LESSER(steps, ROWS),
       (i64)indptr(row + 1) >= steps - row)
ends(i, 0) = row;
