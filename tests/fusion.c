/* tests/fusion.c: what must fuse, counted in jobs and stored temporaries. */
#include "tests/support/fixture.h"
#include "tests/support/number.h"

#define COUNTED(name) ON_TARGETS(fusion, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)

static void expect_work(stride_session *s, stride_counters *before, uint64_t jobs,
                        uint64_t temporaries, int line)
{
    stride_counters after = counters(s);
    cr_expect_eq(after.jobs - before->jobs, jobs, "line %d: %d jobs", line,
                 (int)(after.jobs - before->jobs));
    cr_expect_eq(after.stored_temporaries - before->stored_temporaries, temporaries,
                 "line %d: %d stored temporaries", line,
                 (int)(after.stored_temporaries - before->stored_temporaries));
    *before = after;
}

/* Since *before, which moves on. */
#define expect_work(s, before, jobs, temporaries) \
    expect_work(s, before, jobs, temporaries, __LINE__)

/* Frees the expression's temporaries. */
#define ALONE(s, expression)                   \
    __extension__({                            \
        stride_scope scope_ = stride_begin(s); \
        stride_end_with(scope_, (expression)); \
    })

static void heat_step(stride_session *s, stride_array u)
{
    stride_scope step = stride_begin(s);
    stride_array ns = stride_add(stride_at(u, ":-2, 1:-1"), stride_at(u, "2:, 1:-1"));
    stride_array ew = stride_add(stride_at(u, "1:-1, :-2"), stride_at(u, "1:-1, 2:"));
    stride_assign(stride_at(u, "1:-1, 1:-1"), stride_multiply(0.25, stride_add(ns, ew)));
    stride_end(step);
}

EVERY_DEVICE(fusion, a_heat_step_is_one_launch_with_the_bits_of_a_plain_loop)
{
    enum { ROWS = 131, COLUMNS = 259, STEPS = 1000 }; /* several windows */
    static float want[2][ROWS][COLUMNS], got[ROWS][COLUMNS];
    uint64_t seed = 1;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            want[0][i][j] = want[1][i][j] = (float)random_real(&seed);
    stride_session *s = open_on(target);
    stride_array u = stride_upload(s, want[0], STRIDE_F32, STRIDE_SHAPE(ROWS, COLUMNS));
    for (int t = 0; t < STEPS; t++) {
        heat_step(s, u);
        float (*from)[COLUMNS] = want[t % 2], (*to)[COLUMNS] = want[!(t % 2)];
        for (int i = 1; i < ROWS - 1; i++)
            for (int j = 1; j < COLUMNS - 1; j++)
                to[i][j] =
                    0.25F * ((from[i - 1][j] + from[i + 1][j]) + (from[i][j - 1] + from[i][j + 1]));
    }
    assert_ok(s, stride_read(u, got, sizeof got));
    cr_expect_arr_eq(got, want[STEPS % 2], sizeof got);
    stride_counters total = counters(s);
    cr_expect_eq(total.jobs, STEPS);
    cr_expect_eq(total.stored_temporaries, 0);
    cr_expect_leq(total.compiles, 1);
    close_checked(s);
}

COUNTED(chains_casts_slices_and_rolls_of_pending_values_are_one_launch)
{
    stride_session *s = open_on(target);
    stride_array x =
        stride_upload(s, (const int32_t[]){1, 2, 3, 4, 5, 6}, STRIDE_I32, STRIDE_SHAPE(2, 3));
    stride_counters before = counters(s);

    expect_values(ALONE(s, stride_divide(stride_flip(stride_add(x, 1), STRIDE_ALL_AXES), 2)), 3.5,
                  3, 2.5, 2, 1.5, 1);
    expect_work(s, &before, 1, 0);
    expect_values(ALONE(s, stride_add(stride_matrix_transpose(stride_square(x)),
                                      stride_arange(s, STRIDE_F32, 0, 2, 1))),
                  1, 17, 4, 26, 9, 37);
    expect_work(s, &before, 1, 0);
    expect_values(ALONE(s, stride_subtract(
                               stride_roll(stride_negative(x), STRIDE_LIST(1), STRIDE_AXES(1)), x)),
                  -4, -3, -5, -10, -9, -11);
    expect_work(s, &before, 1, 0);
    expect_values(ALONE(s, stride_abs(stride_at(
                               stride_reshape(stride_subtract(x, 4), STRIDE_SHAPE(6)), "::2"))),
                  3, 1, 1);
    expect_work(s, &before, 1, 0);
    close_checked(s);
}

