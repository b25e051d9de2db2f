/* tests/indexing.c: gathering, scattering and selecting. tests/python compares many more keys with
 * NumPy. */
#include <stdio.h>

#include "tests/support/handles.h"

#define COMPILED(name) ON_TARGETS(indexing, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)
#define PLANNED(name) ON_TARGETS(indexing, name, INTERPRETER, CUDA)
#define INDICES(s, ...)                                    \
    stride_upload(s, (int64_t[]){__VA_ARGS__}, STRIDE_I64, \
                  STRIDE_SHAPE(LENGTH(((int64_t[]){__VA_ARGS__}))))

enum { MANY = 150001 };

/* From -bound to below it. */
static stride_array scattered(stride_session *s, int64_t *list, int64_t count, int64_t bound)
{
    for (int64_t i = 0; i < count; i++)
        list[i] = lrand48() % (2 * bound) - bound;
    return stride_upload(s, list, STRIDE_I64, STRIDE_SHAPE(count));
}

COMPILED(a_gather_is_one_launch_with_its_neighbours_and_its_check)
{
    static int64_t list[MANY];
    static int32_t got[MANY];
    stride_session *s = open_on(target);
    stride_array x = stride_at(counting(s, STRIDE_SHAPE(3000)), "::-3");
    stride_array indices = scattered(s, list, MANY, 999);
    for (int bad = 0; bad < 2; bad++) {
        uint64_t launches = counters(s).launches;
        stride_scope scope = stride_begin(s);
        stride_array y = stride_multiply(stride_take(x, stride_add(indices, 1 + bad), 0), 2);
        stride_status status = stride_read(stride_end_with(scope, y), got, sizeof got);
        cr_expect_eq(counters(s).launches, launches + 1);
        if (bad)
            expect_error(s, status, STRIDE_ERROR_INDEX,
                         "1000 is out of bounds for axis 0 with size 1000");
        for (int i = 0; !bad && i < MANY; i++)
            if (status || got[i] != 2 * (2999 - 3 * ((list[i] + 1001) % 1000)))
                cr_assert_fail("element %d is %d", i, got[i]);
    }
    close_checked(s);
}

COMPILED(rows_are_gathered_into_a_sum)
{
    enum { ROWS = 301, WIDTH = 77 };
    int64_t list[ROWS], got[ROWS];
    stride_session *s = open_on(target);
    stride_array x = counting(s, STRIDE_SHAPE(50, WIDTH)), rows = scattered(s, list, ROWS, 50);
    stride_scope scope = stride_begin(s);
    stride_array sums = stride_sum(stride_get(x, "@, 1:", &rows), STRIDE_AXES(1), false);
    assert_ok(s, stride_read(stride_end_with(scope, sums), got, sizeof got));
    for (int i = 0; i < ROWS; i++)
        cr_assert_eq(got[i], (WIDTH - 1) * ((list[i] + 50) % 50 * 2 + 1) * WIDTH / 2);
    cr_expect_eq(counters(s).stored_temporaries, 0);
    close_checked(s);
}

PLANNED(a_bad_index_fails_what_depends_on_it_whether_fused_or_not)
{
    /* The last round takes a kept plan. */
    for (int round = 0; round < 4; round++) {
        stride_session *s = open_with(target, !round);
        stride_array x = counting(s, STRIDE_SHAPE(4, 3)), good = INDICES(s, 2, -3);
        stride_array low = INDICES(s, 0, -4 - round), high = INDICES(s, 1, 4);
        stride_scope scope = stride_begin(s);
        stride_array results[] = {stride_take(x, good, 1), stride_take(x, low, 1),
                                  stride_negative(stride_at(stride_take(x, high, 0), "0")),
                                  stride_take(x, stride_take(good, high, 0), 1)};
        stride_array kept = stride_end_with(scope, stride_concat(results, 1, 0));
        expect_values(kept, 2, 0, 5, 3, 8, 6, 11, 9);
        char text[80];
        (void)snprintf(text, sizeof text, "index: %d is out of bounds for axis 1 with size 3",
                       -4 - round);
        expect_error(s, stride_sync(s), STRIDE_ERROR_INDEX, text);

        stride_array fine = stride_take(x, good, 1), failed = stride_add(stride_take(x, low, 1), 1);
        scope = stride_begin(s);
        stride_array part =
            stride_end_with(scope, stride_negative(stride_at(stride_take(x, high, 0), "0")));
        expect_read_fails(s, failed, STRIDE_ERROR_INDEX, text);
        expect_read_fails(s, part, STRIDE_ERROR_INDEX, "4 is out of bounds for axis 0 with size 4");
        expect_values(fine, 2, 0, 5, 3, 8, 6, 11, 9);
        close_checked(s);
    }
}

