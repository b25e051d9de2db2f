/* proto/operations.c: the table of operations. */
#include "proto/operations.h"

#include "proto/util.h"

#define SPECIAL(NAME, text, operands) \
    [OP(NAME)] = {.name = #text, .class = CLASS_SPECIAL, .arity = (operands)},
#define REDUCTION(NAME, text, operands, ...) \
    [OP(NAME)] = {.name = #text, .class = CLASS_REDUCTION, .arity = (operands), __VA_ARGS__},
#define ELEMENTWISE(NAME, text, operands, ...) \
    [OP(NAME)] = {.name = #text, .class = CLASS_ELEMENTWISE, .arity = (operands), __VA_ARGS__},
#define PROCEDURE(NAME, text, operands) \
    [OP(NAME)] = {.name = (text), .class = CLASS_PROCEDURE, .arity = (operands)},

// clang-format off
static const struct op_info table[] = {
    SPECIAL(ASSIGN, assign, 2)
    SPECIAL(FULL, full, 1)
    SPECIAL(IOTA, arange, 0)
    SPECIAL(ASTYPE, astype, 1)
    SPECIAL(ROLL, roll, 1)
    REDUCTION(SUM, sum, 1, .promotion = PROMOTE_WIDE)
    REDUCTION(PROD, prod, 1, .promotion = PROMOTE_WIDE)
    REDUCTION(MIN, min, 1, .needs_elements = true)
    REDUCTION(MAX, max, 1, .needs_elements = true)
    REDUCTION(ARGMIN, argmin, 1, .needs_elements = true, .yields = YIELDS_INDEX)
    REDUCTION(ARGMAX, argmax, 1, .needs_elements = true, .yields = YIELDS_INDEX)
    REDUCTION(ANY, any, 1, .promotion = PROMOTE_TRUTH)
    REDUCTION(ALL, all, 1, .promotion = PROMOTE_TRUTH)
    REDUCTION(MEAN, mean, 1, .promotion = PROMOTE_DOUBLE)
    REDUCTION(VAR, var, 2, .promotion = PROMOTE_DOUBLE)
    REDUCTION(STD, std, 2, .promotion = PROMOTE_DOUBLE)
    PROCEDURE(CUMULATIVE_SUM, "cumulative_sum", 0)
    PROCEDURE(CUMULATIVE_PROD, "cumulative_prod", 0)
    PROCEDURE(CUMULATIVE_MIN, "cumulative_min", 0)
    PROCEDURE(CUMULATIVE_MAX, "cumulative_max", 0)
    PROCEDURE(SCAN, "scan", 0)
    PROCEDURE(SOLVE_TRIDIAGONAL, "solve_tridiagonal", 5)
    PROCEDURE(KERNEL, "kernel", 0)
    PROCEDURE(RAW_KERNEL, "kernel", 0)
    [OP(TAKE)] = {.name = "take", .class = CLASS_PROCEDURE, .cost = COST_DIVIDE},
    PROCEDURE(PUT, "put", 0)
    PROCEDURE(COMPRESS, "compress", 0)
    PROCEDURE(SORT, "sort", 2)
    PROCEDURE(ARGSORT, "argsort", 2)
    PROCEDURE(SEARCHSORTED, "searchsorted", 3)
    PROCEDURE(SUM_PRODUCTS, "sum_products", 3)
    PROCEDURE(COO_KEYS, "coo_matrix", 3)
    PROCEDURE(CSR_KEYS, "csr_matrix", 3)
    PROCEDURE(CSR_STARTS, "tocsr", 2)
    PROCEDURE(CSR_ADD, "toarray", 4)
    PROCEDURE(CSR_PRODUCT, "sparse_matmul", 5)
    PROCEDURE(MATMUL, "matmul", 3)
    PROCEDURE(FFT, "fft", 2)
    PROCEDURE(CHOLESKY, "cholesky", 1)
    PROCEDURE(LU, "lu", 2)
    PROCEDURE(SOLVE, "solve", 2)
    PROCEDURE(QR, "qr", 2)
    PROCEDURE(EIGH, "eigh", 2)
    PROCEDURE(EIG, "eig", 0)
    PROCEDURE(SVD, "svd", 0)
    ELEMENTWISE(PHILOX, philox, 3, .promotion = PROMOTE_BITS, .cost = 2 * COST_LIBRARY, .integer = "philox(a, b, c)")
    [OP_BOUND] = {.name = "index", .integer = "a < 0 ? (W)a + (W)b : (W)a"},
#include "proto/elementwise.def"
};
// clang-format on

const struct op_info *op_find(int code)
{
    return code >= 0 && code < COUNT_OF(table) && table[code].name ? &table[code] : NULL;
}

const char *op_expression(const struct op_info *op, enum type type)
{
    switch (type_info[type].kind) {
    case KIND_BOOL:
        return op->boolean;
    case KIND_REAL:
        return type == TYPE_F16 && op->half ? op->half : op->real;
    case KIND_COMPLEX:
        return op->complex;
    default:
        return op->integer;
    }
}
