/* kernels/sort_pass_cpu.cl: a body that COUNTS or moves one chunk of keys on a CPU, or makes every
 * pass over a WHOLE row. See daemon/ops/sort.h. */

#define BLOCK 256
#define EACH_BLOCK()                                                                  \
    for (i64 start = 0, count; count = LESSER(BLOCK, length - start), start < length; \
         start += BLOCK)
/* In a loop of its own, which vectorises. */
#define FIND_DIGITS()               \
    u8 digits[BLOCK];               \
    for (i64 k = 0; k < count; k++) \
    digits[k] = DIGIT(from[start + k], this_pass)

FIND_PART(i)
for (int this_pass = pass; this_pass < passes && (WHOLE || this_pass == pass); this_pass++) {
    GLOBAL const keys_type *const from = READ_KEYS(this_pass) + first;
    tallies_type next[SORT_VALUES];
#if COUNTS || WHOLE
    /* Equal digits in a row would wait for each other at one counter. */
    tallies_type other[SORT_VALUES];
    for (int value = 0; value < SORT_VALUES; value++)
        next[value] = other[value] = 0;
    EACH_BLOCK () {
        FIND_DIGITS();
        for (i64 k = 0; k + 1 < count; k += 2) {
            next[digits[k]]++;
            other[digits[k + 1]]++;
        }
        next[digits[count - 1]] += count % 2;
    }
#endif
#if COUNTS
    for (int value = 0; value < SORT_VALUES; value++)
        tallies(row, value * chunks + part) = next[value] + other[value];
#else
    for (i64 value = 0, sum = 0; value < SORT_VALUES; value++) {
#if WHOLE
        const i64 own = next[value] + other[value];
        next[value] = sum;
        sum += own;
#else
        next[value] = tallies(row, value * chunks + part);
#endif
    }
    GLOBAL keys_type *const to = WRITTEN(keys, this_pass);
    GLOBAL const tallies_type *const was = WRITTEN(positions, this_pass - 1) + first;
    GLOBAL tallies_type *const is = WRITTEN(positions, this_pass);
    /* Sums that a failed launch has left must not lead outside the row. */
    const tallies_type last = keys_shape[1] - 1;
#define MOVE(...)                                              \
    for (i64 k = start; k < start + count; k++) {              \
        const tallies_type wanted = next[digits[k - start]]++; \
        const i64 place = LESSER(wanted, last);                \
        __VA_ARGS__;                                           \
    }
    EACH_BLOCK () {
        FIND_DIGITS();
        if (!ORDERS)
            MOVE(to[place] = from[k])
        else if (this_pass + 1 == passes)
            MOVE(order(row, place) = this_pass ? was[k] : first + k)
        else
            MOVE(to[place] = from[k], is[place] = this_pass ? was[k] : first + k)
    }
#endif
}
