/* tests/views.c: views of views, rolls and concatenation. Expected values are NumPy's. */
#include "tests/support/handles.h"

static stride_session *s;

static void begin(void)
{
    s = open_on(INTERPRETER);
}

static void end(void)
{
    stride_close(s);
}

TestSuite(views, .init = begin, .fini = end);

Test(views, slices_take_every_form_that_numpy_has)
{
    stride_array x = counting(s, STRIDE_SHAPE(6));
    expect_values(stride_at(x, ":"), 0, 1, 2, 3, 4, 5);
    expect_values(stride_at(x, "::"), 0, 1, 2, 3, 4, 5);
    expect_values(stride_at(x, "%s", ""), 0, 1, 2, 3, 4, 5);
    expect_values(stride_at(x, "4:"), 4, 5);
    expect_values(stride_at(x, ":-4"), 0, 1);
    expect_values(stride_at(x, "+1:5:2"), 1, 3);
    expect_values(stride_at(x, "::-2"), 5, 3, 1);
    expect_values(stride_at(x, "-2::-3"), 4, 1);
    expect_values(stride_at(x, "None:2:None"), 0, 1);
    expect_values(stride_at(x, " 1 :\t3 : , "), 1, 2);
    expect_values(stride_at(x, "%d:%ld", 2, 4L), 2, 3);
    expect_values(stride_at(x, "-100:2"), 0, 1);
    expect_values(stride_at(x, "100:-100:-4"), 5, 1);
    expect_values(stride_at(x, "4:99999999999999999999"), 4, 5);
    expect_values(stride_at(x, "::-99999999999999999999"), 5);
    expect_values(stride_at(x, "-1"), 5);
    expect_shape(stride_at(x, "-1"));
    expect_shape(stride_at(x, "4:2"), 0);
    expect_shape(stride_at(x, "2:4:-1"), 0);
    expect_shape(stride_at(x, "-100::-1"), 0);
}

Test(views, integers_drop_axes_and_none_adds_them)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3, 4));
    expect_values(stride_at(x, "1, -1"), 20, 21, 22, 23);
    expect_values(stride_at(x, "..., 1"), 1, 5, 9, 13, 17, 21);
    expect_values(stride_at(x, "1, ..., 2, 3"), 23);
    expect_values(stride_at(stride_at(x, "::-1, 1:, ::-2"), "0, ::-1"), 23, 21, 19, 17);
    expect_shape(stride_at(x, "None, :, newaxis, 0, ..., None"), 1, 2, 1, 4, 1);
}

Test(views, every_short_slice_picks_what_a_plain_loop_does)
{
    enum { N = 4 };
    stride_array x = counting(s, STRIDE_SHAPE(N));
    for (int start = -6; start <= 6; start++)
        for (int stop = -6; stop <= 6; stop++)
            for (int step = -3; step <= 3; step += 1 + (step == -1)) {
                int32_t want[N] = {0}, got[N] = {0};
                int first = start < 0 ? start + N : start, last = stop < 0 ? stop + N : stop,
                    count = 0;
                if (step > 0 ? first < 0 : first >= N)
                    first = step > 0 ? 0 : N - 1;
                for (int i = first; i >= 0 && i < N && (step > 0 ? i < last : i > last); i += step)
                    want[count++] = i;
                stride_array part = stride_at(x, "%d:%d:%d", start, stop, step);
                cr_assert(!stride_read(part, got, sizeof got) && layout_of(part).count == count &&
                              !memcmp(got, want, sizeof got),
                          "%d:%d:%d", start, stop, step);
            }
}

Test(views, a_malformed_index_is_quoted_with_the_place_of_its_fault)
{
    static const char *const cases[][2] = {
        {"1:2:3:4", "at: \"1:2:3:4\" makes no sense from character 6"},
        {",", "character 1"},
        {"1,,2", "character 3"},
        {"1 2", "character 3"},
        {"1.5", "character 2"},
        {"-", "character 1"},
        {"..", "character 1"},
        {"...:", "character 4"},
        {"[0, 1]", "character 1"},
        {":n", "character 2"},
        {"::0", "step cannot be 0"},
    };
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    for (int i = 0; i < LENGTH(cases); i++)
        expect_refused(s, stride_at(x, "%s", cases[i][0]), STRIDE_ERROR_VALUE, cases[i][1]);
    expect_refused(s, stride_at(x, "%3000d", 1), STRIDE_ERROR_RANGE, "2399 characters");
}

