/* tests/short_rows.c: large arrays with short rows or small strides, for which a CPU compiles
 * kernels of their own. The elements are small whole numbers, so every sum is exact. */
#include "tests/support/fixture.h"
#include "tests/support/number.h"

#define COMPILED(name) ON_TARGETS(short_rows, name, OPENCL, CUDA)

enum { ROWS = 50021, WIDEST = 9 };

static float data[ROWS * WIDEST], got[ROWS * WIDEST];

static stride_array upload(stride_session *s, stride_list shape)
{
    uint64_t seed = 1;
    for (int i = 0; i < LENGTH(data); i++)
        data[i] = (float)(random_below(&seed, 19) - 9);
    return stride_upload(s, data, STRIDE_F32, shape);
}

/* Element (i, j) of the expression is `want`. Its temporaries are freed first, so that it fuses. */
#define expect_elements(s, expression, rows, columns, want)                                       \
    do {                                                                                          \
        stride_scope scope = stride_begin(s);                                                     \
        assert_ok(s, stride_read(stride_end_with(scope, expression), got, sizeof got));           \
        for (int64_t i = 0; i < (rows); i++)                                                      \
            for (int64_t j = 0; j < (columns); j++)                                               \
                if (got[i * (columns) + j] != (want))                                             \
                    cr_assert_fail("line %d: (%d, %d) of %d columns is %g, not %g", __LINE__,     \
                                   (int)i, (int)j, (int)(columns), got[i * (columns) + j], want); \
    } while (0)

COMPILED(maps_broadcast_flip_and_roll_them)
{
    stride_session *s = open_on(target);
    for (int64_t n = 2; n <= WIDEST; n++) {
        stride_array x = upload(s, STRIDE_SHAPE(ROWS, n));
        expect_elements(s,
                        stride_multiply(stride_subtract(stride_at(x, "::-1"), stride_at(x, "7")),
                                        stride_at(x, ":, -1:")),
                        ROWS, n,
                        (data[(ROWS - 1 - i) * n + j] - data[7 * n + j]) * data[i * n + n - 1]);
    }
    stride_array x = upload(s, STRIDE_SHAPE(ROWS, 4));
    stride_array xyz = stride_at(x, ":, :3");
    expect_elements(s, stride_add(stride_roll(xyz, STRIDE_LIST(5), STRIDE_AXES(0)), xyz), ROWS, 3,
                    data[(i + ROWS - 5) % ROWS * 4 + j] + data[i * 4 + j]);
    expect_elements(s, stride_roll(xyz, STRIDE_LIST(1), STRIDE_AXES(1)), ROWS, 3,
                    data[i * 4 + (j + 2) % 3]);
    expect_elements(s, stride_round(stride_log(stride_exp(xyz))), ROWS, 3, data[i * 4 + j]);
    stride_assign(xyz, stride_negative(xyz));
    expect_elements(s, x, ROWS, 4, j < 3 ? -data[i * 4 + j] : data[i * 4 + j]);
    close_checked(s);
}

/* The cuts between groups, pieces and rolled parts fall within rows and within stacks of them. */
COMPILED(longer_rows_are_stacked)
{
    enum { N = 11, BLOCKS = 37, EACH = 1009, ALL = BLOCKS * EACH };
    stride_session *s = open_on(target);
    stride_array x = stride_at(upload(s, STRIDE_SHAPE(BLOCKS, EACH, N + 1)), "..., 1:");
    expect_elements(s,
                    stride_round(stride_log(stride_exp(stride_subtract(
                        stride_roll(x, STRIDE_LIST(5), STRIDE_AXES(1)), stride_at(x, "0, 0"))))),
                    ALL, N,
                    data[(i - i % EACH + (i + EACH - 5) % EACH) * (N + 1) + 1 + j] - data[1 + j]);
    expect_elements(s, stride_at(stride_cumulative_sum(x, 2, NULL), "..., 1"), ALL, 1,
                    data[i * (N + 1) + 1] + data[i * (N + 1) + 2]);
    close_checked(s);
}

