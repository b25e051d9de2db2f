/* tests/batching.c: jobs that share launches, and sessions that share a device. */
#include <signal.h>

#include "tests/support/process.h"

enum { JOBS = 300, LENGTH_OF_EACH = 70 };

static stride_array numbers(stride_session *s, int count)
{
    static float values[JOBS + LENGTH_OF_EACH];
    for (int i = 0; i < count; i++)
        values[i] = (float)i;
    return stride_upload(s, values, STRIDE_F32, STRIDE_SHAPE(count));
}

/* Each job has a length of its own, or the planner would make one job of several. */
EVERY_DEVICE(batching, independent_jobs_share_launches_and_dependent_ones_keep_their_order)
{
    stride_session *s = open_on(target);
    stride_array x = numbers(s, JOBS + LENGTH_OF_EACH), highest[JOBS];
    /* The first round compiles. */
    stride_counters before = {0};
    for (int round = 0; round < 2; round++) {
        before = counters(s);
        for (int i = 0; i < JOBS; i++) {
            stride_array doubled = stride_multiply(stride_at(x, "1:%d", i + LENGTH_OF_EACH), 2);
            highest[i] = stride_max(stride_at(doubled, "1:"), STRIDE_ALL_AXES, false);
        }
    }
    stride_counters after = counters(s);
    cr_expect_eq(after.jobs - before.jobs, 2 * JOBS);
    cr_expect_lt(after.launches - before.launches, JOBS / 8);
    for (int i = 0; i < JOBS; i += 23)
        expect_values(highest[i], 2 * (i + LENGTH_OF_EACH - 1));
    close_checked(s);
}

Test(batching, it_can_be_turned_off)
{
    setenv("STRIDE_BATCH", "0", true);
    stride_session *s = open_on(INTERPRETER);
    stride_array x = numbers(s, JOBS);
    for (int i = 1; i < JOBS; i++)
        stride_negative(stride_at(x, ":%d", i));
    cr_expect_eq(counters(s).launches, JOBS - 1);
    close_checked(s);
}

ON_TARGETS(batching, a_fault_in_a_shared_launch_fails_only_its_own_job, OPENCL, CUDA, CUDA_STAND_IN)
{
    static const stride_kernel pick = {"pick", "in a, out x, at", "x(i) = a(at);"};
    stride_session *s = open_on(target);
    stride_array a = numbers(s, 20), x[40];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < LENGTH(x); i++)
            x[i] = numbers(s, 1);
        stride_counters before = counters(s);
        for (int i = 0; i < LENGTH(x); i++)
            stride_run(&pick, 1, STRIDE_OPERANDS(a, x[i], i % 2 ? i / 2 : i + 20));
        for (int i = 0; i < LENGTH(x); i += 2) {
            expect_error(s, stride_read(x[i], &(float){0}, 4), STRIDE_ERROR_INDEX, "out of bounds");
            cr_expect_eq(strtol(stride_error(s) + strlen("pick: index"), NULL, 10), i + 20);
            expect_values(x[i + 1], i >> 1);
        }
        cr_expect_lt(counters(s).launches - before.launches, 5);
    }
    close_checked(s);
}

Test(batching, sessions_share_launches_and_keep_their_own_values)
{
    enum { SESSIONS = 16 };
    struct daemon daemon;
    stride_session *sessions[SESSIONS];
    stride_array results[SESSIONS];
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    for (int i = 0; i < SESSIONS; i++) {
        sessions[i] = process_connect(&daemon);
        results[i] = stride_add(numbers(sessions[i], 2), 0);
        assert_ok(sessions[i], stride_sync(sessions[i]));
    }
    pid_t worker = process_child_of(daemon.pid);
    cr_assert(worker && !kill(worker, SIGSTOP));
    for (int i = 0; i < SESSIONS; i++) {
        results[i] = stride_add(results[i], 10 * i);
        assert_ok(sessions[i], stride_flush(sessions[i]));
    }
    cr_assert(!kill(worker, SIGCONT));
    uint64_t launches = 0;
    for (int i = 0; i < SESSIONS; i++) {
        expect_values(results[i], 10 * i, 10 * i + 1);
        launches += counters(sessions[i]).launches - 1;
        close_checked(sessions[i]);
    }
    cr_expect_lt(launches, SESSIONS / 2);
    process_stop_daemon(&daemon);
}

Test(batching, blocks_that_waiting_jobs_hold_back_do_not_use_up_the_limit)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, WORDS("--memory-limit", "64K"), NULL);
    stride_session *s = process_connect(&daemon);
    stride_array x = stride_ones(s, STRIDE_I64, STRIDE_SHAPE(2048));
    for (int i = 0; i < 50; i++) {
        stride_array next = stride_cumulative_max(x, 0, NULL);
        stride_free(x);
        x = next;
    }
    expect_values(stride_at(x, "-1"), 1);
    close_checked(s);
    process_stop_daemon(&daemon);
}

/* A stencil has extra jobs in its launch, and new memory that is its own only after the last slice.
 */
EVERY_DEVICE(batching, a_long_launch_goes_in_slices_beside_another_sessions_small_jobs)
{
    enum { SIDE = 4001 };
    stride_session *s = open_on(target), *other = open_on(target);
    int side = target == CUDA ? 8 * SIDE : SIDE;
    stride_array row = stride_astype(stride_arange(s, STRIDE_I32, 0, side, 1), STRIDE_F32);
    stride_array u = stride_copy(stride_broadcast_to(row, STRIDE_SHAPE(side, side)));
    stride_counters before = counters(s);
    expect_values(stride_negative(numbers(other, 2)), 0, -1);
    stride_scope scope = stride_begin(s);
    stride_assign(stride_at(u, "1:, 1:-1"),
                  stride_add(stride_at(u, ":-1, :-2"), stride_at(u, ":-1, 2:")));
    stride_end(scope);
    stride_counters after = counters(s);
    cr_expect(after.jobs == before.jobs + 1 && after.launches > before.launches + 2, "%d launches",
              (int)(after.launches - before.launches));
    expect_values(stride_sum(stride_equal(u, row), STRIDE_ALL_AXES, false), 3 * side - 2);
    expect_values(
        stride_all(stride_equal(stride_at(u, "1:, 1:-1"), stride_at(stride_add(row, row), "1:-1")),
                   STRIDE_ALL_AXES, false),
        1);
    close_checked(s);
    close_checked(other);
}