Test(views, an_index_outside_the_array_is_named)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    expect_refused(s, stride_at(x, ":, 3"), STRIDE_ERROR_INDEX,
                   "index 3 is out of range for axis 1, of length 3");
    expect_refused(s, stride_at(x, "-3"), STRIDE_ERROR_INDEX, "index -3");
    expect_refused(s, stride_at(x, "0, 0, 0"), STRIDE_ERROR_INDEX,
                   "3 indices for an array of shape (2, 3)");
    expect_refused(s, stride_at(x, "..., ..."), STRIDE_ERROR_INDEX, "one ellipsis");
}

Test(views, structs_index_as_text_does)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3, 4));
    const stride_slice slices[] = {{STRIDE_INTEGER, -1},
                                   {STRIDE_NEW_AXIS},
                                   {STRIDE_ELLIPSIS},
                                   {STRIDE_SLICE, STRIDE_OPEN, 0, -2}};
    expect_shape(stride_index(x, slices, 4), 1, 3, 2);
    expect_values(stride_index(x, slices, 4), 15, 13, 19, 17, 23, 21);
    expect_shape(stride_index(x, NULL, 0), 2, 3, 4);
    expect_refused(s, stride_index(x, slices, -1), STRIDE_ERROR_INDEX, "index: -1 indices");
    expect_refused(s, stride_index(x, &(stride_slice){9}, 1), STRIDE_ERROR_VALUE,
                   "kind of index 9");
}

Test(views, axes_can_be_permuted_and_flipped)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 1, 3));
    expect_shape(stride_permute_dims(x, STRIDE_AXES(-1, 0, 1)), 3, 2, 1);
    expect_values(stride_permute_dims(x, STRIDE_AXES(-1, 0, 1)), 0, 3, 1, 4, 2, 5);
    expect_shape(stride_matrix_transpose(x), 2, 3, 1);
    expect_values(stride_flip(x, STRIDE_AXES(-1)), 2, 1, 0, 5, 4, 3);
    expect_values(stride_flip(x, STRIDE_ALL_AXES), 5, 4, 3, 2, 1, 0);
    expect_values(stride_flip(x, STRIDE_AXES()), 0, 1, 2, 3, 4, 5);
    expect_refused(s, stride_permute_dims(x, STRIDE_AXES(0, 1)), STRIDE_ERROR_VALUE,
                   "permute_dims: 2 axes given for an array of shape (2, 1, 3)");
    expect_refused(s, stride_permute_dims(x, STRIDE_AXES(0, 2, -1)), STRIDE_ERROR_VALUE,
                   "axis 2 is named twice");
    expect_refused(s, stride_matrix_transpose(stride_at(x, "0, 0")), STRIDE_ERROR_VALUE,
                   "shape (3,) has fewer than two axes");
    expect_refused(s, stride_flip(x, STRIDE_AXES(3)), STRIDE_ERROR_INDEX, "flip: axis 3");
}

Test(views, axes_of_length_one_come_and_go_and_broadcast)
{
    stride_array x = counting(s, STRIDE_SHAPE(1, 2, 1));
    expect_shape(stride_expand_dims(x, 2), 1, 2, 1, 1);
    expect_shape(stride_expand_dims(x, -4), 1, 1, 2, 1);
    expect_shape(stride_squeeze(x, STRIDE_AXES(-1)), 1, 2);
    expect_shape(stride_squeeze(x, STRIDE_ALL_AXES), 2);
    expect_values(stride_broadcast_to(x, STRIDE_SHAPE(2, 1, 2, 2)), 0, 0, 1, 1, 0, 0, 1, 1);
    expect_shape(stride_broadcast_to(x, STRIDE_SHAPE(0, 2, 5)), 0, 2, 5);
    expect_refused(s, stride_expand_dims(x, 4), STRIDE_ERROR_INDEX, "expand_dims: axis 4");
    expect_refused(s, stride_squeeze(x, STRIDE_AXES(1)), STRIDE_ERROR_VALUE,
                   "axis 1 of shape (1, 2, 1) is not of length 1");
    expect_refused(s, stride_broadcast_to(x, STRIDE_SHAPE(1, 3, 1)), STRIDE_ERROR_VALUE,
                   "shape (1, 2, 1) does not broadcast to (1, 3, 1)");
    expect_refused(s, stride_broadcast_to(x, STRIDE_SHAPE(2, 1)), STRIDE_ERROR_VALUE, "to (2, 1)");
    expect_refused(s, stride_broadcast_to(x, STRIDE_SHAPE(1L << 40, 2, 1L << 40)),
                   STRIDE_ERROR_RANGE, "2^48");
}

