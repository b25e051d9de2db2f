/* bench/procedures.c: the cases for scans, tridiagonal systems, users' kernels and sparse matrices.
 * peers.py builds the same inputs. */
#include <stdlib.h>

#include "tests/bench/bench.h"

enum { OCEAN_SYSTEMS = 64800, OCEAN_DEPTH = 120, DENSE_COLUMNS = 16 };

/* What the current case has prepared. */
static stride_array parts[4], vector;
static stride_sparse matrix;

ARRAY_CODE(cumsum, stride_cumulative_sum(flat(a), 0, NULL))
ARRAY_CODE(cumsum_rows, stride_cumulative_sum(a, 1, NULL))
ARRAY_CODE(cumsum_columns, stride_cumulative_sum(a, 0, NULL))
ARRAY_CODE(cumsum_rows_of_3, stride_cumulative_sum(bench_in_rows_of(a, 3), 1, NULL))
ARRAY_CODE(cumsum_3_columns, stride_cumulative_sum(bench_in_rows_of(a, 3), 0, NULL))
ARRAY_CODE(cumsum_by_key,
           stride_cumulative_sum(flat(a), 0,
                                 &(stride_scan_options){.keys = stride_less(flat(b), 0.51)}))
ARRAY_CODE(cumprod, stride_cumulative_prod(flat(a), 0, NULL))
ARRAY_CODE(cummax, stride_cumulative_max(flat(a), 0, NULL))
ARRAY_CODE(scan_proved, stride_scan(flat(a), &(stride_operator){"a + b"}, 0, NULL))
ARRAY_CODE(scan_repaired, stride_scan(flat(a), &(stride_operator){"b == 1 ? a + 1 : b"}, 0, NULL))

static stride_array recurrence(stride_array a, stride_array b)
{
    stride_array results[2];
    stride_scan_many((stride_array[]){flat(a), flat(b)}, 2,
                     &(stride_operator){"a0 * b0, a1 * b0 + b1", true}, 0, NULL, results);
    return results[1];
}

static stride_array doubled(stride_array a, stride_array b)
{
    static const stride_kernel kernel = {"doubled", "in a, out x", "x(i) = 2 * a(i);"};
    stride_run(&kernel, layout_of(a).count, STRIDE_OPERANDS(flat(a), flat(b)));
    return flat(b);
}

static stride_array doubled_rows(stride_array a, stride_array b)
{
    static const stride_kernel kernel = {
        "doubled_rows", "in a, out x",
        "for (i64 j = 0; j < a_shape[1]; j++) x(i, j) = 2 * a(i, j);"};
    stride_run(&kernel, layout_of(a).shape.values[0], STRIDE_OPERANDS(a, b));
    return flat(b);
}

/* The modeller's array, if the run is a large one. */
static double cut_ocean(stride_array a, bool across)
{
    int64_t side = layout_of(a).shape.values[0], systems = side > 1000 ? OCEAN_SYSTEMS : side;
    size_t count = (size_t)(4 * systems * OCEAN_DEPTH);
    double *all = malloc(count * sizeof *all);
    for (size_t i = 0; all && i < count; i++)
        all[i] = 2 * drand48() - 1;
    stride_array whole = stride_upload(a.session, all, STRIDE_F64,
                                       across ? STRIDE_SHAPE(4, OCEAN_DEPTH, systems)
                                              : STRIDE_SHAPE(4, systems, OCEAN_DEPTH));
    free(all);
    for (int k = 0; k < 4; k++)
        parts[k] =
            across ? stride_matrix_transpose(stride_at(whole, "%d", k)) : stride_at(whole, "%d", k);
    return 5 * (double)layout_of(parts[0]).bytes;
}

static double ocean(stride_array a)
{
    return cut_ocean(a, false);
}

static double ocean_across(stride_array a)
{
    return cut_ocean(a, true);
}

ARRAY_CODE(solve, stride_solve_tridiagonal(parts[0], parts[1], parts[2], parts[3], 1))

static stride_array counting(stride_array a, int64_t count)
{
    return stride_arange(a.session, STRIDE_I64, 0, count, 1);
}

static stride_array scattered(stride_array k, int64_t factor, int64_t bound)
{
    return stride_astype(
        stride_remainder(stride_floor_divide(stride_multiply(k, factor), 128), bound), STRIDE_I32);
}

