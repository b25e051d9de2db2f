/* tests/reductions.c: each reduction, through every way that its work can be divided. */
#include "tests/support/fixture.h"
#include "tests/support/model.h"

#define COMPILED(name) ON_TARGETS(reductions, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)

enum { MAX_COUNT = 400000 };

static number values[MAX_COUNT];
static char bytes[MAX_COUNT * sizeof(double complex)];

/* Near 1 and with many ties, so that products stay finite and the first extreme matters. */
static stride_array upload_random(stride_session *s, stride_type type, stride_list shape,
                                  struct model *model)
{
    uint64_t seed = type;
    stride_layout layout;
    stride_array x = stride_zeros(s, type, shape);
    assert_ok(s, stride_describe(x, &layout));
    *model = model_new(&layout);
    for (int64_t i = 0; i < model->count; i++) {
        long double small = (long double)(random_below(&seed, 201) - 100) / 4096;
        *model->elements[i] =
            is_inexact(type)
                ? number_cast(number_of(1 + small, small / 3), STRIDE_C128, type)
                : number_wrap(type,
                              random_below(&seed, 50) ? 2 * random_below(&seed, 100) - 99 : 0);
        number_store(type, bytes, i, *model->elements[i]);
    }
    assert_ok(s, stride_write(x, bytes, layout.bytes));
    return x;
}

static void expect_reduction(const struct reduction *reduction, stride_array x,
                             const struct model *model, uint32_t reduced)
{
    stride_list axes = {0};
    for (int k = 0; k < model->shape.count; k++)
        if (reduced >> k & 1)
            axes.values[axes.count++] = k;
    stride_array got = reduction_call(reduction, x, axes, 0.5, true);
    stride_layout layout;
    assert_ok(x.session, stride_describe(got, &layout));
    layout.type = reduction_type(reduction->code, model->type);
    struct model want = model_new(&layout);
    int64_t count = 0;
    for (int64_t i = 0; i < want.count; i++) {
        count = model_gather(model, reduced, i, values);
        *want.elements[i] = reference_reduce(reduction->code, model->type, values, count, 0.5);
    }
    int ulps = reduction->code == CODE(PROD) ? (int)count : reduction->call ? 2 : 32;
    /* An integer's mean can cancel. */
    const char *problem = model_compare(
        &want, got, ulps, is_integer(model->type) && layout.type == STRIDE_F64 ? 1 : 0);
    cr_expect_null(problem, "%s over axes %#x of %lld elements: %s", reduction->name, reduced,
                   (long long)model->count, problem);
}

static const struct reduction *reduction_for(int code)
{
    const struct reduction *reduction = reductions;
    while (reduction->code != code)
        reduction++;
    return reduction;
}

COMPILED(every_division_of_the_work_gives_the_same_answer)
{
    static const stride_list shapes[] = {
        {2, {1, 1}},     {2, {7, 5}},       {2, {3, 100003}},  {2, {100003, 3}}, {2, {601, 599}},
        {2, {70, 5003}}, {2, {5003, 70}},   {2, {10000, 33}},  {2, {20, 17003}}, {2, {3001, 12}},
        {2, {350, 481}}, {3, {41, 90, 67}}, {3, {25, 700, 4}}, {3, {301, 70, 3}}};
    static const int codes[] = {CODE(SUM), CODE(ARGMAX), CODE(VAR)};
    stride_session *s = open_on(target);
    for (const stride_list *shape = shapes; shape < shapes + LENGTH(shapes); shape++) {
        struct model model;
        stride_scope scope = stride_begin(s);
        stride_array x = upload_random(s, STRIDE_F32, *shape, &model);
        for (uint32_t reduced = 1; reduced < 1U << shape->count; reduced++)
            for (int i = 0; i < LENGTH(codes); i++)
                expect_reduction(reduction_for(codes[i]), x, &model, reduced);
        stride_end(scope);
        model_free_all();
    }
    close_checked(s);
}

