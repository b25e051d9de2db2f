/* tests/creation.c: new arrays. Expected values are those of NumPy 2.4. */
#include "tests/support/handles.h"
#include "tests/support/number.h"
#include "tests/support/process.h"

static stride_session *s;

static void begin(void)
{
    s = open_on(INTERPRETER);
}

static void end(void)
{
    stride_close(s);
}

TestSuite(creation, .init = begin, .fini = end);

Test(creation, every_type_can_be_made_in_every_way)
{
    for (stride_type type = 0; (int)type < EVERY_TYPE; type++) {
        const stride_array all[] = {
            stride_zeros(s, type, STRIDE_SHAPE(2, 1)),  stride_ones(s, type, STRIDE_SHAPE(2)),
            stride_full(s, type, STRIDE_SHAPE(), true), stride_arange(s, type, 0, 2, 1),
            stride_linspace(s, type, 1, 0, 2, true),    stride_eye(s, type, 2, 2, 0)};
        expect_values(all[0], 0, 0);
        expect_values(all[1], 1, 1);
        expect_values(all[2], 1);
        expect_values(all[3], 0, 1);
        expect_values(all[4], 1, 0);
        expect_values(all[5], 1, 0, 0, 1);
        for (int i = 0; i < LENGTH(all); i++)
            cr_expect_eq(layout_of(all[i]).type, type);
    }
}

Test(creation, new_arrays_are_in_c_order)
{
    expect_strides(stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(2, 3, 4)), 12, 4, 1);
    expect_strides(stride_eye(s, STRIDE_F32, 2, 3, 0), 3, 1);
    expect_strides(counting(s, STRIDE_SHAPE(2, 3)), 3, 1);
}

Test(creation, full_stores_a_scalar_as_numpy_does)
{
    uint64_t natural;
    float complex pair;
    expect_values(stride_full(s, STRIDE_I8, STRIDE_SHAPE(2), -2.9), -2, -2);
    expect_values(stride_full(s, STRIDE_BOOL, STRIDE_SHAPE(), 0.25), 1);
    expect_values(stride_full(s, STRIDE_F16, STRIDE_SHAPE(), 0.1), 0.0999755859375);
    expect_values(stride_full(s, STRIDE_F32, STRIDE_SHAPE(), NAN), NAN);
    assert_ok(s, stride_read(stride_full(s, STRIDE_U64, STRIDE_SHAPE(), UINT64_MAX), &natural, 8));
    cr_expect_eq(natural, UINT64_MAX);
    assert_ok(s, stride_read(stride_full(s, STRIDE_C64, STRIDE_SHAPE(), 1 - 2 * I), &pair, 8));
    cr_expect(pair == 1 - 2 * I);
}

Test(creation, full_refuses_a_scalar_that_does_not_fit)
{
    const stride_list one = STRIDE_SHAPE(1);
    expect_refused(s, stride_full(s, STRIDE_U8, one, 300), STRIDE_ERROR_RANGE,
                   "full: the scalar 300 is out of range for uint8");
    expect_refused(s, stride_full(s, STRIDE_U64, one, -1), STRIDE_ERROR_RANGE, "scalar -1");
    expect_refused(s, stride_full(s, STRIDE_I32, one, NAN), STRIDE_ERROR_RANGE, "nan");
    expect_refused(s, stride_full(s, STRIDE_F64, one, I), STRIDE_ERROR_TYPE, "complex");
    expect_refused(s, stride_full(s, STRIDE_I32, one, counting(s, one)), STRIDE_ERROR_VALUE,
                   "must be a scalar");
}

