/* kernels/compress_cpu.cl: a body that COUNTS or writes what one chunk of a mask selects, on a CPU.
 * See daemon/ops/select.h. */

#define BLOCK 64
const i64 first = i * chunk, end = LESSER(first + chunk, mask_shape[0]);
#ifdef COUNTS
i64 total = 0;
for (i64 from = first; from < end; from += 1 << 15) {
    const i64 to = LESSER(from + (1 << 15), end);
    u16 found = 0;
    for (i64 k = from; k < to; k++)
        found += mask(k) != 0;
    total += found;
}
counts(0, i) = total;
#else
const bool is_last = i + 1 == stride_job->plan.items;
const u64 room = result_shape[0], limit = is_last ? room : LESSER((u64)starts(0, i + 1), room);
u64 place = starts_shape[1] ? starts(0, i) : 0;
i64 k = first;
/* Each element is written, and stays if the place moves on. */
for (; k + BLOCK <= end && place < limit && limit - place >= BLOCK; k += BLOCK) {
    u8 any = 0;
    for (int n = 0; n < BLOCK; n++)
        any |= mask(k + n);
    SCALAR_LOOP
    for (int n = 0; any && n < BLOCK; n++) {
        result(place) = CHOSEN(k + n);
        place += mask(k + n) != 0;
    }
}
for (; k < end && place < limit; k++)
    if (mask(k))
        result(place++) = CHOSEN(k);
for (; place < limit; place++)
    result(place) = 0;
#endif