PLANNED(a_failed_scatter_marks_its_target)
{
    stride_session *s = open_on(target);
    stride_array x = counting(s, STRIDE_SHAPE(5)), y = counting(s, STRIDE_SHAPE(5));
    assert_ok(s, stride_set(x, "@", STRIDE_ARRAYS(INDICES(s, 1, INT64_MIN)), 7, STRIDE_ADD));
    expect_read_fails(s, stride_at(x, "0"), STRIDE_ERROR_INDEX, "-9223372036854775808 is out of");
    expect_error(s, stride_set(y, "@", STRIDE_ARRAYS(INDICES(s, 1, 2)), y, STRIDE_SET),
                 STRIDE_ERROR_VALUE, "does not broadcast");
    expect_read_fails(s, y, STRIDE_ERROR_VALUE, "does not broadcast");
    stride_close(s);
}

PLANNED(a_gather_reads_its_values_as_they_were)
{
    stride_session *s = open_on(target);
    stride_array x = counting(s, STRIDE_SHAPE(4)), order = INDICES(s, 3, 0, 1, 2);
    stride_scope scope = stride_begin(s);
    stride_array before = stride_take(x, order, 0);
    stride_assign(x, stride_take(x, order, 0));
    stride_assign(x, stride_add(stride_multiply(stride_take(x, order, 0), 10), before));
    stride_end(scope);
    expect_values(x, 23, 30, 1, 12);
    stride_set(order, "@", &order, order, STRIDE_SET);
    expect_values(order, 0, 1, 2, 3);
    close_checked(s);
}

/* Sums of these depend on their order. */
static void expect_scatter(stride_session *s, int64_t length, int64_t width, stride_update how,
                           bool by_columns)
{
    static int64_t list[MANY];
    static float values[MANY], want[MANY], got[MANY];
    int64_t count = MANY / width;
    memset(want, 0, sizeof want);
    stride_array indices = scattered(s, list, count, length);
    for (int64_t i = 0; i < count * width; i++) {
        float *place = &want[(list[i / width] + length) % length * width + i % width];
        values[i] = (float)drand48();
        *place = how == STRIDE_SET ? values[i] : *place + values[i];
    }
    memset(got, 0, sizeof got);
    stride_array x =
        by_columns
            ? stride_matrix_transpose(stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(width, length)))
            : stride_upload(s, got, STRIDE_F32, STRIDE_SHAPE(length, width));
    stride_set(x, "@", &indices, stride_upload(s, values, STRIDE_F32, STRIDE_SHAPE(count, width)),
               how);
    assert_ok(s, stride_read(x, got, sizeof got));
    cr_expect_arr_eq(got, want, sizeof got);
}

ON_TARGETS(indexing, repeated_indices_take_their_values_in_order, INTERPRETER,
           INTERPRETER_GPU_SHAPE, CUDA)
{
    stride_session *s = open_on(target);
    for (stride_update how = STRIDE_SET; how <= STRIDE_ADD; how++) {
        expect_scatter(s, 3, 1, how, false);
        expect_scatter(s, 100003, 1, how, false);
        expect_scatter(s, 40, 131, how, false);
        expect_scatter(s, 40, 131, how, true);
    }
    stride_array many =
        stride_remainder(stride_square(stride_arange(s, STRIDE_I64, 0, 5 * 30011, 1)), 5);
    expect_values(stride_bincount(many, (stride_array){}, 0), 30011, 60022, 0, 0, 60022);
    stride_array counts = stride_bincount(INDICES(s, 3, 1, 3, 3), (stride_array){}, 5);
    expect_values(counts, 0, 1, 0, 3, 0);
    close_checked(s);
}

