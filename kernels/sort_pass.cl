/* kernels/sort_pass.cl: a body that counts or MOVES one chunk of keys. See daemon/ops/sort.h. */

const i64 chunks = stride_job->plan.items, end = LESSER((i + 1) * chunk, keys_shape[0]);
i64 next[MOST_VALUES];
for (i64 value = 0; value < values; value++)
    next[value] = MOVES ? sums(value * chunks + i) : 0;
for (i64 k = i * chunk; k < end; k++) {
    const u64 key = keys(k);
    const i64 place = next[key >> shift & (values - 1)]++;
    if (MOVES && place < written_shape[0])
        written(place) = positions_shape[0] ? positions(k) : k;
    if (MOVES && written_keys_shape[0])
        written_keys(place) = key;
}
for (i64 value = 0; !MOVES && value < values; value++)
    written(value *chunks + i) = next[value];
