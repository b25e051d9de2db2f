/* kernels/put_cpu.cl: a body that scatters rows on a CPU. See daemon/ops/select.h. An item takes a
 * part: of the columns if they lie far apart, of the updates if they are ALONE or ATOMIC, or else
 * of the target.
 */

#define BLOCK 256
#define BAND 16
#define APPLY(k, place, from, to)   \
    for (i64 j = from; j < to; j++) \
    target(place, j) = COMBINED(target(place, j), updates(k, j))
const i64 parts = stride_job->plan.items, count = places_shape[0];
#if ATOMIC
{
    const i64 share = (count + parts - 1) / parts, end = LESSER((i + 1) * share, count);
    target_type tallies[PUT_TALLIES];
    for (i64 place = 0; place < target_shape[0]; place++)
        tallies[place] = 0;
    for (i64 k = i * share; k < end; k++)
        if ((u64)places(k, 0) < (u64)target_shape[0])
            tallies[places(k, 0)] += updates(k, 0);
    for (i64 place = 0; place < target_shape[0]; place++)
        if (tallies[place])
            atomic_sum(stride_at_target(place, 0), tallies[place]);
    return;
}
#endif
/* Wide gaps in a row hold other rows, so all of them take a band while it is in the cache. */
const i64 gap = stride_at_target(0, 1) - stride_at_target(0, 0);
if (WIDTH >= parts * BAND && (gap > 3 || gap < -3)) {
    const i64 share = (WIDTH + parts - 1) / parts, end = LESSER((i + 1) * share, WIDTH);
    for (i64 from = i * share; from < end; from += BAND)
        for (i64 k = 0; k < count; k++) {
            const u64 place = places(k, 0);
            if (place < (u64)target_shape[0])
                APPLY(k, place, from, LESSER(from + BAND, end));
        }
    return;
}
if (ALONE || parts == 1) {
    const i64 share = (count + parts - 1) / parts, end = LESSER((i + 1) * share, count);
    for (i64 k = i * share; k < end; k++) {
        const u64 place = places(k, 0);
        if (place < (u64)target_shape[0])
            APPLY(k, place, 0, WIDTH);
    }
    return;
}
/* Listing a block's own updates first leaves no branch to mispredict. */
const i64 share = (target_shape[0] + parts - 1) / parts, low = LESSER(i * share, target_shape[0]);
const u64 owned = LESSER(share, target_shape[0] - low);
for (i64 first = 0; first < count; first += BLOCK) {
    u32 own[BLOCK], found = 0;
    const u32 length = LESSER(BLOCK, count - first);
    for (u32 k = 0; k < length; k++) {
        own[found] = k;
        found += (u64)places(first + k, 0) - low < owned;
    }
    for (u32 n = 0; n < found; n++) {
        const i64 k = first + own[n], place = places(k, 0);
        APPLY(k, place, 0, WIDTH);
    }
}
