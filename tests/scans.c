/* tests/scans.c: scans, through every way that their work can be divided. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "tests/support/cumulate.h"
#include "tests/support/fixture.h"
#include "tests/support/model.h"

#define COMPILED(name) ON_TARGETS(scans, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)
#define INTEGERS(s, ...)                                   \
    stride_upload(s, (int32_t[]){__VA_ARGS__}, STRIDE_I32, \
                  STRIDE_SHAPE(LENGTH(((int32_t[]){__VA_ARGS__}))))

enum { MAX_COUNT = 1300000 };

static int32_t given[MAX_COUNT], got[MAX_COUNT];
static bool heads[MAX_COUNT];

struct layout {
    int64_t outer, length, inner;
};

/* One long line; long and short lines, along and across; few lines side by side; a middle axis. */
static const struct layout layouts[] = {{1, 1200007, 1}, {3, 70001, 1}, {2300, 101, 1},
                                        {20011, 3, 1},   {1, 90001, 3}, {1, 3001, 70},
                                        {1, 37, 5003},   {5, 301, 41}};

static int64_t count_of(struct layout layout)
{
    return layout.outer * layout.length * layout.inner;
}

static stride_array upload(stride_session *s, const void *data, stride_type type,
                           struct layout layout)
{
    return stride_upload(s, data, type, STRIDE_SHAPE(layout.outer, layout.length, layout.inner));
}

static void fill(struct layout layout, int bound, int segment)
{
    uint64_t seed = (uint64_t)layout.length;
    for (int64_t i = 0; i < count_of(layout); i++) {
        given[i] = (int32_t)random_below(&seed, bound);
        heads[i] = segment && !random_below(&seed, segment);
    }
}

/* Compares x with the plain fold of `given`. Unless `all`, it has only each line's last value. */
static void expect_fold(stride_array x, struct layout layout, int32_t (*step)(int32_t a, int32_t b),
                        int32_t initial, bool exclusive, bool all)
{
    assert_ok(x.session, stride_read(x, got, sizeof got));
    for (int64_t line = 0; line < layout.outer * layout.inner; line++) {
        int32_t after = 0;
        for (int64_t r = 0; r < layout.length; r++) {
            int64_t i =
                (line / layout.inner * layout.length + r) * layout.inner + line % layout.inner;
            int32_t before = !r || heads[i] ? initial : after;
            after = step(before, given[i]);
            if ((all || r == layout.length - 1) &&
                got[all ? i : line] != (exclusive ? before : after))
                cr_assert_fail("in (%ld, %ld, %ld), element %ld of line %ld is %d, not %d",
                               layout.outer, layout.length, layout.inner, r, line,
                               got[all ? i : line], exclusive ? before : after);
        }
    }
}

static int32_t add(int32_t a, int32_t b)
{
    return a + b;
}

static int32_t count_fours(int32_t a, int32_t b)
{
    return b == 4 ? a + 1 : b;
}

static int32_t mix(int32_t a, int32_t b)
{
    return (a * 31 + b) % 1000003;
}

#define FOURS (&(stride_operator){"b == 4 ? a + 1 : b", .initial = {STRIDE_OPERAND(100)}})
#define MIX (&(stride_operator){"(a * 31 + b) % 1000003", .initial = {STRIDE_OPERAND(7)}})

EVERY_DEVICE(scans, an_operator_that_is_not_associative_gives_the_plain_fold)
{
    stride_session *s = open_on(target);
    expect_values(stride_scan(INTEGERS(s, 0, 4, 4, 4, 4, 2, 2, 2), FOURS, -1, NULL), 0, 1, 2, 3, 4,
                  2, 2, 2);
    expect_values(stride_scan(INTEGERS(s, 4, 4, 1, 4, 4, 4, 4, 4), FOURS, -1, NULL), 101, 102, 1, 2,
                  3, 4, 5, 6);
    close_checked(s);
}

COMPILED(sums_are_right_however_the_lines_lie)
{
    stride_session *s = open_on(target);
    for (int i = 0; i < LENGTH(layouts); i++) {
        fill(layouts[i], 1000, 0);
        stride_array x = upload(s, given, STRIDE_I32, layouts[i]);
        expect_fold(stride_cumulative_sum(x, 1, &(stride_scan_options){.keep_type = true}),
                    layouts[i], add, 0, false, true);
    }
    close_checked(s);
}