Test(views, a_view_can_have_over_2_to_the_32_elements)
{
    stride_array wide =
        stride_broadcast_to(counting(s, STRIDE_SHAPE(3)), STRIDE_SHAPE(1L << 40, 3));
    cr_expect_eq(layout_of(wide).count, 3L << 40);
    expect_values(stride_at(wide, "%ld::%ld, ::-2", 1L << 33, 1L << 39), 2, 0, 2, 0);
}

Test(views, windows_slide_along_an_axis)
{
    stride_array x = stride_at(counting(s, STRIDE_SHAPE(2, 4)), ":, ::-1");
    expect_values(stride_sliding_windows(x, -1, 3), 3, 2, 1, 2, 1, 0, 7, 6, 5, 6, 5, 4);
    expect_shape(stride_sliding_windows(x, 0, 2), 1, 4, 2);
    expect_shape(stride_sliding_windows(x, 1, 0), 2, 5, 0);
    expect_refused(s, stride_sliding_windows(x, 1, 5), STRIDE_ERROR_VALUE,
                   "a window of 5 does not fit axis 1 of shape (2, 4)");
    expect_refused(s, stride_sliding_windows(x, 1, -1), STRIDE_ERROR_VALUE, "window of -1");
    expect_refused(s, stride_sliding_windows(x, 2, 1), STRIDE_ERROR_INDEX, "axis 2");
}

Test(views, raw_strides_may_reach_anywhere_in_the_base_and_no_further)
{
    stride_array x = stride_at(counting(s, STRIDE_SHAPE(10)), "4:6");
    expect_values(stride_as_strided(x, -1, STRIDE_SHAPE(2, 2), STRIDE_LIST(6, -3)), 3, 0, 9, 6);
    expect_refused(s, stride_as_strided(x, 0, STRIDE_SHAPE(3), STRIDE_LIST(3)), STRIDE_ERROR_INDEX,
                   "reaches element 10 of a base of 10");
    expect_refused(s, stride_as_strided(x, -5, STRIDE_SHAPE(), STRIDE_LIST()), STRIDE_ERROR_INDEX,
                   "element -1");
    expect_refused(s, stride_as_strided(x, 0, STRIDE_SHAPE(5), STRIDE_LIST(1L << 62)),
                   STRIDE_ERROR_RANGE, "4611686018427387904");
    expect_refused(s, stride_as_strided(x, INT64_MAX, STRIDE_SHAPE(), STRIDE_LIST()),
                   STRIDE_ERROR_RANGE, "overflows");
    expect_refused(s, stride_as_strided(x, 0, STRIDE_SHAPE(1, 1), STRIDE_LIST(1)),
                   STRIDE_ERROR_VALUE, "1 strides for shape (1, 1)");
}

Test(views, reshape_shares_memory_where_strides_can_say_it)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 4));
    stride_array view = stride_reshape(stride_at(x, "::-1, ::-2"), STRIDE_SHAPE(-1, 1));
    expect_values(view, 7, 5, 3, 1);
    cr_expect_eq(counters(s).operations, 0);
    stride_assign(stride_at(view, "1"), -5);
    expect_values(x, 0, 1, 2, 3, 4, -5, 6, 7);
}