/* Returns the bytes of the matrix, and of a product with so many columns. */
static double set_matrix(stride_array indices, stride_array indptr, int64_t columns, int64_t width)
{
    int64_t entries = layout_of(indices).count, rows = layout_of(indptr).count - 1;
    matrix = stride_csr_matrix(stride_ones(indices.session, STRIDE_F64, STRIDE_SHAPE(entries)),
                               stride_astype(flat(indices), STRIDE_I32),
                               stride_astype(indptr, STRIDE_I32), rows, columns);
    vector = stride_ones(indices.session, STRIDE_F64,
                         width > 1 ? STRIDE_SHAPE(columns, width) : STRIDE_SHAPE(columns));
    return (double)(12 * entries + 4 * rows + 8 * width * (rows + columns));
}

/* Five neighbours on a periodic square grid. */
static double set_stencil(stride_array a, int64_t side, int64_t width)
{
    int64_t n = side * side;
    stride_array offsets =
        stride_upload(a.session, (int64_t[]){-side, -1, 0, 1, side}, STRIDE_I64, STRIDE_SHAPE(5));
    return set_matrix(
        stride_remainder(stride_add(stride_expand_dims(counting(a, n), 1), offsets), n),
        stride_multiply(counting(a, n + 1), 5), n, width);
}

static double stencil(stride_array a)
{
    return set_stencil(a, layout_of(a).shape.values[0] / 3, 1);
}

static double stencil_by_matrix(stride_array a)
{
    return set_stencil(a, layout_of(a).shape.values[0] / 8, DENSE_COLUMNS);
}

/* Scattered columns. The first eight rows have half of the entries. */
static double skewed(stride_array a)
{
    int64_t n = layout_of(a).count / 32;
    stride_array rows = counting(a, n + 1);
    return set_matrix(
        scattered(counting(a, 16 * n), 2654435761, n),
        stride_add(stride_multiply(rows, 8), stride_multiply(stride_minimum(rows, 8), n)), n, 1);
}

/* Of a's shape, with one element in fifty. */
static double sprinkled(stride_array a)
{
    int64_t side = layout_of(a).shape.values[0], each = side / 50;
    stride_array shifts = stride_expand_dims(stride_remainder(counting(a, side), 50), 1);
    return set_matrix(stride_add(shifts, stride_multiply(counting(a, each), 50)),
                      stride_multiply(counting(a, side + 1), each), side, 1) +
           (double)layout_of(a).bytes;
}

static double unsorted(stride_array a)
{
    int64_t n = layout_of(a).count / 32, entries = 4 * n;
    stride_array k = counting(a, entries);
    matrix = stride_coo_matrix(stride_ones(a.session, STRIDE_F64, STRIDE_SHAPE(entries)),
                               scattered(k, 2654435761, n), scattered(k, 40503001, n), n, n);
    return (double)(28 * entries + 4 * n);
}

ARRAY_CODE(product, stride_sparse_matmul(matrix, vector))
ARRAY_CODE(toarray, stride_toarray(matrix))

static stride_array tocsr(stride_array a, stride_array b)
{
    stride_sparse m = stride_tocsr(matrix);
    stride_flush(a.session);
    return m.data;
}

#define CASE(name, type, traffic) {#name, STRIDE_##type, traffic, name}
#define PREPARED(name, function, inputs) {#name, STRIDE_F64, .run = (function), .prepare = (inputs)}

const struct bench_case bench_procedures[] = {
    CASE(cumsum, F32, 2),
    CASE(cumsum, F64, 2),
    CASE(cumsum, I64, 2),
    CASE(cumsum_rows, F32, 2),
    CASE(cumsum_columns, F32, 2),
    CASE(cumsum_rows_of_3, F32, 2),
    CASE(cumsum_3_columns, F32, 2),
    CASE(cumsum_by_key, F32, 3),
    CASE(cumprod, F32, 2),
    CASE(cummax, F32, 2),
    CASE(scan_proved, I32, 2),
    CASE(scan_repaired, I32, 2),
    CASE(recurrence, F32, 3),
    PREPARED(tridiagonal, solve, ocean),
    PREPARED(tridiagonal_T, solve, ocean_across),
    CASE(doubled, F32, 2),
    CASE(doubled_rows, F32, 2),
    PREPARED(csr_vector, product, stencil),
    PREPARED(csr_skewed, product, skewed),
    PREPARED(csr_matrix, product, stencil_by_matrix),
    PREPARED(toarray, toarray, sprinkled),
    PREPARED(tocsr, tocsr, unsorted),
    {},
};