COUNTED(a_reduction_takes_in_its_producers)
{
    stride_session *s = open_on(target);
    stride_array x =
        stride_upload(s, (const double[]){1, 2, 3, 4, 5, 6}, STRIDE_F64, STRIDE_SHAPE(2, 3));
    stride_counters before = counters(s);
    expect_values(
        ALONE(s, stride_sum(stride_multiply(x, stride_at(x, "::-1")), STRIDE_AXES(1), false)), 32,
        32);
    expect_work(s, &before, 1, 0);
    expect_values(
        ALONE(s, stride_argmin(stride_abs(stride_subtract(x, 4.2)), STRIDE_ALL_AXES, false)), 3);
    expect_work(s, &before, 1, 0);
    close_checked(s);
}

COUNTED(results_that_are_kept_share_a_launch)
{
    stride_session *s = open_on(target);
    stride_array x = stride_upload(s, (const float[]){1, 4, 9}, STRIDE_F32, STRIDE_SHAPE(3));
    stride_counters before = counters(s);
    stride_array root = stride_sqrt(x), sum = stride_add(root, x), negated = stride_negative(x);
    expect_work(s, &before, 1, 0);
    expect_values(root, 1, 2, 3);
    expect_values(sum, 2, 6, 12);
    expect_values(negated, -1, -4, -9);
    close_checked(s);
}

COUNTED(work_that_changes_nothing_is_not_launched)
{
    stride_session *s = open_on(target);
    stride_array x = stride_upload(s, (const float[]){1, 2, 3, 4}, STRIDE_F32, STRIDE_SHAPE(4));
    stride_counters before = counters(s);
    stride_assign(stride_at(x, "1:"), stride_at(x, "1:"));
    stride_free(stride_exp(x));
    stride_free(stride_zeros(s, STRIDE_F64, STRIDE_SHAPE(1 << 20, 1 << 20)));
    stride_add(stride_at(x, "2:2"), 1);
    expect_work(s, &before, 0, 0);
    /* One for each part, and none for the zeros behind them. */
    expect_values(stride_concat((const stride_array[]){x, stride_at(x, "::-2")}, 2, 0), 1, 2, 3, 4,
                  4, 2);
    expect_work(s, &before, 2, 0);
    close_checked(s);
}

COUNTED(an_update_in_place_is_one_launch)
{
    stride_session *s = open_on(target);
    stride_array x =
        stride_upload(s, (const int64_t[]){1, 2, 3, 4, 5}, STRIDE_I64, STRIDE_SHAPE(5));
    stride_counters before = counters(s);
    stride_scope scope = stride_begin(s);
    stride_assign(stride_at(x, "::2"), stride_multiply(stride_at(x, "::2"), 10));
    stride_end(scope);
    expect_work(s, &before, 1, 0);
    stride_assign(x, stride_at(x, "::-1"));
    expect_work(s, &before, 1, 0);
    stride_assign(stride_at(x, "1:"), stride_at(x, ":-1"));
    expect_work(s, &before, 1, 0);
    expect_values(x, 50, 50, 4, 30, 2);
    close_checked(s);
}

COUNTED(without_fusion_each_operation_is_a_launch)
{
    stride_session *s = open_with(target, true);
    stride_array u = stride_ones(s, STRIDE_F32, STRIDE_SHAPE(4, 5));
    stride_counters before = counters(s);
    heat_step(s, u);
    expect_work(s, &before, 5, 4);
    close_checked(s);
}

/* Too many terms, operands and outputs for one job. */
COUNTED(a_job_past_its_limits_is_split)
{
    enum { PARTS = 300 };
    stride_session *s = open_on(target);
    stride_scope scope = stride_begin(s);
    stride_array total = stride_zeros(s, STRIDE_I32, STRIDE_SHAPE(2));
    for (int32_t i = 0; i < PARTS; i++)
        total = stride_add(
            total, stride_multiply(
                       stride_upload(s, (const int32_t[]){i, 1}, STRIDE_I32, STRIDE_SHAPE(2)), 3));
    expect_values(stride_end_with(scope, total), 1.5 * PARTS * (PARTS - 1), 3 * PARTS);
    uint64_t jobs = counters(s).jobs;
    cr_expect(jobs > 1 && jobs < 10, "%d jobs", (int)jobs);
    close_checked(s);
}

Test(fusion, a_long_loop_compiles_a_few_programs)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = stride_zeros(s, STRIDE_I32, STRIDE_SHAPE(3));
    for (int t = 0; t < 20000; t++) {
        stride_array next = ALONE(s, stride_add(stride_roll(x, STRIDE_LIST(t), STRIDE_AXES(0)), 1));
        stride_free(x);
        x = next;
    }
    expect_values(x, 20000, 20000, 20000);
    stride_counters total = counters(s);
    cr_expect_lt(total.compiles, 40, "%d programs", (int)total.compiles);
    cr_expect_lt(total.jobs, 400, "%d jobs", (int)total.jobs);
    close_checked(s);
}