Test(views, reshape_otherwise_copies_in_c_order)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    stride_array copy = stride_reshape(stride_matrix_transpose(x), STRIDE_SHAPE(2, -1));
    expect_values(copy, 0, 3, 1, 4, 2, 5);
    expect_strides(copy, 3, 1);
    cr_expect_eq(counters(s).jobs, 1);
    stride_assign(copy, 9);
    expect_values(x, 0, 1, 2, 3, 4, 5);
}

Test(views, reshape_names_a_shape_that_does_not_fit)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    expect_refused(s, stride_reshape(x, STRIDE_SHAPE(4, -1)), STRIDE_ERROR_VALUE,
                   "reshape: shape (2, 3) cannot become (4, -1)");
    expect_refused(s, stride_reshape(x, STRIDE_SHAPE(-1, -1)), STRIDE_ERROR_VALUE, "negative");
    expect_refused(s, stride_reshape(stride_at(x, ":0"), STRIDE_SHAPE(0, -1)), STRIDE_ERROR_VALUE,
                   "cannot become (0, -1)");
}

Test(views, rank_0_is_an_array_like_any_other)
{
    stride_array x = stride_at(counting(s, STRIDE_SHAPE(9)), "7");
    expect_values(stride_at(x, "..."), 7);
    expect_values(stride_flip(x, STRIDE_ALL_AXES), 7);
    expect_values(stride_permute_dims(x, STRIDE_AXES()), 7);
    expect_values(stride_roll(x, STRIDE_LIST(1), STRIDE_ALL_AXES), 7);
    expect_values(stride_broadcast_to(x, STRIDE_SHAPE(2)), 7, 7);
    expect_shape(stride_reshape(stride_reshape(x, STRIDE_SHAPE(1, -1)), STRIDE_SHAPE()));
    expect_refused(s, stride_at(x, ":"), STRIDE_ERROR_INDEX, "shape ()");
}

Test(views, an_array_has_up_to_16_axes)
{
    static int32_t got[1 << 16];
    stride_list twos = {16}, reversed = {16};
    for (int k = 0; k < 16; k++) {
        twos.values[k] = 2;
        reversed.values[k] = 15 - k;
    }
    stride_array x = stride_permute_dims(counting(s, twos), reversed);
    const stride_array both[] = {x, stride_reshape(x, STRIDE_SHAPE(-1))};
    for (int which = 0; which < LENGTH(both); which++) {
        assert_ok(s, stride_read(both[which], got, sizeof got));
        int wrong = 0;
        for (int i = 0; i < LENGTH(got); i++)
            for (int bit = 0; bit < 16; bit++)
                wrong += (i >> bit & 1) != (got[i] >> (15 - bit) & 1);
        cr_expect_eq(wrong, 0);
    }
    expect_refused(s, stride_at(x, "None"), STRIDE_ERROR_RANGE, "more than 16 axes");
    expect_refused(s, stride_expand_dims(x, -1), STRIDE_ERROR_RANGE, "more than 16 axes");
    expect_refused(s, stride_sliding_windows(x, 0, 1), STRIDE_ERROR_RANGE, "more than 16 axes");
    twos.count = 17;
    expect_refused(s, stride_reshape(x, twos), STRIDE_ERROR_RANGE, "17 axes");
    expect_refused(s, stride_flip(x, twos), STRIDE_ERROR_VALUE, "17 axes");
    expect_refused(s, stride_roll(x, twos, twos), STRIDE_ERROR_VALUE, "17 axes");
}

Test(views, empty_arrays_keep_their_shapes_and_launch_nothing)
{
    stride_array x = counting(s, STRIDE_SHAPE(3, 0, 2));
    const stride_array all[] = {stride_flip(x, STRIDE_ALL_AXES),
                                stride_at(x, "::-1, 5:, :"),
                                stride_roll(x, STRIDE_LIST(1), STRIDE_AXES(0, 1)),
                                stride_roll(x, STRIDE_LIST(1), STRIDE_ALL_AXES),
                                stride_reshape(x, STRIDE_SHAPE(3, -1, 2)),
                                stride_concat((stride_array[]){x, x}, 2, 1),
                                stride_copy(x)};
    for (int i = 0; i < LENGTH(all); i++) {
        expect_shape(all[i], 3, 0, 2);
        assert_ok(s, stride_read(all[i], NULL, 0));
        assert_ok(s, stride_write(all[i], NULL, 0));
    }
    cr_expect_eq(counters(s).jobs, 0);
    expect_refused(s, stride_at(x, ":, 0"), STRIDE_ERROR_INDEX, "of length 0");
}

