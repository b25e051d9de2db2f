/* kernels/products.cl: a body that makes LANES neighbouring sums of products, as SUM_PRODUCTS in
 * stride.proto says. */

const i64 blocks = (result_shape[2] + LANES - 1) / LANES, line = i / blocks;
const i64 first = (i - line * blocks) * LANES, h = line / result_shape[1],
          row = line - h * result_shape[1];
const int count = (int)LESSER(LANES, result_shape[2] - first);
#define SUM_UP(EACH)                                                                \
    SUM sums[LANES];                                                                \
    EACH sums[j] = 0;                                                               \
    for (i64 p = 0; p < a_shape[2]; p++)                                            \
        for (i64 q = 0; q < a_shape[3]; q++) {                                      \
            const SUM factor = a(h, row, p, q);                                     \
            EACH sums[j] = ADDED(sums[j], factor, (SUM)b(h, row, p, q, first + j)); \
        }                                                                           \
    EACH result(h, row, first + j) = sums[j];
if (count == LANES) {
    SUM_UP(EACH_OF (j, LANES))
} else {
    SUM_UP(for (int j = 0; j < count; j++))
}
