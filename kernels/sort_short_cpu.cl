/* kernels/sort_short_cpu.cl: a body that sorts a short row on a CPU. A key's place is the number of
 * keys that go before it, which vectors count without a branch. */

#define BLOCK (512 / 8 / (int)sizeof(grade))
const int length = keys_shape[1];
grade grades[SORT_SHORT_CPU + BLOCK];
for (int k = 0; k < length; k++)
    grades[k] = GRADE(keys(i, k), FLIP);
for (int k = 0; k < BLOCK; k++)
    grades[length + k] = 0;
for (int first = 0; first < length; first += BLOCK) {
    const int end = LESSER(first + BLOCK, length);
    grade own[BLOCK], places[BLOCK];
    EACH_OF (k, BLOCK) {
        own[k] = grades[first + k];
        places[k] = first;
    }
    ROLLED_LOOP
    for (int other = 0; other < first; other++)
        EACH_OF (k, BLOCK)
            places[k] -= own[k] < grades[other];
    ROLLED_LOOP
    for (int other = first; other < end; other++)
        EACH_OF (k, BLOCK)
            places[k] +=
                (grades[other] < own[k]) | ((grades[other] == own[k]) & (other - first < k));
    ROLLED_LOOP
    for (int other = end; other < length; other++)
        EACH_OF (k, BLOCK)
            places[k] += grades[other] < own[k];
    for (int k = first; k < end; k++)
        result(i, places[k - first]) = ORDERS ? k : keys(i, k);
}
