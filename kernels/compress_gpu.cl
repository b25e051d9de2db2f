/* kernels/compress_gpu.cl: as compress_cpu.cl, on a GPU. A group takes a chunk. Each thread lists
 * what it finds among SELECT_LANES neighbours, and then all write the list out together. */

LOCAL u32 *const sums = (LOCAL u32 *)stride_room;
LOCAL u16 *const list = (LOCAL u16 *)(sums + 2 * GROUP_THREADS);
const i64 part = i / GROUP_THREADS, first = part * chunk, own = first + THREAD_ID * SELECT_LANES;
u32 found = 0;
if (own + SELECT_LANES <= mask_shape[0] && stride_at_mask(1) - stride_at_mask(0) == 1 &&
    (u64)stride_at_mask(own) % 8 == 0) {
    UNROLL
    for (int word = 0; word < SELECT_LANES / 8; word++) {
        /* Sets the top bit of each byte that is not 0, and multiplies those together. */
        const u64 bytes = ((GLOBAL const u64 *)stride_at_mask(own))[word], low = 0x7f7f7f7f7f7f7f7f;
        found |= (u32)(((((bytes & low) + low) | bytes) & ~low) * 0x2040810204081 >> 56)
                 << 8 * word;
    }
} else {
    for (int n = 0; n < SELECT_LANES; n++)
        found |= (u32)(own + n < mask_shape[0] && mask(own + n)) << n;
}
GROUP_SUM(before, total, count_ones(found), sums)
#ifdef COUNTS
if (!THREAD_ID)
    counts(0, part) = total;
#else
UNROLL
for (int n = 0; n < SELECT_LANES; n++)
    if (found >> n & 1)
        list[before++] = THREAD_ID * SELECT_LANES + n;
BARRIER();
const u64 start = LESSER(starts_shape[1] ? (u64)starts(0, part) : 0, (u64)result_shape[0]);
const i64 room = result_shape[0] - start;
const int count = (int)LESSER(total, room);
#pragma unroll 4
for (int n = THREAD_ID; n < count; n += GROUP_THREADS)
    result(start + n) = CHOSEN(first + list[n]);
for (i64 n = count + THREAD_ID; first + chunk >= mask_shape[0] && n < room; n += GROUP_THREADS)
    result(start + n) = 0;
#endif