Test(creation, a_bad_shape_or_type_is_named)
{
    expect_refused(s, stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(2, -3)), STRIDE_ERROR_VALUE,
                   "zeros: shape (2, -3) has a negative length");
    expect_refused(s, stride_ones(s, STRIDE_F32, STRIDE_SHAPE(1L << 32, 1L << 32)),
                   STRIDE_ERROR_RANGE, "ones: shape (4294967296, 4294967296) is over the limit");
    expect_refused(s, stride_zeros(s, STRIDE_F32, (stride_list){17}), STRIDE_ERROR_RANGE,
                   "17 axes");
    expect_refused(s, stride_zeros(s, 14, STRIDE_SHAPE()), STRIDE_ERROR_TYPE, "element type 14");
    expect_refused(s, stride_eye(s, STRIDE_F32, -1, 2, 0), STRIDE_ERROR_VALUE,
                   "eye: shape (-1, 2)");
    expect_refused(s, stride_linspace(s, STRIDE_F32, 0, 1, -1, true), STRIDE_ERROR_VALUE,
                   "linspace: shape (-1,)");
    expect_refused(s, stride_arange(s, 99, 0, 1, 1), STRIDE_ERROR_TYPE, "arange: unknown");
    expect_refused(s, stride_upload(s, "", 99, STRIDE_SHAPE()), STRIDE_ERROR_TYPE, "upload: unk");
    expect_refused(s, stride_upload(s, NULL, STRIDE_U8, STRIDE_SHAPE(2)), STRIDE_ERROR_VALUE,
                   "upload: the data for shape (2,) is NULL");
    cr_expect(!stride_type_name(14) && !stride_type_size(14));
}

Test(creation, arange_counts_integers_exactly)
{
    int64_t wide[2];
    uint64_t natural[2];
    expect_values(stride_arange(s, STRIDE_I32, -3, 4, 3), -3, 0, 3);
    expect_values(stride_arange(s, STRIDE_U8, 5, 0, -2), 5, 3, 1);
    expect_values(stride_arange(s, STRIDE_I8, -128, 128, 255), -128, 127);
    expect_shape(stride_arange(s, STRIDE_I32, 3, 3, 1), 0);
    expect_shape(stride_arange(s, STRIDE_I32, 3, 0, 1), 0);
    assert_ok(s, stride_read(stride_arange(s, STRIDE_I64, INT64_MAX - 2, INT64_MAX, 1), wide, 16));
    cr_expect(wide[0] == INT64_MAX - 2 && wide[1] == INT64_MAX - 1);
    assert_ok(s, stride_read(stride_arange(s, STRIDE_U64, UINT64_MAX, UINT64_MAX - 2, -1), natural,
                             sizeof natural));
    cr_expect(natural[0] == UINT64_MAX && natural[1] == UINT64_MAX - 1);
}

Test(creation, arange_rounds_as_numpy_does)
{
    expect_values(stride_arange(s, STRIDE_F64, 1, 1.3, 0.1), 1, 1.1, 1.2000000000000002,
                  1.3000000000000003);
    expect_values(stride_arange(s, STRIDE_F32, 0.1, 2, 0.7), 0.1F, 0.8F, 1.5);
    expect_values(stride_arange(s, STRIDE_F16, 0.1, 1, 0.3), 0.0999755859375, 0.39990234375,
                  0.69970703125);
    expect_values(stride_arange(s, STRIDE_I64, -3, -1, 0.5), -3, -2, -1, 0);
    expect_values(stride_arange(s, STRIDE_F64, 0, 1, INFINITY), 0);
}

Test(creation, the_first_two_elements_of_arange_are_as_given)
{
    double zero;
    expect_values(stride_arange(s, STRIDE_F32, -1000, 1, 1000.001), -1000, 0.001F);
    expect_values(stride_arange(s, STRIDE_F32, -3e38, 3e38, 5e38), -3e38F, 2e38F);
    assert_ok(s, stride_read(stride_arange(s, STRIDE_F64, -0.0, 1, 1), &zero, sizeof zero));
    cr_expect(zero == 0 && signbit(zero));
}

Test(creation, arange_refuses_what_it_cannot_count_or_hold)
{
    expect_refused(s, stride_arange(s, STRIDE_I32, 0, 1, 0), STRIDE_ERROR_VALUE,
                   "step cannot be 0");
    expect_refused(s, stride_arange(s, STRIDE_F64, 0, NAN, 1), STRIDE_ERROR_RANGE, "to nan");
    expect_refused(s, stride_arange(s, STRIDE_F64, 0, 1e30, 1), STRIDE_ERROR_RANGE, "to 1e+30");
    expect_refused(s, stride_arange(s, STRIDE_C64, 0, I, 1), STRIDE_ERROR_TYPE, "must be real");
    expect_refused(s, stride_arange(s, STRIDE_BOOL, 0, 3, 1), STRIDE_ERROR_TYPE, "3 elements");
    expect_refused(s, stride_arange(s, STRIDE_I32, 0, counting(s, STRIDE_SHAPE()), 1),
                   STRIDE_ERROR_TYPE, "a scalar is needed");
    /* NumPy wraps these round. */
    expect_refused(s, stride_arange(s, STRIDE_U8, 250, 260, 1), STRIDE_ERROR_RANGE,
                   "from 250 to 259 are out of range for uint8");
}

