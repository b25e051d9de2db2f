/* tests/errors.c: no silent wrong answer, whatever fails. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/handles.h"
#include "tests/support/process.h"

enum { MIB = 1 << 20 };

static void fused_or_not(void (*body)(stride_session *s))
{
    for (int unfused = 0; unfused < 2; unfused++) {
        stride_session *s = open_with(INTERPRETER, unfused);
        body(s);
        close_checked(s);
    }
}

/* Defines a test whose body gets a session `s`, and must leave no failure unread. */
#define FUSED_OR_NOT(name)                      \
    static void name##_body(stride_session *s); \
    Test(errors, name)                          \
    {                                           \
        fused_or_not(name##_body);              \
    }                                           \
    static void name##_body(stride_session *s)

/* Four elements, from an operation that only the device can find fault with. */
static stride_array bad_power(stride_session *s, int32_t exponent)
{
    return stride_pow(
        2, stride_upload(s, (int32_t[]){1, 2, exponent, 3}, STRIDE_I32, STRIDE_SHAPE(4)));
}

static stride_array bytes_of(stride_session *s, int64_t size)
{
    void *zeros = calloc((size_t)size, 1);
    stride_array x = stride_upload(s, zeros, STRIDE_U8, STRIDE_SHAPE(size));
    free(zeros);
    return x;
}

FUSED_OR_NOT(a_failed_handle_is_passed_along_to_the_read)
{
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    stride_array bad = stride_add(x, stride_matrix_transpose(x));
    bad = stride_roll(stride_at(stride_sqrt(bad), "::-1"), STRIDE_LIST(1), STRIDE_ALL_AXES);
    bad = stride_sum(stride_concat((stride_array[]){x, bad}, 2, 0), STRIDE_ALL_AXES, false);
    expect_read_fails(s, stride_where(x, 1, stride_copy(bad)), STRIDE_ERROR_VALUE,
                      "add: shapes (2, 3) and (3, 2) do not broadcast");
    expect_values(x, 0, 1, 2, 3, 4, 5);
}

FUSED_OR_NOT(a_mark_spreads_to_all_that_is_computed_from_it_and_no_further)
{
    stride_array x = counting(s, STRIDE_SHAPE(4)), y = counting(s, STRIDE_SHAPE(4));
    stride_array bad = bad_power(s, -3), beside = stride_add(x, 1);
    stride_assign(stride_at(y, "0"), stride_at(bad, "0"));
    const stride_array all[] = {bad,
                                stride_at(bad, ":0"),
                                stride_multiply(bad, 0),
                                stride_where(true, x, bad),
                                stride_max(stride_add(bad, x), STRIDE_ALL_AXES, false),
                                stride_roll(bad, STRIDE_LIST(1), STRIDE_AXES(0)),
                                stride_at(stride_concat((stride_array[]){bad, x}, 2, 0), "4:"),
                                stride_sliding_windows(bad, 0, 2),
                                stride_at(y, "1:")};
    for (int i = 0; i < LENGTH(all); i++)
        expect_read_fails(s, all[i], STRIDE_ERROR_VALUE, "negative power -3");
    expect_read_fails(s, stride_negative(y), STRIDE_ERROR_VALUE, "negative power -3");
    expect_values(beside, 1, 2, 3, 4);
    expect_values(x, 0, 1, 2, 3);
}

FUSED_OR_NOT(the_first_error_on_the_device_wins)
{
    stride_array first = bad_power(s, -1), second = bad_power(s, -2);
    expect_read_fails(s, stride_add(second, first), STRIDE_ERROR_VALUE, "power -1");
    expect_read_fails(s, stride_pow(first, stride_negative(first)), STRIDE_ERROR_VALUE, "power -1");
    expect_read_fails(s, second, STRIDE_ERROR_VALUE, "power -2");
    stride_assign(stride_at(first, ":2"), stride_at(second, ":2"));
    expect_read_fails(s, first, STRIDE_ERROR_VALUE, "power -1");
}

FUSED_OR_NOT(the_first_error_in_the_library_wins)
{
    stride_array x = counting(s, STRIDE_SHAPE(4));
    stride_array first = stride_at(x, "11"), second = stride_at(x, "22");
    expect_read_fails(s, stride_add(second, first), STRIDE_ERROR_INDEX, "index 11");
    expect_read_fails(s, stride_concat((stride_array[]){x, second, first}, 3, 0),
                      STRIDE_ERROR_INDEX, "index 11");
    expect_read_fails(s, second, STRIDE_ERROR_INDEX, "index 22");
}

FUSED_OR_NOT(only_overwriting_a_whole_base_clears_its_mark)
{
    const int32_t data[] = {5, 6, 7, 8};
    stride_array x = bad_power(s, -1);
    stride_assign(stride_at(x, "1:"), 0);
    stride_write(stride_at(x, ":3"), data, 12);
    expect_read_fails(s, x, STRIDE_ERROR_VALUE, "power -1");
    stride_assign(x, x);
    stride_assign(x, stride_add(stride_at(x, "::-1"), 1));
    expect_read_fails(s, x, STRIDE_ERROR_VALUE, "power -1");

    stride_array earlier = stride_copy(x);
    stride_assign(stride_at(x, "::-1"), counting(s, STRIDE_SHAPE(4)));
    expect_values(x, 3, 2, 1, 0);
    expect_read_fails(s, earlier, STRIDE_ERROR_VALUE, "power -1");
    stride_write(stride_at(earlier, "::-1"), data, sizeof data);
    expect_values(earlier, 8, 7, 6, 5);
}

FUSED_OR_NOT(a_refused_write_marks_its_base)
{
    stride_array x = counting(s, STRIDE_SHAPE(4)), before = stride_add(x, 1);
    cr_expect_eq(stride_assign(x, stride_at(x, "1:")), STRIDE_ERROR_VALUE);
    expect_read_fails(s, stride_add(x, 1), STRIDE_ERROR_VALUE, "assign: shape (3,) does not");
    expect_values(before, 1, 2, 3, 4);
    stride_assign(x, 0);
    cr_expect_eq(stride_assign(stride_at(stride_at(x, "9"), "..."), 1), STRIDE_ERROR_INDEX);
    expect_read_fails(s, x, STRIDE_ERROR_INDEX, "index 9");
    stride_assign(x, 0);
    cr_expect_eq(stride_assign(stride_sliding_windows(x, 0, 2), 1), STRIDE_ERROR_VALUE);
    expect_read_fails(s, x, STRIDE_ERROR_VALUE, "overlaps itself");
    stride_assign(x, 0);
    cr_expect_eq(
        stride_write(stride_broadcast_to(stride_at(x, "0"), STRIDE_SHAPE(2)), "1234567", 8),
        STRIDE_ERROR_VALUE);
    expect_read_fails(s, x, STRIDE_ERROR_VALUE, "write: the output view int32 (2,)");
    stride_assign(x, 0);
    cr_expect_eq(stride_assign(x, stride_bitwise_and(x, 0.5)), STRIDE_ERROR_TYPE);
    expect_read_fails(s, x, STRIDE_ERROR_TYPE, "bitwise_and: not defined for int32 and float64");
    stride_assign(x, 7);
    expect_values(x, 7, 7, 7, 7);
}

FUSED_OR_NOT(a_write_to_an_unknown_base_fails_the_next_read_or_sync)
{
    stride_array x = counting(s, STRIDE_SHAPE(2)), stale = stride_at(x, ":");
    stride_array large = bytes_of(s, 3L * MIB);
    stride_free(stale);
    cr_expect_eq(stride_assign(stale, 1), STRIDE_ERROR_HANDLE);
    expect_read_fails(s, large, STRIDE_ERROR_HANDLE, "is stale");
    expect_values(x, 0, 1);
    cr_expect_eq(stride_assign((stride_array){0}, x), STRIDE_ERROR_HANDLE);
    expect_error(s, stride_sync(s), STRIDE_ERROR_HANDLE, "assign: a handle is all zeros");
    expect_values(x, 0, 1);
}

FUSED_OR_NOT(a_sync_reports_once_the_first_failure_that_nobody_read)
{
    stride_array seen = bad_power(s, -1), unseen = bad_power(s, -2);
    bad_power(s, -3);
    expect_read_fails(s, seen, STRIDE_ERROR_VALUE, "power -1");
    expect_error(s, stride_sync(s), STRIDE_ERROR_VALUE, "power -2");
    assert_ok(s, stride_sync(s));
    expect_read_fails(s, unseen, STRIDE_ERROR_VALUE, "power -2");

    stride_free(bad_power(s, -4));
    expect_error(s, stride_sync(s), STRIDE_ERROR_VALUE, "power -4");
    for (int i = 0; i < 1000; i++)
        stride_free(stride_at(seen, "%d", 50 + i));
    expect_error(s, stride_sync(s), STRIDE_ERROR_INDEX, "index 50 ");
}

FUSED_OR_NOT(a_failure_in_the_daemon_does_not_hide_one_in_the_library)
{
    stride_at(counting(s, STRIDE_SHAPE(2)), "5");
    bad_power(s, -1);
    expect_error(s, stride_sync(s), STRIDE_ERROR_VALUE, "power -1");
    expect_error(s, stride_sync(s), STRIDE_ERROR_INDEX, "index 5");
}

FUSED_OR_NOT(a_stale_handle_is_an_error_even_when_its_slot_is_in_use_again)
{
    stride_array old = counting(s, STRIDE_SHAPE(3)), view = stride_at(old, "1:");
    stride_free(old);
    stride_array fresh = counting(s, STRIDE_SHAPE(3));
    cr_expect_eq(fresh.slot, old.slot);
    expect_read_fails(s, old, STRIDE_ERROR_HANDLE, "is stale");
    expect_refused(s, stride_add(fresh, old), STRIDE_ERROR_HANDLE, "add: handle");
    stride_free(old);
    expect_error(s, stride_sync(s), STRIDE_ERROR_HANDLE, "free: handle");
    stride_free((stride_array){0});
    expect_values(fresh, 0, 1, 2);
    expect_values(view, 1, 2);
}

FUSED_OR_NOT(a_handle_from_another_session_is_an_error)
{
    stride_session *other = open_on(INTERPRETER);
    stride_array ours = counting(s, STRIDE_SHAPE(2)), theirs = counting(other, STRIDE_SHAPE(2));
    expect_read_fails(s, stride_add(ours, theirs), STRIDE_ERROR_HANDLE, "another session");
    expect_values(theirs, 0, 1);
    close_checked(other);
}

FUSED_OR_NOT(a_scope_frees_all_but_its_result)
{
    stride_array x = counting(s, STRIDE_SHAPE(3));
    stride_scope outer = stride_begin(s);
    stride_scope inner = stride_begin(s);
    stride_array doubled = stride_add(x, x),
                 tail = stride_end_with(inner, stride_at(doubled, "1:"));
    expect_refused(s, doubled, STRIDE_ERROR_HANDLE, "its scope has ended");
    expect_values(tail, 2, 4);
    stride_scope forgotten = stride_begin(s);
    stride_array inside = stride_copy(x);
    expect_values(stride_end_with(outer, x), 0, 1, 2);
    expect_refused(s, tail, STRIDE_ERROR_HANDLE, "stale");
    expect_refused(s, inside, STRIDE_ERROR_HANDLE, "stale");
    stride_end(forgotten);
    expect_error(s, stride_sync(s), STRIDE_ERROR_HANDLE, "the scope has ended already");

    stride_scope failing = stride_begin(s);
    expect_read_fails(s, stride_end_with(failing, stride_at(x, "3")), STRIDE_ERROR_INDEX,
                      "index 3");
}

EVERY_DEVICE(errors, the_device_finds_a_negative_integer_power)
{
    for (int unfused = 0; unfused < 2; unfused++) {
        stride_session *s = open_with(target, unfused);
        expect_read_fails(s, bad_power(s, -7), STRIDE_ERROR_VALUE,
                          "pow: integers cannot be raised to the negative power -7");
        expect_values(bad_power(s, 0), 2, 4, 1, 8);
        expect_refused(s, stride_pow(counting(s, STRIDE_SHAPE(2)), -2), STRIDE_ERROR_VALUE,
                       "negative power -2");
        close_checked(s);
    }
}

Test(errors, running_out_of_memory_marks_the_array_and_harms_nothing_else)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, WORDS("--memory-limit", "4M"), NULL);
    stride_session *s = process_connect(&daemon), *other = process_connect(&daemon);
    cr_expect_eq(stride_devices(s, NULL)->memory_limit, 4L * MIB);
    stride_array held = bytes_of(s, 3L * MIB), late = bytes_of(s, 2L * MIB);
    expect_read_fails(s, late, STRIDE_ERROR_MEMORY,
                      "upload: no room for 2097152 bytes on opencl:0, where arrays hold 3145728 of "
                      "the limit of 4194304");
    stride_array huge = stride_zeros(s, STRIDE_C128, STRIDE_SHAPE(1L << 48));
    expect_read_fails(s, stride_at(huge, "0"), STRIDE_ERROR_MEMORY, "4503599627370496 bytes");
    assert_ok(s, read_status(held));
    expect_values(stride_add(counting(other, STRIDE_SHAPE(2)), 1), 1, 2);

    stride_free(held);
    stride_write(stride_at(late, ":4"), "part", 4);
    expect_read_fails(s, stride_at(late, "4:"), STRIDE_ERROR_MEMORY, "no room");
    stride_assign(late, 3);
    expect_values(stride_at(late, "-2:"), 3, 3);
    close_checked(s);
    close_checked(other);
    process_stop_daemon(&daemon);
}