COMPILED(segments_start_afresh_within_and_between_chunks)
{
    stride_session *s = open_on(target);
    for (int i = 0; i < 8; i++) {
        struct layout layout = layouts[i / 4 * 4];
        fill(layout, 1000, (int[]){2, 40, 3000, 200000}[i % 4]);
        stride_scan_options options = {
            .exclusive = true, .keep_type = true, .flags = upload(s, heads, STRIDE_BOOL, layout)};
        expect_fold(stride_cumulative_sum(upload(s, given, STRIDE_I32, layout), 1, &options),
                    layout, add, 0, true, true);
    }
    close_checked(s);
}

COMPILED(a_failed_proof_is_repaired)
{
    stride_session *s = open_on(target);
    /* Now and then a run of fours crosses a chunk's end. mix fails at every one. */
    for (int i = 0; i < 3; i++) {
        struct layout layout = layouts[(int[]){0, 2, 4}[i]];
        fill(layout, 6, 0);
        for (int64_t k = count_of(layout) / 3; k < count_of(layout) / 2; k++)
            given[k] = 4;
        expect_fold(stride_scan(upload(s, given, STRIDE_I32, layout), FOURS, 1, NULL), layout,
                    count_fours, 100, false, true);
    }
    struct layout layout = layouts[target == OPENCL ? 0 : 1];
    fill(layout, 1000, 50000);
    stride_scan_options options = {.exclusive = true,
                                   .flags = upload(s, heads, STRIDE_BOOL, layout)};
    expect_fold(stride_scan(upload(s, given, STRIDE_I32, layout), MIX, 1, &options), layout, mix, 7,
                true, true);
    close_checked(s);
}

static int32_t divide(int32_t a, int32_t b)
{
    return 1 + (b + 1000) / a;
}

/* A guess starts from an element, which may be 0, though the fold itself never divides by that. */
ON_TARGETS(scans, a_guess_that_divides_by_zero_does_no_harm, OPENCL, CUDA)
{
    stride_session *s = open_on(target);
    fill(layouts[0], 3, 0);
    const stride_operator op = {"1 + (b + 1000) / a", .initial = {STRIDE_OPERAND(5)}};
    expect_fold(stride_scan(upload(s, given, STRIDE_I32, layouts[0]), &op, 1, NULL), layouts[0],
                divide, 5, false, true);
    close_checked(s);
}

COMPILED(a_custom_reduction_is_the_folds_last_value)
{
    stride_session *s = open_on(target);
    const stride_operator sum = {"a + b", .associative = true};
    for (int i = 0; i < 3; i++) {
        struct layout layout = layouts[(int[]){0, 2, 4}[i]];
        fill(layout, 6, 0);
        stride_array x = upload(s, given, STRIDE_I32, layout);
        expect_fold(stride_reduce(x, &sum, 1, i), layout, add, 0, false, false);
    }
    fill(layouts[4], 6, 0);
    expect_fold(stride_reduce(upload(s, given, STRIDE_I32, layouts[4]), MIX, 1, false), layouts[4],
                mix, 7, false, false);
    expect_values(stride_reduce(stride_zeros(s, STRIDE_I32, STRIDE_SHAPE(2, 0)), MIX, 1, false), 7,
                  7);
    close_checked(s);
}

COMPILED(a_linear_recurrence_is_a_scan_of_two_arrays)
{
    enum { COUNT = 200003 };
    static double a[COUNT], b[COUNT], y[COUNT];
    stride_session *s = open_on(target);
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        a[i] = 1 - random_real(&seed) / 1000;
        b[i] = random_real(&seed);
    }
    stride_array results[2], arrays[] = {stride_upload(s, a, STRIDE_F64, STRIDE_SHAPE(COUNT)),
                                         stride_upload(s, b, STRIDE_F64, STRIDE_SHAPE(COUNT))};
    for (int associative = 0; associative < 2; associative++) {
        assert_ok(s, stride_scan_many(arrays, 2,
                                      &(stride_operator){"a0 * b0, a1 * b0 + b1", associative}, 0,
                                      NULL, results));
        stride_free(results[0]);
        assert_ok(s, stride_read(results[1], y, sizeof y));
        double want = 0, worst = 0;
        for (int i = 0; i < COUNT; i++) {
            want = a[i] * want + b[i];
            worst = fabs(y[i] / want - 1) <= worst ? worst : fabs(y[i] / want - 1);
        }
        cr_expect(worst <= (associative ? 1e-12 : 0), "the error is %g", worst);
    }
    close_checked(s);
}

