/* kernels/sparse_carry.cl: a body that adds up the carries of one row, for one column.
 *
 * Within each aligned block of parts, a row's first part gathers the others, which are `span` apart
 * since earlier launches have gathered those between. The launch whose block is all the parts adds
 * the sum to the result. */

const i64 part = i / y_shape[1], column = i % y_shape[1], parts = ends_shape[0];
const i64 row = ends(part, 0), end = LESSER((part / block + 1) * block, parts);
if (row >= y_shape[0] || (part % block && ends(part - 1, 0) == row))
    return;
SUM sum = carries(part, column);
for (i64 other = (part / span + 1) * span; other < end && ends(other, 0) == row; other += span)
    sum += (SUM)carries(other, column);
if (block < parts)
    carries(part, column) = sum;
else
    y(row, column) = sum + (SUM)y(row, column);