Test(errors, memory_that_was_freed_is_there_for_the_next_upload)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, WORDS("--memory-limit", "4M"), NULL);
    stride_session *s = process_connect(&daemon);
    stride_array firsts[4];
    for (int i = 0; i < LENGTH(firsts); i++) {
        stride_scope scope = stride_begin(s);
        stride_array x = bytes_of(s, 3L * MIB - i * 500000L);
        firsts[i] = stride_end_with(scope, stride_add(stride_at(x, ":2"), i));
    }
    for (int i = 0; i < LENGTH(firsts); i++)
        expect_values(firsts[i], i, i);
    close_checked(s);
    process_stop_daemon(&daemon);
}

Test(errors, a_full_driver_gets_the_idle_memory_back_before_anything_fails)
{
    struct daemon daemon;
    process_start_daemon(&daemon, CUDA_STAND_IN, NULL, "STAND_IN_MEMORY=4194304");
    stride_session *s = process_connect(&daemon);
    stride_free(bytes_of(s, 3L * MIB));
    assert_ok(s, stride_sync(s));
    assert_ok(s, read_status(bytes_of(s, 2L * MIB)));
    cr_expect_eq(counters(s).memory_idle, 0);
    expect_read_fails(
        s, bytes_of(s, 3L * MIB), STRIDE_ERROR_MEMORY,
        "the driver has no room for 3145728 bytes on cuda:0, where arrays hold 2097152");
    expect_values(counting(s, STRIDE_SHAPE(2)), 0, 1);
    close_checked(s);
    process_stop_daemon(&daemon);
}

