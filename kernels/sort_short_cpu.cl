/* kernels/sort_short_cpu.cl: a body that sorts a short row on a CPU. A key's place follows from the
 * number of lesser keys, which vectors count without a branch. They compare signed numbers best. */

#if KEY_BITS == 64
typedef i64 signed_grade;
#else
typedef i32 signed_grade;
#endif
#define BLOCK (KEY_BITS == 64 ? 8 : 16)
#define EACH_KEY()      \
    VECTORIZE_BY(BLOCK) \
    for (int k = 0; k < BLOCK; k++)
const int length = keys_shape[1];
signed_grade grades[SORT_SHORT_CPU + BLOCK];
u8 taken[SORT_SHORT_CPU]; /* places, by keys that have this many lesser ones */
EACH_OF (k, SORT_SHORT_CPU)
    taken[k] = 0;
EACH_KEY ()
    grades[length + k] = 0;
for (int k = 0; k < length; k++)
    grades[k] = GRADE(keys(i, k), FLIP) ^ (grade)1 << (8 * sizeof(grade) - 1);
for (int first = 0; first < length; first += BLOCK) {
    signed_grade lesser[BLOCK];
    EACH_KEY ()
        lesser[k] = 0;
    ROLLED_LOOP
    for (int other = 0; other < length; other++)
        EACH_KEY ()
            lesser[k] += grades[other] < grades[first + k];
    for (int k = first; k < LESSER(first + BLOCK, length); k++) {
        const int rank = (int)lesser[k - first];
        result(i, rank + taken[rank]++) = ORDERS ? k : keys(i, k);
    }
}
