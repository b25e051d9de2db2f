/* tests/sparse.c: sparse matrices. */
#include <stdio.h>

#include "tests/support/fixture.h"
#include "tests/support/number.h"

#define COMPILED(name) ON_TARGETS(sparse, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)
#define VECTOR(s, type, c_type, ...) \
    stride_upload(s, (c_type[]){__VA_ARGS__}, type, STRIDE_SHAPE(LENGTH(((c_type[]){__VA_ARGS__}))))
#define INDICES(s, ...) VECTOR(s, STRIDE_I32, int32_t, __VA_ARGS__)
#define REALS(s, ...) VECTOR(s, STRIDE_F64, double, __VA_ARGS__)

enum { ROWS = 3001, COLUMNS = 211, ENTRIES = 250000, WIDTH = 19 };

/* Small whole numbers, so that every order of adding gives the same. */
static double data[ENTRIES], dense[ROWS][COLUMNS];
static int32_t row[ENTRIES], col[ENTRIES], indptr[ROWS + 1];

/* Empty rows, rows that are sorted and not, and two with most of the entries. Returns how many. */
static int make_matrix(void)
{
    uint64_t seed = 9;
    int count = 0;
    for (int r = 0; r < ROWS; r++) {
        int length = r == 5                ? 120000
                     : r == 2000           ? 60000
                     : r > 500 && r < 1900 ? 0
                                           : (int)random_below(&seed, 40);
        for (int k = 0; k < length; k++, count++) {
            row[count] = r;
            col[count] = r % 3 ? (int32_t)random_below(&seed, COLUMNS) : 5 * k + r % 5;
            data[count] = (double)random_below(&seed, 9) - 4;
            dense[r][col[count]] += data[count];
        }
        indptr[r + 1] = count;
    }
    return count;
}

static stride_sparse upload_csr(stride_session *s, int count)
{
    return stride_csr_matrix(stride_upload(s, data, STRIDE_F64, STRIDE_SHAPE(count)),
                             stride_upload(s, col, STRIDE_I32, STRIDE_SHAPE(count)),
                             stride_upload(s, indptr, STRIDE_I32, STRIDE_SHAPE(ROWS + 1)), ROWS,
                             COLUMNS);
}

static void expect_dense(stride_array x)
{
    static double got[ROWS][COLUMNS];
    int wrong = 0;
    assert_ok(x.session, stride_read(x, got, sizeof got));
    for (int i = 0; i < ROWS * COLUMNS; i++)
        wrong += got[i / COLUMNS][i % COLUMNS] != dense[i / COLUMNS][i % COLUMNS];
    cr_expect_eq(wrong, 0);
}

EVERY_DEVICE(sparse, a_matrix_from_offset_slices_is_right)
{
    stride_session *s = open_on(target);
    stride_sparse m = stride_csr_matrix(stride_at(REALS(s, 1, 1, 2, 2), "2:4"),
                                        stride_at(INDICES(s, 0, 1, 0, 1), "2:4"),
                                        stride_at(INDICES(s, 0, 2, 2, 0, 0, 2), "3:6"), 2, 2);
    expect_values(stride_toarray(m), 0, 0, 2, 2);
    expect_values(stride_sparse_matmul(m, REALS(s, 10, 1)), 0, 22);
    close_checked(s);
}

COMPILED(products_are_right_where_a_few_rows_are_very_long)
{
    static double x[COLUMNS][WIDTH], y[ROWS * WIDTH];
    stride_session *s = open_on(target);
    /* The last entries are past the last row, and do not count. */
    int count = make_matrix() + 5000;
    col[count - 1] = -1;
    stride_sparse m = upload_csr(s, count);
    for (int i = 0; i < COLUMNS * WIDTH; i++)
        x[i / WIDTH][i % WIDTH] = i % 23 - 11;
    stride_array matrix = stride_upload(s, x, STRIDE_F64, STRIDE_SHAPE(COLUMNS, WIDTH));
    for (int width = 1; width <= WIDTH; width += WIDTH - 1) {
        int wrong = 0;
        assert_ok(
            s, stride_read(stride_sparse_matmul(m, width == 1 ? stride_at(matrix, ":, 0") : matrix),
                           y, sizeof y));
        for (int i = 0; i < ROWS * width; i++) {
            double want = 0;
            for (int k = 0; k < COLUMNS; k++)
                want += dense[i / width][k] * x[k][i % width];
            wrong += y[i] != want;
        }
        cr_expect_eq(wrong, 0, "%d are wrong at width %d", wrong, width);
    }
    expect_dense(stride_toarray(m));
    close_checked(s);
}

