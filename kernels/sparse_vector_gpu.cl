/* kernels/sparse_vector_gpu.cl: as sparse_product.cl, for a vector on a GPU. A group takes a part.
 * Its threads load neighbouring entries, and then teams of them sum the rows. */

#undef ON_FAULT
#define ON_FAULT continue
LOCAL SUM *const products = (LOCAL SUM *)stride_room, *const partial = products + CHUNK;
LOCAL int *const bounds = (LOCAL int *)(partial + GROUP_THREADS);
const i64 part = i / GROUP_THREADS, first_row = part ? ends(part - 1, 0) : 0;
const i64 last_row = ends_shape[0] ? ends(part, 0) : ROWS, first = part * CHUNK - first_row;
const i64 last = LESSER(LESSER((part + 1) * CHUNK, ROWS + ENTRIES) - last_row, (i64)indptr(ROWS));
const int count = (int)WITHIN(last - first, 0, CHUNK);
const int rows = (int)WITHIN(LESSER(last_row + 1, ROWS) - first_row, 0, CHUNK + 1);

i64 columns[CHUNK / GROUP_THREADS];
SUM values[CHUNK / GROUP_THREADS];
UNROLL
for (int n = 0, k = THREAD_ID; n < CHUNK / GROUP_THREADS; n++, k += GROUP_THREADS)
    if (k < count) {
        columns[n] = indices(first + k);
        values[n] = data(first + k);
    }
/* Only bad row starts give a part more rows than it has room for, and all must be checked. */
for (i64 at = first_row + THREAD_ID; at <= LESSER(last_row + 1, ROWS); at += GROUP_THREADS) {
    const i64 start = indptr(at);
    if (at - first_row <= rows)
        bounds[at - first_row] = (int)(WITHIN(start, first, first + count) - first);
    REQUIRE_START(at, start, (i64)indptr(at - 1))
}
UNROLL
for (int n = 0, k = THREAD_ID; n < CHUNK / GROUP_THREADS; n++, k += GROUP_THREADS)
    if (k < count && (u64)columns[n] < (u64)x_shape[0])
        products[k] = values[n] * (SUM)x(columns[n], 0);
UNROLL
for (int n = 0, k = THREAD_ID; n < CHUNK / GROUP_THREADS; n++, k += GROUP_THREADS)
    if (k < count)
        REQUIRE_COLUMN(first + k, columns[n], x_shape[0])
BARRIER();

#define DELIVER(r, sum)              \
    if (first_row + (r) < last_row)  \
        y(first_row + (r), 0) = sum; \
    else                             \
        carries(part, 0) = sum;
int team = 1;
while (team < 32 && 2 * team * rows <= GROUP_THREADS)
    team *= 2;
const int member = THREAD_ID & (team - 1), own = THREAD_ID >> count_ones(team - 1);
for (int r = own; r < rows; r += GROUP_THREADS) {
    SUM sum = 0;
    for (int k = bounds[r] + member; k < bounds[r + 1]; k += team)
        sum += products[k];
    partial[THREAD_ID] = sum;
    if (team == 1) {
        DELIVER(r, sum)
    }
}
BARRIER();
if (team > 1 && !member && own < rows) {
    SUM sum = 0;
    for (int other = 0; other < team; other++)
        sum += partial[THREAD_ID + other];
    DELIVER(own, sum)
}