ON_TARGETS(indexing, a_mask_selects_in_order_however_dense_it_is, INTERPRETER,
           INTERPRETER_GPU_SHAPE, CUDA)
{
    static const double shares[] = {0, 0.001, 0.5, 1};
    static uint8_t mask[MANY];
    static int32_t values[MANY];
    static int64_t positions[MANY];
    stride_session *s = open_on(target);
    stride_array x = counting(s, STRIDE_SHAPE(MANY));
    for (int round = 0; round < 2 * LENGTH(shares); round++) {
        int first = round % 2 * 3, found = 0;
        for (int i = 0; i < MANY; i++)
            mask[i] = drand48() < shares[round / 2] ? (uint8_t)(1 << i % 8) : 0;
        stride_array chosen =
            stride_at(stride_upload(s, mask, STRIDE_BOOL, STRIDE_SHAPE(MANY)), "%d:", first);
        stride_array selected = stride_get(stride_at(x, "%d:", first), "@", &chosen);
        assert_ok(s, stride_read(selected, values, sizeof values));
        assert_ok(s, stride_read(stride_flatnonzero(chosen), positions, sizeof positions));
        for (int i = first; i < MANY; found += mask[i++] != 0)
            if (mask[i] && (values[found] != i || positions[found] != i - first))
                cr_assert_fail("element %d of round %d", i, round);
        expect_shape(selected, found);
    }
    close_checked(s);
}

PLANNED(arrays_are_arranged_and_counted)
{
    stride_session *s = open_on(target);
    stride_array x = counting(s, STRIDE_SHAPE(2, 3)), some = INDICES(s, 5, 2, 5, 9), grids[2];
    expect_values(stride_get(x, "@, @", STRIDE_ARRAYS(INDICES(s, 1, 0), INDICES(s, -1, 1))), 5, 1);
    expect_values(stride_repeat(stride_at(x, "1"), INDICES(s, 2, 0, 1), 0), 3, 3, 5);
    expect_values(stride_tile(stride_at(x, ":, 1"), STRIDE_LIST(2)), 1, 4, 1, 4);
    expect_values(
        stride_pad(stride_at(x, "0"), STRIDE_LIST(2), STRIDE_LIST(3), STRIDE_PAD_REFLECT, 0), 2, 1,
        0, 1, 2, 1, 0, 1);
    expect_values(stride_stack(STRIDE_ARRAYS(stride_at(x, "1"), stride_at(x, "0")), 2, -1), 3, 0, 4,
                  1, 5, 2);
    expect_values(stride_triu(x, 1), 0, 1, 2, 0, 0, 5);
    expect_values(stride_diff(some, 0, 2), 6, 1);
    expect_values(stride_histogram(some, INDICES(s, 3, 6, 9), (stride_array){}), 2, 1);
    assert_ok(s, stride_meshgrid(STRIDE_ARRAYS(stride_at(x, "0"), stride_at(x, ":, 0")), 2, false,
                                 grids));
    expect_values(grids[1], 0, 0, 0, 3, 3, 3);
    assert_ok(s, stride_nonzero(stride_greater(x, 3), grids));
    expect_values(grids[1], 1, 2);
    stride_unique unique = stride_unique_all(some);
    expect_values(unique.values, 2, 5, 9);
    expect_values(unique.indices, 1, 0, 3);
    expect_values(unique.inverse_indices, 1, 0, 1, 2);
    expect_values(unique.counts, 1, 2, 1);
    close_checked(s);
}