COMPILED(each_built_in_scan_follows_numpy_on_each_kind_of_type)
{
    enum { COUNT = 70001 };
    static const struct {
        int code;
        stride_type from, to;
        bool exclusive;
    } cases[] = {{CODE(CUMULATIVE_SUM), STRIDE_BOOL, STRIDE_I64},
                 {CODE(CUMULATIVE_SUM), STRIDE_F32, STRIDE_F32},
                 {CODE(CUMULATIVE_SUM), STRIDE_C128, STRIDE_C128, true},
                 {CODE(CUMULATIVE_PROD), STRIDE_U8, STRIDE_U64},
                 {CODE(CUMULATIVE_PROD), STRIDE_C64, STRIDE_C64},
                 {CODE(CUMULATIVE_MIN), STRIDE_F16, STRIDE_F16, true},
                 {CODE(CUMULATIVE_MAX), STRIDE_I8, STRIDE_I8, true},
                 {CODE(CUMULATIVE_MAX), STRIDE_F64, STRIDE_F64}};
    static char bytes[COUNT * sizeof(double complex)];
    stride_session *s = open_on(target);
    for (int c = 0; c < LENGTH(cases); c++) {
        uint64_t seed = 5;
        stride_type from = cases[c].from;
        struct model want = model_new(&(stride_layout){cases[c].to, {1, {COUNT}}, {1, {1}}});
        for (int i = 0; i < COUNT; i++) {
            long double small = (random_real(&seed) - 0.5) / 100;
            *want.elements[i] =
                from == STRIDE_BOOL ? small > 0
                : !is_inexact(from)
                    ? number_wrap(from, 2 * random_below(&seed, 1 + i / 1200) + 1)
                    : number_cast(number_of(i == COUNT - 99 && !is_complex(from) ? NAN : 1 + small,
                                            small + 0.01),
                                  STRIDE_C128, from);
            number_store(from, bytes, i, *want.elements[i]);
        }
        cumulate(cases[c].code, cases[c].to, *want.elements, NULL, COUNT, cases[c].exclusive);
        stride_array x = cumulations[cases[c].code - CODE(CUMULATIVE_SUM)](
            stride_upload(s, bytes, from, STRIDE_SHAPE(COUNT)), 0,
            &(stride_scan_options){cases[c].exclusive});
        int ulps = cases[c].code > CODE(CUMULATIVE_PROD) || !is_inexact(from) ? 0
                   : from == STRIDE_C128                                      ? 200
                                                                              : 2;
        const char *problem = model_compare(&want, x, ulps, 0);
        cr_expect_null(problem, "case %d: %s", c, problem);
    }
    model_free_all();
    close_checked(s);
}

COMPILED(operators_work_on_complex_half_and_bool)
{
    stride_session *s = open_on(target);
    const float complex z[] = {1 + 2 * I, 3 - I, 2 * I};
    float complex products[3];
    stride_array results[3], arrays[] = {stride_upload(s, z, STRIDE_C64, STRIDE_SHAPE(3)),
                                         stride_astype(INTEGERS(s, 2048, 1, 2), STRIDE_F16),
                                         stride_astype(INTEGERS(s, 0, 1, 1), STRIDE_BOOL)};
    assert_ok(s, stride_scan_many(arrays, 3,
                                  &(stride_operator){"a0 * conj(b0) / 2, a1 + b1, 256 * (a2 + b2)"},
                                  0, NULL, results));
    assert_ok(s, stride_read(results[0], products, sizeof products));
    cr_expect(products[1] == 0.5F + 3.5F * I && products[2] == 3.5F - 0.5F * I);
    expect_values(results[1], 2048, 2048, 2050);
    expect_values(results[2], 0, 1, 1);
    close_checked(s);
}

ON_TARGETS(scans, options_give_keys_initial_values_and_empty_results, OPENCL, CUDA)
{
    stride_session *s = open_on(target);
    stride_array x = INTEGERS(s, 3, 1, 4, 1, 5), keys = INTEGERS(s, 7, 7, 8, 7, 7);
    expect_values(stride_cumulative_sum(x, 0, &(stride_scan_options){.keys = keys}), 3, 4, 4, 1, 6);
    expect_values(stride_cumulative_prod(x, 0, &(stride_scan_options){.include_initial = true}), 1,
                  3, 3, 12, 12, 60);
    expect_values(stride_cumulative_prod(stride_at(x, ":0"), 0,
                                         &(stride_scan_options){.include_initial = true}),
                  1);
    stride_layout layout;
    assert_ok(s, stride_describe(
                     stride_cumulative_max(stride_zeros(s, STRIDE_U8, STRIDE_SHAPE(3, 0)), 0, NULL),
                     &layout));
    cr_expect(layout.type == STRIDE_U8 && layout.shape.values[0] == 3 && !layout.count);
    close_checked(s);
}