static void expect_every_call_to_fail(stride_session *s, stride_status status, const char *text)
{
    int32_t out;
    expect_error(s, stride_state(s), status, text);
    stride_scope scope = stride_begin(s);
    stride_array x =
        stride_add(counting(s, STRIDE_SHAPE(1)), stride_arange(s, STRIDE_I32, 0, 1, 1));
    expect_error(s, stride_assign(stride_at(x, "0"), 1), status, text);
    expect_error(s, stride_write(x, "1234", 4), status, text);
    expect_error(s, stride_wait(stride_read_async(x, &out, sizeof out)), status, text);
    expect_read_fails(s, stride_end_with(scope, stride_concat(&x, 1, 0)), status, text);
    stride_free(x);
    expect_error(s, stride_flush(s), status, text);
    expect_error(s, stride_sync(s), status, text);
    stride_close(s);
}

Test(errors, a_session_that_could_not_connect_fails_every_call)
{
    char url[200] = "unix:";
    process_enter_folder();
    expect_every_call_to_fail(stride_connect("unix:absent"), STRIDE_ERROR_CONNECTION,
                              "cannot reach a daemon at unix:absent: No such file");
    expect_every_call_to_fail(stride_connect("unix:"), STRIDE_ERROR_VALUE, "form unix:PATH");
    memset(url + strlen(url), 'x', 150);
    expect_every_call_to_fail(stride_connect(url), STRIDE_ERROR_RANGE, "has 150 bytes");
    expect_every_call_to_fail(NULL, STRIDE_ERROR_HANDLE, "there is no session");
}