/* Memory order is then not the order of positions, so a later element can win a tie. */
COMPILED(argmax_of_a_transposed_view_finds_the_first_in_c_order)
{
    enum { ROWS = 301, COLUMNS = 1003 };
    stride_session *s = open_on(target);
    stride_array x = stride_full(s, STRIDE_F32, STRIDE_SHAPE(ROWS, COLUMNS, 2), -INFINITY);
    stride_array turned = stride_permute_dims(x, STRIDE_AXES(1, 0, 2));
    assert_ok(s, stride_flush(s));
    expect_values(stride_argmax(turned, STRIDE_ALL_AXES, false), 0);
    stride_assign(stride_at(x, "2, 900"), 1);
    stride_assign(stride_at(x, "3, 100"), 1);
    stride_assign(stride_at(x, "290, 99, 1"), 1);
    expect_values(stride_argmax(turned, STRIDE_ALL_AXES, false), (99 * ROWS + 290) * 2 + 1);
    expect_values(stride_argmax(turned, STRIDE_AXES(0, 1), false), 100 * ROWS + 3, 99 * ROWS + 290);
    expect_values(stride_argmax(x, STRIDE_AXES(0, 1), false), 2 * COLUMNS + 900, 2 * COLUMNS + 900);
    close_checked(s);
}

COMPILED(every_reduction_takes_every_kind_of_type)
{
    static const stride_type types[] = {STRIDE_BOOL, STRIDE_I8,  STRIDE_U64,
                                        STRIDE_F16,  STRIDE_F64, STRIDE_C64};
    stride_session *s = open_on(target);
    for (int t = 0; t < LENGTH(types); t++) {
        struct model model;
        stride_array x = upload_random(s, types[t], STRIDE_SHAPE(9, 77), &model);
        for (int i = 0; i < reduction_count; i++)
            expect_reduction(&reductions[i], x, &model, 2);
    }
    model_free_all();
    close_checked(s);
}

/* A CPU keeps such a row's states in its cache, and how many depends on the type. */
ON_TARGETS(reductions, long_rows_of_narrow_and_wide_types_are_folded_whole, OPENCL, CUDA)
{
    static const struct {
        stride_type type;
        int code;
    } cases[] = {{STRIDE_BOOL, CODE(ALL)}, {STRIDE_I8, CODE(MIN)},  {STRIDE_I8, CODE(SUM)},
                 {STRIDE_F16, CODE(MAX)},  {STRIDE_F64, CODE(MAX)}, {STRIDE_C128, CODE(MEAN)}};
    stride_session *s = open_on(target);
    for (int i = 0; i < LENGTH(cases); i++) {
        struct model model;
        stride_array x = upload_random(s, cases[i].type, STRIDE_SHAPE(3, 70001), &model);
        expect_reduction(reduction_for(cases[i].code), x, &model, 2);
        model_free_all();
    }
    stride_array x = stride_zeros(s, STRIDE_F64, STRIDE_SHAPE(3, 70001));
    stride_assign(stride_at(x, "0, 0"), NAN);
    stride_assign(stride_at(x, "0, 1:"), 5);
    stride_assign(stride_at(x, "1, -1"), 2);
    stride_assign(stride_at(x, "2, 35000"), NAN);
    assert_ok(s, stride_flush(s));
    expect_values(stride_max(x, STRIDE_AXES(1), false), NAN, 2, NAN);
    close_checked(s);
}

static double read_double(stride_array x)
{
    char element[sizeof(double)];
    stride_layout layout;
    assert_ok(x.session, stride_describe(x, &layout));
    assert_ok(x.session, stride_read(x, element, sizeof element));
    return (double)creall(number_load(layout.type, element, 0));
}

/* NumPy's pairwise sums are some ulps out on each of these. */
COMPILED(long_sums_are_rounded_correctly)
{
    enum { COUNT = 3000017 };
    stride_session *s = open_on(target);
    stride_array tenths = stride_full(s, STRIDE_F32, STRIDE_SHAPE(COUNT), 0.1),
                 wide = stride_full(s, STRIDE_F64, STRIDE_SHAPE(COUNT), 0.1);
    stride_array ones = stride_ones(s, STRIDE_F16, STRIDE_SHAPE(5000));
    assert_ok(s, stride_flush(s));
    cr_expect_eq(read_double(stride_sum(tenths, STRIDE_ALL_AXES, false)),
                 (float)(COUNT * (double)0.1F));
    cr_expect_eq(read_double(stride_sum(wide, STRIDE_ALL_AXES, false)), COUNT * 0.1);
    cr_expect_eq(read_double(stride_sum(ones, STRIDE_ALL_AXES, false)), 5000);
    close_checked(s);
}