EVERY_DEVICE(views, rolling_a_row_moves_it_along_its_length_only)
{
    stride_session *device = open_on(target);
    stride_array row = counting(device, STRIDE_SHAPE(1, 10));
    expect_values(stride_roll(row, STRIDE_LIST(0, 1), STRIDE_AXES(0, 1)), 9, 0, 1, 2, 3, 4, 5, 6, 7,
                  8);
    expect_values(stride_roll(row, STRIDE_LIST(1, 0), STRIDE_AXES(0, 1)), 0, 1, 2, 3, 4, 5, 6, 7, 8,
                  9);
    close_checked(device);
}

Test(views, rolls_wrap_by_any_shift_on_any_view)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    expect_values(stride_roll(x, STRIDE_LIST(-7), STRIDE_AXES(-1)), 1, 2, 0, 4, 5, 3);
    expect_values(stride_roll(x, STRIDE_LIST(INT64_MIN), STRIDE_AXES(1)), 2, 0, 1, 5, 3, 4);
    expect_values(stride_roll(x, STRIDE_LIST(1), STRIDE_AXES(0, 1)), 5, 3, 4, 2, 0, 1);
    expect_values(stride_roll(x, STRIDE_LIST(1, 1), STRIDE_AXES(1, 1)), 1, 2, 0, 4, 5, 3);
    expect_values(stride_roll(stride_at(x, ":, ::-1"), STRIDE_LIST(1), STRIDE_AXES(1)), 0, 2, 1, 3,
                  5, 4);
    expect_values(stride_roll(stride_matrix_transpose(x), STRIDE_LIST(1), STRIDE_ALL_AXES), 5, 0, 3,
                  1, 4, 2);
    stride_assign(x, stride_roll(x, STRIDE_LIST(2), STRIDE_ALL_AXES));
    expect_values(x, 4, 5, 0, 1, 2, 3);
    expect_refused(s, stride_roll(x, STRIDE_LIST(1, 2, 3), STRIDE_AXES(0, 1)), STRIDE_ERROR_VALUE,
                   "roll: 3 shifts for 2 axes");
    expect_refused(s, stride_roll(x, STRIDE_LIST(1), STRIDE_AXES(2)), STRIDE_ERROR_INDEX, "axis 2");
}

Test(views, concat_joins_any_views_and_promotes)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 2)), half = stride_divide(x, 2);
    const stride_array parts[] = {stride_matrix_transpose(x), stride_at(x, ":, :0"),
                                  stride_at(half, "::-1, 1:")};
    expect_values(stride_concat(parts, 3, -1), 0, 2, 1.5, 1, 3, 0.5);
    cr_expect_eq(layout_of(stride_concat(parts, 3, 1)).type, STRIDE_F64);
    expect_values(stride_concat((stride_array[]){x, x}, 2, 0), 0, 1, 2, 3, 0, 1, 2, 3);
    stride_assign(stride_concat(&x, 1, 0), 9);
    expect_values(x, 0, 1, 2, 3);
}

Test(views, concat_names_the_part_that_does_not_fit)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3)), one = stride_at(x, "0, 0");
    expect_refused(s, stride_concat((stride_array[]){x, stride_at(x, ":, 1:")}, 2, 0),
                   STRIDE_ERROR_VALUE,
                   "array 1 has shape (2, 2), which does not continue (2, 3) along axis 0");
    expect_refused(s, stride_concat((stride_array[]){x, one}, 2, 0), STRIDE_ERROR_VALUE, "()");
    expect_refused(s, stride_concat(&x, 1, 2), STRIDE_ERROR_INDEX, "concat: axis 2");
    expect_refused(s, stride_concat(&one, 1, 0), STRIDE_ERROR_INDEX, "0 axes");
    cr_expect_eq(stride_check(stride_concat(NULL, 0, 0)), STRIDE_ERROR_HANDLE);
}
