/* kernels/sort_short_gpu.cl: a body that sorts short rows on a GPU. A group pads as many as fit to
 * 2^bits keys each, and puts them through a bitonic network. Positions break ties. */

LOCAL grade *const grades = (LOCAL grade *)stride_room;
LOCAL u16 *const positions = (LOCAL u16 *)(grades + SORT_SHORT_GPU);
const int padded = 1 << bits;
const i64 first_row = i / GROUP_THREADS * (SORT_SHORT_GPU >> bits);
#define EACH_SLOT(slot) for (int slot = THREAD_ID; slot < SORT_SHORT_GPU; slot += GROUP_THREADS)
#define ROW (first_row + (slot >> bits))
#define COLUMN (slot & (padded - 1))
#define IS_REAL (ROW < keys_shape[0] && COLUMN < keys_shape[1])

EACH_SLOT (slot) {
    grades[slot] = IS_REAL ? GRADE(keys(ROW, COLUMN), FLIP) : HIGHEST_GRADE;
    positions[slot] = COLUMN;
}
BARRIER();
for (int size = 2, gap = 1; size <= padded;) {
    UNROLL
    for (int n = 0; n < SORT_SHORT_GPU / 2 / GROUP_THREADS; n++) {
        const int pair = n * GROUP_THREADS + THREAD_ID, a = 2 * pair - (pair & (gap - 1)),
                  b = a + gap;
        const grade left = grades[a], right = grades[b];
        const u16 from_left = positions[a], from_right = positions[b];
        const bool swaps = ((left > right) | ((left == right) & (from_left > from_right))) ==
                           !(a & size & (padded - 1));
        grades[a] = swaps ? right : left;
        grades[b] = swaps ? left : right;
        positions[a] = swaps ? from_right : from_left;
        positions[b] = swaps ? from_left : from_right;
    }
    BARRIER();
    size = gap > 1 ? size : 2 * size;
    gap = gap > 1 ? gap / 2 : size / 2;
}
BARRIER();
EACH_SLOT (slot)
    if (IS_REAL)
        result(ROW, COLUMN) = ORDERS ? positions[slot] : keys(ROW, positions[slot]);
