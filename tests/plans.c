/* tests/plans.c: windows that take a kept plan. programs/run.c repeats random ones too. */
#include "tests/support/model.h"
#include "tests/support/process.h"

Test(plans, a_steady_loop_plans_compiles_and_allocates_nothing)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    stride_session *s = process_connect(&daemon);
    stride_array x = stride_arange(s, STRIDE_I64, 0, 100, 1);
    stride_counters before = {0};
    for (int step = 0; step < 90; step++) {
        stride_scope scope = stride_begin(s);
        if (step == 5)
            before = counters(s);
        stride_array sliding = stride_at(x, "%d:%d", step, step + 10);
        stride_array running = stride_cumulative_sum(stride_multiply(sliding, step), 0, NULL);
        expect_values(stride_max(running, STRIDE_ALL_AXES, false), step * (10 * step + 45));
        stride_end(scope);
    }
    stride_counters after = counters(s);
    cr_expect_eq(after.plan_hits - before.plan_hits, 85);
    cr_expect_eq(after.plans, before.plans);
    cr_expect_eq(after.compiles, before.compiles);
    cr_expect_eq(after.allocations, before.allocations);
    close_checked(s);
    process_stop_daemon(&daemon);
}

/* The views are identical, disjoint, or overlap from either side, in one base or two. */
ON_TARGETS(plans, windows_of_one_structure_may_overlap_differently, INTERPRETER,
           INTERPRETER_GPU_SHAPE, CUDA)
{
    enum { SIZE = 8, WIDTH = 3, PLACES = SIZE - WIDTH + 1 };
    stride_session *s = open_on(target);
    stride_array bases[] = {stride_arange(s, STRIDE_U32, 0, SIZE, 1),
                            stride_arange(s, STRIDE_U32, 0, SIZE, 1)};
    uint32_t want[2][SIZE], got[SIZE], values[WIDTH];
    uint64_t random = 1;
    for (int i = 0; i < 2 * SIZE; i++)
        want[i / SIZE][i % SIZE] = (uint32_t)i % SIZE;
    for (int step = 0; step < 4000; step++) {
        stride_scope scope = stride_begin(s);
        stride_array views[3];
        uint32_t *places[3];
        for (int k = 0; k < 3; k++) {
            int base = !random_below(&random, 4), first = (int)random_below(&random, PLACES);
            views[k] = stride_at(bases[base], "%d:%d", first, first + WIDTH);
            places[k] = &want[base][first];
        }
        stride_assign(views[0], stride_add(stride_multiply(views[1], 2 * step + 1), views[2]));
        stride_assign(views[2], stride_add(views[0], step));
        stride_end(scope);
        for (int i = 0; i < WIDTH; i++)
            values[i] = places[1][i] * (uint32_t)(2 * step + 1) + places[2][i];
        memcpy(places[0], values, sizeof values);
        for (int i = 0; i < WIDTH; i++)
            places[2][i] = values[i] + (uint32_t)step;
        for (int base = 0; base < 2; base++)
            if (stride_read(bases[base], got, sizeof got) ||
                memcmp(got, want[base], sizeof got) != 0)
                cr_assert_fail("step %d, base %d: %s", step, base, stride_error(s));
    }
    cr_expect_gt(counters(s).plan_hits, 2000);
    close_checked(s);
}

/* Each window has two statuses, so the second's place matters. */
ON_TARGETS(plans, a_kept_plan_reports_its_own_faults, OPENCL, CUDA)
{
    static const stride_kernel pick = {"pick", "in a, out x, at", "x(i) = a(at);"};
    float values[20], got[2];
    stride_session *s = open_on(target);
    for (int i = 0; i < LENGTH(values); i++)
        values[i] = (float)i;
    stride_array a = stride_upload(s, values, STRIDE_F32, STRIDE_SHAPE(LENGTH(values)));
    for (int step = 0; step < 8; step++) {
        stride_array x[4];
        for (int i = 0; i < 4; i++)
            x[i] = stride_upload(s, values, STRIDE_F32, STRIDE_SHAPE(1));
        /* A write ends the window, but not the batch. */
        for (int i = 0; i < 4; i++) {
            stride_run(&pick, 1, STRIDE_OPERANDS(a, x[i], i == step % 4 ? 100 + step : i + step));
            if (i == 1)
                stride_write(stride_at(a, "0"), values, sizeof *values);
        }
        for (int i = 0; i < 4; i++)
            if (i == step % 4)
                expect_error(s, stride_read(x[i], got, sizeof got), STRIDE_ERROR_INDEX, "index 10");
            else
                expect_values(x[i], i + step);
    }
    cr_expect_geq(counters(s).plan_hits, 14);
    close_checked(s);
}