COMPILED(variance_survives_a_large_mean_and_an_outlier_in_first_place)
{
    enum { COUNT = 300000 };
    static double x[COUNT];
    stride_session *s = open_on(target);
    for (int outlier = 0; outlier < 2; outlier++) {
        uint64_t seed = 3;
        for (int i = 0; i < COUNT; i++)
            values[i] = x[i] = outlier && !i ? 0 : 1e9 + random_real(&seed);
        double got = read_double(stride_var(stride_upload(s, x, STRIDE_F64, STRIDE_SHAPE(COUNT)),
                                            STRIDE_ALL_AXES, 1, false));
        double want = (double)creall(reference_reduce(CODE(VAR), STRIDE_F64, values, COUNT, 1));
        cr_expect_leq(fabs(got / want - 1), 1e-13, "%.17g, not %.17g", got, want);
    }
    close_checked(s);
}

COMPILED(nan_wins_and_infinities_add_up)
{
    stride_session *s = open_on(target);
    const double rows[][4] = {{1, NAN, 9, NAN},
                              {INFINITY, 2, 3, INFINITY},
                              {-INFINITY, -INFINITY, -INFINITY, -INFINITY},
                              {1e300, 1e300, 1e-300, -1e-300}};
    stride_array x = stride_upload(s, rows, STRIDE_F64, STRIDE_SHAPE(4, 4));
    expect_values(stride_max(x, STRIDE_AXES(1), false), NAN, INFINITY, -INFINITY, 1e300);
    expect_values(stride_argmax(x, STRIDE_AXES(1), false), 1, 0, 0, 0);
    expect_values(stride_argmin(x, STRIDE_AXES(1), false), 1, 1, 0, 3);
    expect_values(stride_sum(x, STRIDE_AXES(1), false), NAN, INFINITY, -INFINITY, 2e300);
    expect_values(stride_argmax(stride_at(x, "::-1, ::-1"), STRIDE_ALL_AXES, false), 12);
    cr_expect_float_eq(read_double(stride_at(stride_prod(x, STRIDE_AXES(1), false), "3")), -1,
                       1e-15);
    close_checked(s);
}

Test(reductions, no_elements_give_the_identity_or_an_error)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(2, 0));
    expect_values(stride_sum(x, STRIDE_AXES(1), false), 0, 0);
    expect_values(stride_prod(x, STRIDE_AXES(-1), false), 1, 1);
    expect_values(stride_any(x, STRIDE_ALL_AXES, false), 0);
    expect_values(stride_all(x, STRIDE_ALL_AXES, true), 1);
    expect_values(stride_mean(x, STRIDE_AXES(1), false), NAN, NAN);
    expect_values(stride_std(x, STRIDE_ALL_AXES, 0, false), NAN);
    assert_ok(s, stride_read(stride_max(x, STRIDE_AXES(0), false), NULL, 0));
    expect_error(s, stride_check(stride_max(x, STRIDE_AXES(1), false)), STRIDE_ERROR_VALUE,
                 "axis 1 of shape (2, 0)");
    expect_error(s, stride_check(stride_sum(x, STRIDE_AXES(2), false)), STRIDE_ERROR_INDEX,
                 "axis 2");
    expect_error(s, stride_check(stride_sum(x, STRIDE_AXES(1, -1), false)), STRIDE_ERROR_VALUE,
                 "twice");
    close_checked(s);
}

COMPILED(indices_past_32_bits_are_right)
{
    const int64_t side = 65537, count = side * side;
    stride_session *s = open_on(target);
    if (stride_devices(s, NULL)->memory_limit < 3 * (uint64_t)count) {
        stride_close(s);
        cr_skip_test("on %s: it needs 12 GiB", target_name(target));
    }
    stride_array x = stride_ones(s, STRIDE_U8, STRIDE_SHAPE(side, side));
    stride_array last = stride_at(x, "::-1, -1");
    stride_assign(last,
                  stride_add(last, stride_equal(stride_arange(s, STRIDE_I64, 0, side, 1), 0)));
    expect_values(stride_at(x, "-2:, -2:"), 1, 1, 1, 2);
    expect_values(stride_sum(last, STRIDE_ALL_AXES, false), (double)side + 1);
    /* Imitating a GPU's threads, a CPU would take minutes over all of it. */
    if (target != OPENCL_GPU_SHAPE) {
        expect_values(stride_sum(x, STRIDE_ALL_AXES, false), (double)count + 1);
        expect_values(stride_argmax(x, STRIDE_ALL_AXES, false), (double)count - 1);
    }
    close_checked(s);
}
