/* kernels/sort_pass_gpu.cl: as sort_pass_cpu.cl, on a GPU. A group takes a chunk, and has a thread
 * for each value of a digit. To move keys, it sorts them by the digit in shared memory first, so
 * that neighbouring threads write neighbouring places. */

ASSERT(SORT_VALUES == GROUP_THREADS);
#define WARPS (GROUP_THREADS / 32)
FIND_PART(i / GROUP_THREADS)
if (pass >= passes)
    return;
GLOBAL const keys_type *const from = READ_KEYS(pass) + first;
/* A warp takes a stretch of the chunk, 32 keys at a time. */
const int warp = THREAD_ID / 32, lane = THREAD_ID % 32, own = warp * 32 * LANES + lane;
const int count = (int)length;
keys_type held[LANES];
EACH_OF (n, LANES)
    held[n] = from[LESSER(own + 32 * n, count - 1)];

#if COUNTS
LOCAL u32 *const counts = (LOCAL u32 *)stride_room;
counts[THREAD_ID] = 0;
BARRIER();
EACH_OF (n, LANES)
    if (own + 32 * n < count)
        atomic_next(&counts[DIGIT(held[n], pass)]);
BARRIER();
tallies(row, THREAD_ID *chunks + part) = counts[THREAD_ID];
#else
LOCAL i64 *const shifts = (LOCAL i64 *)stride_room;
LOCAL u32 *const sums = (LOCAL u32 *)(shifts + SORT_VALUES), *const counts = sums + 2 * SORT_VALUES;
/* The lanes of each warp that hold each value; and later, in the same memory, the sorted keys. */
LOCAL u32 *const holders = counts + WARPS * SORT_VALUES;
LOCAL keys_type *const sorted = (LOCAL keys_type *)holders;
LOCAL u16 *const origins =
    (LOCAL u16 *)holders + GROUP_THREADS * LANES * ((sizeof(keys_type) + 1) / 2);
const i64 start = tallies(row, THREAD_ID *chunks + part);
EACH_OF (w, WARPS)
    counts[w * SORT_VALUES + THREAD_ID] = holders[w * SORT_VALUES + THREAD_ID] = 0;
BARRIER();

/* Lanes past the end count as the highest value, and so stay past the end. */
#define COUNTER(n) \
    (warp * SORT_VALUES + (own + 32 * (n) < count ? DIGIT(held[n], pass) : SORT_VALUES - 1))
u32 ranks[LANES];
UNROLL_BARRIERS
for (int n = 0; n < LANES; n++) {
    const u32 counter = COUNTER(n);
    atomic_join(&holders[counter], 1U << lane);
    WARP_BARRIER();
    const u32 equal = holders[counter];
    ranks[n] = counts[counter] + count_ones(equal & ((1U << lane) - 1));
    WARP_BARRIER();
    if (equal >> lane == 1) {
        counts[counter] = ranks[n] + 1;
        holders[counter] = 0;
    }
    WARP_BARRIER();
}
BARRIER();

u32 of_value = 0;
EACH_OF (w, WARPS)
    of_value += counts[w * SORT_VALUES + THREAD_ID];
GROUP_SUM(before, total, of_value, sums)
shifts[THREAD_ID] = start - before;
EACH_OF (w, WARPS) {
    const u32 in_warp = counts[w * SORT_VALUES + THREAD_ID];
    counts[w * SORT_VALUES + THREAD_ID] = before;
    before += in_warp;
}
BARRIER();
EACH_OF (n, LANES) {
    const u32 slot = counts[COUNTER(n)] + ranks[n];
    sorted[slot] = held[n];
    if (ORDERS)
        origins[slot] = own + 32 * n;
}
BARRIER();

const bool is_last = pass + 1 == passes;
GLOBAL keys_type *const to = WRITTEN(keys, pass);
GLOBAL const tallies_type *const was = WRITTEN(positions, pass - 1) + first;
GLOBAL tallies_type *const is = WRITTEN(positions, pass);
tallies_type positions[LANES];
EACH_OF (n, ORDERS * LANES) {
    const int origin = origins[LESSER(n * GROUP_THREADS + THREAD_ID, count - 1)];
    positions[n] = pass ? was[origin] : first + origin;
}
EACH_OF (n, LANES) {
    const int slot = n * GROUP_THREADS + THREAD_ID;
    const keys_type key = sorted[slot];
    const u64 place = shifts[DIGIT(key, pass)] + slot;
    /* Sums that a failed launch has left must not lead outside the row. */
    if (slot >= count || place >= (u64)keys_shape[1])
        continue;
    if (!ORDERS || !is_last)
        to[place] = key;
    if (ORDERS && is_last)
        order(row, place) = positions[n];
    else if (ORDERS)
        is[place] = positions[n];
}
#endif