COMPILED(conversions_keep_the_matrix_and_add_its_duplicates)
{
    static int32_t got[ENTRIES], starts[ROWS + 1];
    stride_session *s = open_on(target);
    int count = make_matrix();
    stride_sparse m = upload_csr(s, count + 7), listed = stride_tocoo(m);
    assert_ok(s, stride_read(listed.row, got, (size_t)count * sizeof *got));
    cr_expect_arr_eq(got, row, (size_t)count * sizeof *got);

    stride_sparse canonical = stride_tocsr(listed);
    expect_dense(stride_toarray(canonical));
    assert_ok(s, stride_read(canonical.indices, got, sizeof got));
    assert_ok(s, stride_read(canonical.indptr, starts, sizeof starts));
    int unsorted = 0;
    for (int r = 0; r < ROWS; r++)
        for (int k = starts[r] + 1; k < starts[r + 1]; k++)
            unsorted += got[k - 1] >= got[k];
    cr_expect_eq(unsorted, 0);

    stride_array turned = stride_toarray(stride_sparse_transpose(m));
    expect_dense(stride_matrix_transpose(turned));
    expect_dense(
        stride_toarray(stride_sparse_from_dense(stride_matrix_transpose(turned), STRIDE_COO)));
    close_checked(s);
}

COMPILED(bad_indices_and_row_starts_are_found_and_named)
{
    static double got[ROWS][COLUMNS];
    static const struct {
        int32_t *where, value;
        const char *text;
    } cases[] = {
        {&col[130001], COLUMNS, "entry 130001 is in column 211, outside shape (3001, 211)"},
        {&col[77], -5, "entry 77 is in column -5"},
        {&indptr[0], 1, "indptr[0] is 1, and must be 0"},
        {&indptr[1000], -9, "indptr[1000] is -9, but row starts must not fall"},
        {&indptr[ROWS], ENTRIES + 1,
         "indptr[3001] is 250001, but row starts must not fall, or pass the 250000 entries"},
        {&indptr[ROWS], 0, "indptr[3001] is 0"}};
    stride_session *s = open_on(target);
    stride_array x = stride_upload(s, dense, STRIDE_F64, STRIDE_SHAPE(COLUMNS, WIDTH));
    make_matrix();
    for (int c = 0; c < LENGTH(cases); c++) {
        int32_t good = *cases[c].where;
        *cases[c].where = cases[c].value;
        stride_sparse m = upload_csr(s, ENTRIES);
        *cases[c].where = good;
        expect_error(s, stride_read(stride_toarray(m), got, sizeof got), STRIDE_ERROR_INDEX,
                     cases[c].text);
        expect_error(s, stride_read(stride_sparse_matmul(m, stride_at(x, ":, 0")), got, sizeof got),
                     STRIDE_ERROR_INDEX, cases[c].text);
        expect_error(s, stride_read(stride_sparse_matmul(m, x), got, sizeof got),
                     STRIDE_ERROR_INDEX, cases[c].text);
        expect_error(s, stride_check(stride_tocoo(m).data), STRIDE_ERROR_INDEX, cases[c].text);
    }
    expect_error(s,
                 stride_check(stride_toarray(
                     stride_coo_matrix(REALS(s, 1), INDICES(s, 2), INDICES(s, 0), 2, 3))),
                 STRIDE_ERROR_INDEX, "entry 0 is in row 2, outside shape (2, 3)");
    close_checked(s);
}

