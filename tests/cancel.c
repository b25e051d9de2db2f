/* tests/cancel.c: dropping queued work. */
#include <unistd.h>

#include "tests/support/handles.h"
#include "tests/support/process.h"

/* Each step is a launch that takes the interpreter some tenths of a second. */
static void queue_slow_steps(stride_array x, int count)
{
    while (count--) {
        stride_scope step = stride_begin(x.session);
        stride_assign(x, stride_add(x, 1));
        stride_end(step);
        stride_flush(x.session);
    }
}

Test(cancel, dropped_results_are_marked_and_the_rest_is_intact)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    stride_session *s = process_connect(&daemon), *other = process_connect(&daemon);
    stride_array x = counting(s, STRIDE_SHAPE(1 << 19)), input = counting(s, STRIDE_SHAPE(3));
    stride_array theirs = stride_negative(counting(other, STRIDE_SHAPE(2)));
    /* Far more than the daemon reads ahead, so the request itself waits behind them. */
    queue_slow_steps(x, 1000);
    stride_array late = stride_negative(input), uploaded = counting(s, STRIDE_SHAPE(2));
    int32_t got[3];
    stride_ticket *ticket = stride_read_async(late, got, sizeof got);
    uint64_t before = counters(other).jobs;
    assert_ok(s, stride_cancel(s));
    cr_expect_lt(counters(s).jobs, 500);

    expect_error(s, stride_wait(ticket), STRIDE_ERROR_CANCELLED, "was cancelled");
    expect_read_fails(s, stride_add(stride_at(x, "0"), 1), STRIDE_ERROR_CANCELLED, "was cancelled");
    expect_values(uploaded, 0, 1);
    expect_values(stride_negative(input), 0, -1, -2);
    stride_assign(late, 5);
    expect_values(late, 5, 5, 5);
    expect_values(theirs, 0, -1);
    cr_expect_eq(counters(other).jobs, before);
    close_checked(s);
    close_checked(other);
    process_stop_daemon(&daemon);
}

Test(cancel, it_can_be_repeated_on_a_private_daemon_and_keeps_other_failures)
{
    stride_session *s = stride_connect("private:");
    stride_array x = counting(s, STRIDE_SHAPE(2));
    for (int round = 0; round < 3; round++) {
        stride_array dropped = stride_negative(x);
        assert_ok(s, stride_cancel(s));
        expect_read_fails(s, dropped, STRIDE_ERROR_CANCELLED, "was cancelled");
    }
    cr_expect_eq(counters(s).compiles, 0);
    stride_add(x, counting(s, STRIDE_SHAPE(3)));
    expect_error(s, stride_cancel(s), STRIDE_ERROR_VALUE, "add");
    expect_values(x, 0, 1);
    close_checked(s);
}