/* Each length gets vectors of another width, and leaves some elements over. */
COMPILED(rows_of_narrow_elements_end_within_a_vector)
{
    stride_session *s = open_on(target);
    for (int64_t n = 23; n < 100; n = 2 * n + 4) {
        int64_t rows = LENGTH(data) / (n + 1);
        stride_array x =
            stride_at(stride_astype(upload(s, STRIDE_SHAPE(rows, n + 1)), STRIDE_I8), ":, 1:");
        assert_ok(s, stride_flush(s));
        stride_scope turn = stride_begin(s);
        stride_array sum =
            stride_end_with(turn, stride_add(x, stride_roll(x, STRIDE_LIST(1), STRIDE_AXES(1))));
        assert_ok(s, stride_flush(s));
        expect_elements(s, stride_astype(sum, STRIDE_F32), rows, n,
                        data[i * (n + 1) + 1 + j] + data[i * (n + 1) + 1 + (j + n - 1) % n]);
    }
    close_checked(s);
}

COMPILED(small_strides_leave_their_gaps_alone)
{
    stride_session *s = open_on(target);
    for (int64_t n = 2; n <= WIDEST; n += 3) {
        stride_array x = upload(s, STRIDE_SHAPE(ROWS, n));
        stride_assign(stride_at(x, ":, 0"), stride_multiply(stride_at(x, ":, -1"), 2));
        expect_elements(s, x, ROWS, n, j ? data[i * n + j] : 2 * data[i * n + n - 1]);
    }
    close_checked(s);
}

/* Of data as rows of n, less its first row: the sum of count squares, `apart` from one another. */
static float squares(int64_t n, int64_t first, int64_t count, int64_t apart)
{
    double total = 0;
    for (int64_t k = first; count--; k += apart)
        total += (data[k] - data[k % n]) * (data[k] - data[k % n]);
    return (float)total;
}

static stride_array sum_squares(stride_array x, stride_array centre, stride_list axes)
{
    return stride_sum(stride_square(stride_subtract(x, centre)), axes, false);
}

COMPILED(reductions_fuse_a_broadcast_row)
{
    stride_session *s = open_on(target);
    for (int64_t n = 3; n <= 7; n += 2) {
        stride_array x = upload(s, STRIDE_SHAPE(ROWS, n)), centre = stride_at(x, "0");
        expect_elements(s, sum_squares(x, centre, STRIDE_AXES(1)), ROWS, 1,
                        squares(n, i * n, n, 1));
        expect_elements(s, sum_squares(x, centre, STRIDE_AXES(0)), 1, n, squares(n, j, ROWS, n));
        expect_elements(s, sum_squares(x, centre, STRIDE_ALL_AXES), 1, 1,
                        squares(n, 0, ROWS * n, 1));
    }
    close_checked(s);
}

COMPILED(reductions_unroll_rows_of_up_to_16)
{
    enum { FEWER = ROWS / 2, N = 16 };
    stride_session *s = open_on(target);
    stride_array x = upload(s, STRIDE_SHAPE(FEWER, N));
    expect_elements(s, sum_squares(stride_at(x, ":, 3:"), stride_at(x, "0, 3:"), STRIDE_AXES(1)),
                    FEWER, 1, squares(N, i * N + 3, N - 3, 1));
    close_checked(s);
}

/* The last two axes merge into a row of 6, which the reduction then has to cut. */
COMPILED(a_row_may_span_kept_and_reduced_axes)
{
    stride_session *s = open_on(target);
    stride_array x = upload(s, STRIDE_SHAPE(ROWS, 3, 2)), centre = stride_at(x, "0");
    expect_elements(s, sum_squares(x, centre, STRIDE_AXES(2)), 3 * ROWS, 1,
                    squares(6, 2 * i, 2, 1));
    expect_elements(s, sum_squares(x, centre, STRIDE_AXES(0, 1)), 1, 2, squares(6, j, 3 * ROWS, 2));
    close_checked(s);
}