Test(indexing, results_lie_as_their_operands_do)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = counting(s, STRIDE_SHAPE(2, 3)), turned = stride_matrix_transpose(x);
    stride_array taken = stride_take(turned, INDICES(s, 1, 1, 0), 1);
    stride_array joined = stride_concat(STRIDE_ARRAYS(turned, turned), 2, 1);
    stride_array padded = stride_pad(turned, STRIDE_LIST(1, 0), STRIDE_LIST(0), STRIDE_PAD_EDGE, 0);
    expect_values(taken, 3, 3, 0, 4, 4, 1, 5, 5, 2);
    expect_strides(taken, 1, 3);
    expect_values(joined, 0, 3, 0, 3, 1, 4, 1, 4, 2, 5, 2, 5);
    expect_strides(joined, 1, 3);
    expect_values(padded, 0, 3, 0, 3, 1, 4, 2, 5);
    expect_strides(padded, 1, 4);
    expect_strides(stride_take(x, INDICES(s, 1, 1), 1), 2, 1);
    expect_strides(stride_stack(STRIDE_ARRAYS(x, x), 2, 0), 6, 3, 1);
    expect_strides(stride_stack(STRIDE_ARRAYS(x, x), 2, 1), 6, 3, 1);
    expect_strides(stride_stack(STRIDE_ARRAYS(x, x), 2, 2), 6, 2, 1);
    close_checked(s);
}

Test(indexing, a_mistake_is_refused_by_name_and_passes_along)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = counting(s, STRIDE_SHAPE(2, 3)), two = INDICES(s, 0, 1), none = {}, out[2];
    stride_array failed = stride_at(x, "7"), three = stride_at(x, "0");
    expect_refused(s, stride_at(x, "@"), STRIDE_ERROR_VALUE, "a view cannot have an array");
    expect_refused(s, stride_get(x, "@", NULL), STRIDE_ERROR_HANDLE, "");
    expect_refused(s, stride_get(x, "0, 0, @", &two), STRIDE_ERROR_INDEX, "3 indices for");
    expect_refused(s, stride_get(x, "@, @", STRIDE_ARRAYS(two, three)), STRIDE_ERROR_INDEX,
                   "do not broadcast");
    expect_refused(s, stride_get(x, "@", STRIDE_ARRAYS(stride_less(three, 1))), STRIDE_ERROR_INDEX,
                   "a mask of shape (3");
    expect_refused(s, stride_take(x, stride_sqrt(two), 0), STRIDE_ERROR_INDEX, "must be integers");
    expect_refused(s, stride_take(stride_at(x, ":0"), two, 0), STRIDE_ERROR_INDEX, "with size 0");
    expect_refused(s, stride_repeat(x, stride_negative(two), 0), STRIDE_ERROR_VALUE,
                   "repeat -1 times");
    expect_refused(s, stride_repeat(x, INT64_MAX, 0), STRIDE_ERROR_RANGE, "cannot repeat");
    expect_refused(s, stride_bincount(stride_negative(two), none, 0), STRIDE_ERROR_VALUE,
                   "negative: -1");
    expect_refused(s, stride_histogram(x, stride_negative(two), none), STRIDE_ERROR_VALUE,
                   "must not fall");
    cr_expect(stride_nonzero(failed, out) &&
              stride_meshgrid(STRIDE_ARRAYS(two, failed), 2, true, out));
    const stride_array results[] = {
        out[0],
        stride_take(x, failed, 0),
        stride_take_along_axis(failed, x, 0),
        stride_get(x, "@", &failed),
        stride_flatnonzero(failed),
        stride_repeat(x, failed, 0),
        stride_unique_all(failed).counts,
        stride_bincount(two, failed, 0),
        stride_sort(failed, 0, false),
        stride_searchsorted(two, failed, false),
        stride_lexsort(STRIDE_ARRAYS(x, failed), 2, 0),
        stride_stack(STRIDE_ARRAYS(x, failed), 2, 0),
        stride_tril(failed, 0),
        stride_diff(failed, 0, 1),
        stride_pad(x, STRIDE_LIST(1), STRIDE_LIST(1), STRIDE_PAD_CONSTANT, failed)};
    for (int i = 0; i < LENGTH(results); i++)
        expect_read_fails(s, results[i], STRIDE_ERROR_INDEX, "index 7");
    stride_close(s);
}