/* A search of such starts can land far apart for neighbouring parts of the work. */
COMPILED(row_starts_that_fall_once_are_found_wherever_they_do)
{
    enum { MANY = 20000 };
    static int32_t starts[MANY + 1];
    static double y[MANY];
    stride_session *s = open_on(target);
    stride_array values = stride_upload(s, data, STRIDE_F64, STRIDE_SHAPE(MANY));
    stride_array columns = stride_upload(s, col, STRIDE_I32, STRIDE_SHAPE(MANY));
    for (int fall = 1000; fall < MANY; fall += 997) {
        char text[40];
        for (int r = 1; r <= MANY; r++)
            starts[r] = r < fall ? 12000 : 0;
        stride_sparse m = stride_csr_matrix(
            values, columns, stride_upload(s, starts, STRIDE_I32, STRIDE_SHAPE(MANY + 1)), MANY,
            MANY);
        (void)snprintf(text, sizeof text, "indptr[%d] is 0", fall);
        expect_error(s, stride_read(stride_sparse_matmul(m, values), y, sizeof y),
                     STRIDE_ERROR_INDEX, text);
    }
    close_checked(s);
}

COMPILED(other_types_multiply_as_numpy_promotes_them)
{
    stride_session *s = open_on(target);
    stride_array indices = VECTOR(s, STRIDE_I64, int64_t, 1, 0, 1),
                 starts = VECTOR(s, STRIDE_U64, uint64_t, 0, 0, 3);
    stride_array small = VECTOR(s, STRIDE_I8, int8_t, 100, 2, 100),
                 truth = VECTOR(s, STRIDE_BOOL, bool, 1, 1, 1);
    stride_sparse m = stride_csr_matrix(small, indices, starts, 2, 2);
    expect_values(stride_sparse_matmul(m, stride_at(small, "1:")), 0, (int8_t)20004);
    expect_values(
        stride_imag(stride_sparse_matmul(m, VECTOR(s, STRIDE_C64, float complex, I, 2 * I))), 0,
        402);
    expect_values(stride_toarray(stride_csr_matrix(truth, indices, starts, 2, 2)), 0, 0, 1, 1);
    close_checked(s);
}

Test(sparse, empty_and_huge_shapes_work_and_bad_ones_are_refused)
{
    stride_session *s = open_default();
    stride_array none = stride_at(INDICES(s, 0), ":0"), one = REALS(s, 5), zero = INDICES(s, 0);
    stride_sparse empty = stride_tocsr(stride_coo_matrix(stride_at(one, ":0"), none, none, 2, 0));
    expect_values(empty.indptr, 0, 0, 0);
    expect_values(stride_sparse_matmul(empty, stride_at(one, ":0")), 0, 0);
    expect_values(stride_sparse_transpose(empty).indptr, 0);
    stride_sparse wide = stride_tocsr(
        stride_coo_matrix(one, zero, VECTOR(s, STRIDE_I64, int64_t, 1L << 40), 1, 1L << 41));
    expect_values(wide.indices, 0x1p40);
    stride_sparse_free(wide);

    expect_error(s, stride_check(stride_csr_matrix(one, zero, zero, 1, 1).indptr),
                 STRIDE_ERROR_VALUE, "csr_matrix: indptr must have 2 elements, not 1");
    expect_error(s, stride_check(stride_toarray(stride_coo_matrix(one, one, zero, 1, 1))),
                 STRIDE_ERROR_TYPE, "coo_matrix: row must hold integers, not float64");
    expect_error(s, stride_check(stride_coo_matrix(one, zero, zero, -1, 1).data),
                 STRIDE_ERROR_RANGE, "shape (-1, 1)");
    expect_error(s, stride_check(stride_sparse_matmul(empty, one)), STRIDE_ERROR_VALUE,
                 "shape (2, 0) cannot multiply shape (1,)");
    expect_error(s, stride_check(stride_sparse_from_dense(one, STRIDE_CSR).indices),
                 STRIDE_ERROR_VALUE, "needs a matrix, not shape (1,)");
    expect_error(s, stride_check(stride_sparse_from_dense(stride_expand_dims(one, 0), 7).data),
                 STRIDE_ERROR_VALUE, "unknown sparse format 7");
    expect_error(s, stride_check(stride_toarray(wide)), STRIDE_ERROR_HANDLE, "stale");
    close_checked(s);
}