ON_TARGETS(scans, producers_fuse_in_and_the_result_is_written_once, INTERPRETER)
{
    stride_session *s = open_on(target);
    stride_array x =
        stride_matrix_transpose(stride_reshape(INTEGERS(s, 1, 2, 3, 4, 5, 6), STRIDE_SHAPE(2, 3)));
    stride_counters before = counters(s);
    stride_scope scope = stride_begin(s);
    stride_array sums = stride_end_with(
        scope, stride_cumulative_sum(stride_add(stride_square(x), 1), 0,
                                     &(stride_scan_options){.keys = stride_greater(x, 4)}));
    stride_counters after = counters(s);
    cr_expect(after.jobs == before.jobs + 1 &&
              after.stored_temporaries == before.stored_temporaries);
    expect_values(sums, 2, 17, 7, 26, 17, 63);
    close_checked(s);
}

Test(scans, explaining_says_when_a_scan_went_sequential, .init = cr_redirect_stderr)
{
    stride_session *s =
        stride_connect_with(&(stride_options){.device = "opencl:0", .explain = true});
    fill(layouts[0], 6, 0);
    stride_array x = upload(s, given, STRIDE_I32, layouts[0]);
    stride_scan(x, &(stride_operator){"max(a, b)"}, 1, NULL);
    stride_scan(x, FOURS, 1, NULL);
    stride_scan(stride_astype(x, STRIDE_F32), &(stride_operator){"a + b"}, 1, NULL);
    close_checked(s);
    char text[4000] = "";
    cr_assert(!fflush(stderr) && fread(text, 1, sizeof text - 1, cr_get_redirected_stderr()));
    const char *repaired = strstr(text, "sequential: scan is not associative here");
    cr_expect(repaired && !strstr(repaired + 1, "sequential: scan is not"), "%s", text);
    cr_expect(strstr(text, "sequential: scan is on floating-point numbers"), "%s", text);
}

Test(scans, bad_requests_name_their_cause)
{
    stride_session *s = open_default();
    stride_array x = INTEGERS(s, 1, 2, 3), many[5] = {x, x, x, x, x};
    const stride_operator sum = {"a + b"};
    expect_error(s, stride_check(stride_cumulative_sum(x, 1, NULL)), STRIDE_ERROR_INDEX,
                 "cumulative_sum: axis 1");
    expect_error(s,
                 stride_check(stride_cumulative_min(
                     x, 0, &(stride_scan_options){.flags = INTEGERS(s, 1, 0)})),
                 STRIDE_ERROR_VALUE, "(2,)");
    expect_error(s,
                 stride_check(stride_scan(x, &sum, 0, &(stride_scan_options){.exclusive = true})),
                 STRIDE_ERROR_VALUE, "needs an initial value");
    expect_error(
        s, stride_check(stride_scan(x, &sum, 0, &(stride_scan_options){.include_initial = true})),
        STRIDE_ERROR_VALUE, "include_initial needs");
    expect_error(s,
                 stride_check(stride_scan(
                     x, &(stride_operator){"a", .initial = {STRIDE_OPERAND(1L << 40)}}, 0, NULL)),
                 STRIDE_ERROR_RANGE, "out of range for int32");
    expect_error(s, stride_check(stride_scan(x, &(stride_operator){" "}, 0, NULL)),
                 STRIDE_ERROR_VALUE, "is empty");
    expect_error(s, stride_check(stride_reduce(stride_at(x, ":0"), &sum, 0, false)),
                 STRIDE_ERROR_VALUE, "no elements to reduce");
    expect_error(s, stride_scan_many(many, 2, FOURS, 0, NULL, many + 2), STRIDE_ERROR_VALUE,
                 "1 initial values for 2 arrays");
    expect_error(s, stride_check(many[3]), STRIDE_ERROR_VALUE, "1 initial values");
    many[2] = many[3] = x;
    expect_error(s, stride_scan_many(many, 5, &sum, 0, NULL, many), STRIDE_ERROR_RANGE,
                 "1 to 4 arrays, not 5");
    expect_error(s, stride_check(many[4]), STRIDE_ERROR_RANGE, "not 5");
    expect_error(
        s,
        stride_read(stride_scan(x, &(stride_operator){"a +\nmissing"}, 0, NULL), got, sizeof got),
        STRIDE_ERROR_COMPILE, "missing");
    cr_expect(strstr(stride_error(s), "scan:2:") || strstr(stride_error(s), "scan(2)"), "%s",
              stride_error(s));
    close_checked(s);
}