Test(creation, linspace_rounds_as_numpy_does)
{
    double complex line[3];
    expect_values(stride_linspace(s, STRIDE_F64, 0, 1, 7, true), 0, 0.16666666666666666,
                  0.3333333333333333, 0.5, 0.6666666666666666, 0.8333333333333333, 1);
    expect_values(stride_linspace(s, STRIDE_F32, 0, 1, 4, true), 0, 0.3333333432674408,
                  0.6666666865348816, 1);
    expect_values(stride_linspace(s, STRIDE_I64, -1, 1, 5, true), -1, -1, 0, 0, 1);
    expect_values(stride_linspace(s, STRIDE_I64, 0, 10, 4, false), 0, 2, 5, 7);
    expect_values(stride_linspace(s, STRIDE_F64, 0, 1e-323, 5, true), 0, 0, 5e-324, 1e-323, 1e-323);
    expect_values(stride_linspace(s, STRIDE_F64, 0, INFINITY, 3, true), NAN, INFINITY, INFINITY);
    expect_values(stride_linspace(s, STRIDE_F64, 2, 3, 1, true), 2);
    expect_shape(stride_linspace(s, STRIDE_F64, 2, 3, 0, true), 0);
    assert_ok(s, stride_read(stride_linspace(s, STRIDE_C128, 0, I, 3, true), line, sizeof line));
    cr_expect(line[0] == 0 && line[1] == 0.5 * I && line[2] == I);
}

Test(creation, eye_takes_any_diagonal)
{
    expect_values(stride_eye(s, STRIDE_I8, 2, 3, 1), 0, 1, 0, 0, 0, 1);
    expect_values(stride_eye(s, STRIDE_I8, 3, 2, -2), 0, 0, 0, 0, 1, 0);
    expect_values(stride_eye(s, STRIDE_I8, 1, 2, INT64_MIN), 0, 0);
    expect_shape(stride_eye(s, STRIDE_I8, 0, 2, 0), 0, 2);
}

Test(creation, a_formula_is_one_launch_with_no_stored_temporary)
{
    assert_ok(s, read_status(stride_arange(s, STRIDE_F32, -1000, 5000, 1000.001)));
    assert_ok(s, read_status(stride_linspace(s, STRIDE_I32, 0, 100, 50, true)));
    assert_ok(s, read_status(stride_eye(s, STRIDE_F32, 50, 60, 1)));
    cr_expect_eq(counters(s).jobs, 3);
    cr_expect_eq(counters(s).stored_temporaries, 0);
}

Test(creation, upload_copies_before_it_returns)
{
    int16_t data[] = {1, -2, 3};
    stride_array x = stride_upload(s, data, STRIDE_I16, STRIDE_SHAPE(3));
    data[0] = 7;
    expect_values(x, 1, -2, 3);
    expect_values(stride_upload(s, data, STRIDE_I16, STRIDE_SHAPE()), 7);
    assert_ok(s, read_status(stride_upload(s, NULL, STRIDE_I16, STRIDE_SHAPE(0, 3))));
}

ON_TARGETS(creation, fresh_memory_reads_as_zeros_after_another_session_has_used_it, INTERPRETER,
           CUDA_STAND_IN)
{
    enum { N = 100000 };
    static int32_t got[N], want[N] = {[5] = 1};
    struct daemon daemon;
    process_start_daemon(&daemon, target, NULL, NULL);
    stride_session *first = process_connect(&daemon), *second = process_connect(&daemon);
    counting(first, STRIDE_SHAPE(N));
    close_checked(first);
    assert_eventually(!counters(second).memory_used);

    stride_array x = stride_zeros(second, STRIDE_I32, STRIDE_SHAPE(N));
    assert_ok(second, stride_write(stride_at(x, "5"), &want[5], sizeof want[5]));
    assert_ok(second, stride_read(x, got, sizeof got));
    cr_expect_arr_eq(got, want, sizeof got);
    cr_expect_eq(counters(second).memory_idle, 0, "the first session's block was not reused");
    close_checked(second);
    process_stop_daemon(&daemon);
}
