/* tests/huge.c: arrays that fill a GPU with groups, up to more than 2^32 elements. A CPU takes too
 * long over them for every run. */
#include "tests/support/fixture.h"

enum { PRIME = 251 };

/* Element k is k % PRIME. */
static stride_array numbered(stride_session *s, int64_t rows, int64_t columns)
{
    if (stride_devices(s, NULL)->memory_limit < 3 * (uint64_t)(rows * columns))
        cr_skip_test("the device is too small");
    stride_scope scope = stride_begin(s);
    stride_array k = stride_arange(s, STRIDE_I64, 0, rows * columns, 1);
    stride_array x = stride_astype(stride_remainder(k, PRIME), STRIDE_U8);
    x = stride_end_with(scope, stride_reshape(x, STRIDE_SHAPE(rows, columns)));
    assert_ok(s, stride_flush(s));
    return x;
}

/* Of the first count elements. */
static double total(int64_t count)
{
    int64_t whole = count / PRIME, rest = count % PRIME;
    int64_t sum = (whole * PRIME * (PRIME - 1) + rest * (rest - 1)) / 2;
    return (double)sum;
}

static void expect_views(stride_session *s, int64_t side)
{
    stride_scope scope = stride_begin(s);
    int64_t count = side * side, last = side - 1;
    stride_array x = numbered(s, side, side);
    expect_values(stride_sum(x, STRIDE_ALL_AXES, false), total(count));
    expect_values(stride_at(stride_sum(x, STRIDE_AXES(1), false), "-1"),
                  total(count) - total(count - side));

    stride_array y = stride_copy(stride_flip(x, STRIDE_ALL_AXES));
    expect_values(stride_at(y, "::%ld, 0", last), (count - 1) % PRIME, last % PRIME);
    stride_assign(y, stride_matrix_transpose(x));
    expect_values(stride_at(y, "-2, -1"), (count - 2) % PRIME);
    expect_values(stride_sum(y, STRIDE_ALL_AXES, false), total(count));
    expect_values(stride_at(stride_sum(y, STRIDE_AXES(0), false), "-1"),
                  total(count) - total(count - side));
    stride_free(y);

    y = stride_roll(x, STRIDE_LIST(1, -1), STRIDE_AXES(0, 1));
    expect_values(stride_at(y, "0, -2:"), (count - 1) % PRIME, (count - side) % PRIME);
    stride_assign(stride_at(y, "-1, -2"), 255);
    expect_values(stride_argmax(y, STRIDE_ALL_AXES, false), count - 2);
    stride_end(scope);
}

ON_TARGETS(huge, indices_hold_on_either_side_of_32_bits, CUDA)
{
    stride_session *s = open_on(target);
    expect_views(s, 46327); /* the most that 32-bit indices take, nearly */
    expect_views(s, 46349);
    expect_views(s, 65539);
    close_checked(s);
}

ON_TARGETS(huge, each_of_millions_of_rows_is_summed, CUDA)
{
    enum { ROWS = 3000017 };
    static const int64_t lengths[] = {2, 3, 9, 50, 301};
    stride_session *s = open_on(target);
    uint64_t *got = malloc(ROWS * sizeof *got);
    for (const int64_t *n = lengths; n < lengths + LENGTH(lengths); n++) {
        stride_scope scope = stride_begin(s);
        stride_array sums = stride_sum(numbered(s, ROWS, *n), STRIDE_AXES(1), false);
        assert_ok(s, stride_read(sums, got, ROWS * sizeof *got));
        for (int64_t i = 0; i < ROWS; i++)
            if ((double)got[i] != total((i + 1) * *n) - total(i * *n))
                cr_assert_fail("row %d of length %d", (int)i, (int)*n);
        stride_end(scope);
    }
    free(got);
    close_checked(s);
}