Test(errors, a_bad_setting_is_named)
{
    static const struct {
        const char *variable, *value;
        stride_status status;
        const char *text;
    } cases[] = {
        {"STRIDE_URL", "nonsense", STRIDE_ERROR_VALUE, "the address \"nonsense\""},
        {"STRIDE_FUSE", "no", STRIDE_ERROR_VALUE, "STRIDE_FUSE is \"no\", and can be 1 or 0"},
        {"STRIDE_EXPLAIN", "2", STRIDE_ERROR_VALUE, "STRIDE_EXPLAIN is \"2\""},
        {"STRIDE_KERNEL_SHAPE", "GPU", STRIDE_ERROR_VALUE, "can be cpu or gpu"},
        {"STRIDE_DEVICE", "opencl:7", STRIDE_ERROR_DEVICE, "\"opencl:7\"; this node has opencl:0"},
        {"STRIDE_DEVICE", "cuda:0", STRIDE_ERROR_DEVICE, "cuda:0: this daemon has only the"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        const char *url = getenv(INTERPRETER_URL);
        cr_assert(url);
        setenv("STRIDE_URL", url, true);
        setenv(cases[i].variable, cases[i].value, true);
        expect_every_call_to_fail(stride_connect(NULL), cases[i].status, cases[i].text);
        setenv(cases[i].variable, "", true);
    }
    close_checked(open_default());
}

Test(errors, a_forked_child_fails_cleanly_and_leaves_the_session_to_its_parent)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = stride_add(counting(s, STRIDE_SHAPE(2)), 1);
    pid_t child = fork();
    if (!child) {
        bool clean = stride_assign(x, 9) == STRIDE_ERROR_CONNECTION &&
                     read_status(x) == STRIDE_ERROR_CONNECTION && strstr(stride_error(s), "fork");
        stride_free(x);
        stride_close(s);
        stride_session *own = stride_connect_with(
            &(stride_options){.url = getenv(INTERPRETER_URL), .device = "opencl:0"});
        _exit(!clean || read_status(stride_ones(own, STRIDE_I8, STRIDE_SHAPE(2))));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(status, 0);
    expect_values(x, 1, 2);
    close_checked(s);
}
