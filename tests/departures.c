/* tests/departures.c: clients and daemons that leave, stall or die at a bad moment. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/link.h"
#include "tests/support/node.h"
#include "tests/support/raw.h"
#include "tests/support/reference.h"

enum { MIB = 1 << 20 };

static pid_t worker_pid(void)
{
    return (pid_t)node_state_of(geteuid())->pid;
}

/* Minutes of the interpreter's time. */
static void queue_long_work(stride_session *s)
{
    stride_array x = counting(s, STRIDE_SHAPE(MIB / 4));
    for (int i = 0; i < 3000; i++) {
        stride_scope step = stride_begin(s);
        stride_assign(x, stride_subtract(x, stride_max(x, STRIDE_ALL_AXES, false)));
        stride_end(step);
    }
    stride_flush(s);
}

/* It asks for far more than a socket holds. */
static struct raw *start_large_read(void)
{
    struct raw *raw = raw_open(node.url);
    Stride__Upload *upload =
        MESSAGE(Upload, upload, .handle = 1, .type = STRIDE__TYPE__U8, .count = MAX_PAYLOAD);
    Stride__Transfer *all = MESSAGE(Transfer, transfer, .handle = 1,
                                    .layout = MESSAGE(Layout, layout, .type = STRIDE__TYPE__U8,
                                                      REPEATED(shape, int64_t, MAX_PAYLOAD),
                                                      REPEATED(strides, int64_t, 1)));
    raw_send(raw, REQUEST(UPLOAD, .upload = upload, .payload = MAX_PAYLOAD), raw->payload);
    for (int i = 0; i < 20; i++)
        raw_send(raw, REQUEST(READ, .read = all), NULL);
    return raw;
}

static struct raw *start_upload(void)
{
    struct raw *raw = raw_open(node.url);
    Stride__Upload *upload =
        MESSAGE(Upload, upload, .handle = 1, .type = STRIDE__TYPE__U8, .count = MIB);
    raw_send(raw, REQUEST(UPLOAD, .upload = upload, .payload = MIB), NULL);
    raw_send_bytes(raw, raw->payload, MIB / 2);
    return raw;
}

Test(departures, stuck_sessions_hold_nobody_up_and_may_leave_in_mid_stream)
{
    node_start("");
    stride_session *steady = node_connect(geteuid()), *busy = node_connect(geteuid());
    pid_t worker = worker_pid();
    struct raw *reader = start_large_read(), *deaf = start_large_read(), *writer = start_upload();
    cr_assert(raw_receive(reader));
    queue_long_work(busy);
    alarm(60);
    stride_session *fresh = node_connect(geteuid());
    expect_to_work(fresh);
    close_checked(fresh);

    raw_close(reader);
    raw_close(deaf);
    raw_close(writer);
    stride_close(busy);
    assert_eventually(!node_memory_used(geteuid()));
    expect_to_work(steady);
    cr_expect_eq(worker_pid(), worker);
    close_checked(steady);
    node_stop();
}

Test(departures, thousands_of_clients_may_hang_up_just_as_their_answer_comes)
{
    uint64_t seed = 3;
    int32_t answer[64];
    node_start("");
    stride_session *steady = node_connect(geteuid());
    for (int i = 0; i < 2000; i++) {
        stride_session *s = stride_connect(node.url);
        stride_read_async(stride_negative(counting(s, STRIDE_SHAPE(64))), answer, sizeof answer);
        if (stride_state(s))
            cr_assert_fail("%s", stride_error(s));
        usleep((useconds_t)random_below(&seed, 400));
        stride_close(s);
        if (i % 100 == 0)
            expect_to_work(steady);
    }
    assert_eventually(node_state_of(geteuid())->n_sessions == 1);
    close_checked(steady);
    node_stop();
}

static int count_descriptors(pid_t pid)
{
    char path[40];
    int count = 0;
    (void)snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    cr_assert(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void fill_keep_and_wait(int report)
{
    stride_session *s = stride_connect(node.url);
    (void)signal(SIGINT, SIG_DFL);
    counting(s, STRIDE_SHAPE(MIB));
    if (stride_keep(counting(s, STRIDE_SHAPE(1024)), "x") || stride_sync(s))
        _exit(1);
    queue_long_work(s);
    _exit(write(report, "", 1) != 1 || pause());
}

Test(departures, a_killed_client_leaves_only_its_kept_array)
{
    int descriptors[2] = {};
    node_start("[tenants]\ndevice_memory = 7M");
    stride_session *same = node_connect(geteuid()), *other = node_connect(node_tenant());
    for (int round = 0; round < 20; round++) {
        int ends[2];
        cr_assert(!pipe(ends));
        pid_t client = fork();
        if (!client)
            fill_keep_and_wait(ends[1]);
        close(ends[1]);
        cr_assert_eq(read(ends[0], &(char){0}, 1), 1);
        close(ends[0]);
        cr_assert(!kill(client, round % 2 ? SIGINT : SIGKILL) &&
                  waitpid(client, NULL, 0) == client);
        assert_eventually(node_memory_used(geteuid()) == 4096);
        if (!round) {
            descriptors[0] = count_descriptors(worker_pid());
            descriptors[1] = count_descriptors(node.pid);
        }
    }
    assert_eventually(count_descriptors(worker_pid()) <= descriptors[0] &&
                      count_descriptors(node.pid) <= descriptors[1]);
    expect_to_work(same);
    expect_to_work(other);
    close_checked(same);
    close_checked(other);
    node_stop();
}

/* The shape makes its window unlike any other, and `variety` its program. */
static void run_long_window(stride_session *s, int length, int dead_operations, int variety)
{
    stride_scope scope = stride_begin(s);
    stride_array x = counting(s, STRIDE_SHAPE(length));
    for (int i = 0; i < dead_operations; i++)
        stride_free(stride_add(x, x));
    for (; variety; variety /= 2)
        x = variety % 2 ? stride_negative(x) : stride_abs(x);
    x = stride_end_with(scope, x);
    stride_flush(s);
    stride_free(x);
    stride_flush(s);
}

Test(departures, plans_and_programs_that_nobody_uses_are_forgotten)
{
    node_start("");
    for (int length = 1; length <= 1200; length += 100) {
        stride_session *s = node_connect(geteuid());
        for (int i = 0; i < 200; i++)
            run_long_window(s, length + i / 2, 450, length + i / 2);
        close_checked(s);
    }
    stride_session *s = node_connect(geteuid());
    run_long_window(s, 1200, 450, 1200);
    stride_counters recent = counters(s);
    cr_expect(recent.plan_hits == 1 && !recent.compiles && !recent.memory_used);
    run_long_window(s, 2, 450, 2);
    stride_counters old = counters(s);
    cr_expect(old.plans == 1 && old.compiles == 1);
    close_checked(s);
    node_stop();
}

Test(departures, a_daemon_that_dies_during_a_read_is_an_error_and_no_more)
{
    node_start("");
    stride_session *s = node_connect(geteuid());
    stride_array x = counting(s, STRIDE_SHAPE(MIB));
    int32_t *got = malloc(4L * MIB);
    pid_t worker = worker_pid();
    queue_long_work(s);
    stride_ticket *ticket = stride_read_async(x, got, 4L * MIB);
    cr_assert(!kill(node.pid, SIGKILL) && !kill(worker, SIGKILL) && waitpid(node.pid, NULL, 0));
    expect_error(s, stride_wait(ticket), STRIDE_ERROR_CONNECTION, "the daemon has gone");
    expect_refused(s, stride_add(x, 1), STRIDE_ERROR_CONNECTION, "the daemon has gone");
    stride_free(x);
    stride_close(s);
    free(got);
    expect_ended(stride_connect(node.url), STRIDE_ERROR_CONNECTION, node.url);
    remove_folder(node.folder);
}

Test(departures, connecting_to_a_daemon_that_is_silent_takes_no_more_than_the_timeout)
{
    int port, listener = link_listen(&port);
    node_start("");
    node_add_key("key", NULL, NULL);
    alarm(20);
    expect_ended(node_dial_remote("127.0.0.1", port, "key", 0.5), STRIDE_ERROR_CONNECTION,
                 "no TLS handshake within 0.5 s");
    close(listener);
    expect_ended(node_dial_remote("127.0.0.1", port, "key", 0.5), STRIDE_ERROR_CONNECTION,
                 "Connection refused");

    cr_assert(!kill(node.pid, SIGSTOP));
    setenv("STRIDE_TIMEOUT", "0.5", true);
    expect_ended(stride_connect(NULL), STRIDE_ERROR_CONNECTION, "socket has been silent for 0.5 s");
    expect_ended(node_dial_remote("127.0.0.1", 0, "key", 2), STRIDE_ERROR_CONNECTION,
                 "has been silent for 2 s");
    cr_assert(!kill(node.pid, SIGCONT));
    node_stop();
}

Test(departures, the_library_names_both_versions_to_a_daemon_of_another,
     .init = process_enter_folder)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert(listener >= 0 && !bind(listener, (struct sockaddr *)&address, sizeof address) &&
              !listen(listener, 1));
    pid_t mock = fork();
    if (!mock) {
        struct bytes frame = {};
        struct error err;
        Stride__Reply *reply = MESSAGE(
            Reply, reply,
            .welcome = MESSAGE(Welcome, welcome, .version = 7,
                               REPEATED(devices, Stride__Device *, MESSAGE(Device, device))));
        int fd = accept(listener, NULL, NULL);
        if (!frame_put(&frame, &reply->base, &err) && write(fd, frame.data, frame.end) > 0)
            while (read(fd, &err, sizeof err) > 0)
                continue;
        _exit(0);
    }
    expect_ended(stride_connect("unix:socket"), STRIDE_ERROR_PROTOCOL,
                 "version 1 of the protocol, and the daemon version 7");
    waitpid(mock, NULL, 0);
}

/* NumPy's result is empty, or it raises. */
static void expect_empty_or_refused(stride_array result)
{
    stride_layout layout;
    stride_status status = stride_describe(result, &layout);
    cr_expect(status ? status == STRIDE_ERROR_TYPE : !layout.count && !read_status(result));
}

Test(departures, an_empty_operand_beside_large_ones_harms_no_operation)
{
    enum { LARGE = 1 << 16 };
    stride_session *s = open_on(INTERPRETER);
    stride_array large = counting(s, STRIDE_SHAPE(LARGE, 1)),
                 empty = counting(s, STRIDE_SHAPE(LARGE, 0));
    for (const struct function *function = functions; function < functions + function_count;
         function++)
        for (int first = 0; first < 2; first++)
            expect_empty_or_refused(
                function->unary ? function->unary(empty)
                                : function->binary(stride_from_array(first ? empty : large),
                                                   stride_from_array(first ? large : empty)));
    for (int i = 0; i < 4; i++) {
        stride_array a = i ? large : empty, b = i == 1 ? empty : large, c = i == 2 ? empty : large;
        if (i < 3) {
            expect_empty_or_refused(stride_where(a, b, c));
            expect_empty_or_refused(stride_clip(a, b, c));
        }
        cr_expect_eq(stride_check(stride_solve_tridiagonal(a, b, c, i == 3 ? empty : large, 0)),
                     STRIDE_ERROR_VALUE);
    }
    for (int axis = 0; axis < 2; axis++) {
        expect_empty_or_refused(stride_cumulative_sum(empty, axis, NULL));
        expect_empty_or_refused(stride_roll(empty, STRIDE_LIST(3), STRIDE_AXES(axis)));
    }
    for (const struct reduction *reduction = reductions; reduction < reductions + reduction_count;
         reduction++) {
        expect_empty_or_refused(reduction_call(reduction, empty, STRIDE_AXES(0), 0, false));
        bool has_identity = reduction->code < CODE(MIN) || reduction->code > CODE(ARGMAX);
        cr_expect_eq(read_status(reduction_call(reduction, empty, STRIDE_AXES(1), 0, false)),
                     has_identity ? STRIDE_OK : STRIDE_ERROR_VALUE);
    }
    const stride_array none = stride_at(empty, "0"), turned = stride_matrix_transpose(empty);
    const stride_array results[] = {stride_take(large, none, 0),
                                    stride_sort(empty, 0, false),
                                    stride_argsort(empty, 1, false),
                                    stride_searchsorted(stride_at(large, ":, 0"), empty, false),
                                    stride_repeat(empty, 3, 0),
                                    stride_matmul(turned, large),
                                    stride_fft(empty, STRIDE_OWN_LENGTH, 0, STRIDE_BACKWARD),
                                    stride_svdvals(empty),
                                    stride_qr(turned, false).r,
                                    stride_tril(empty, 0),
                                    stride_unique_values(empty),
                                    stride_flatnonzero(empty)};
    for (int i = 0; i < LENGTH(results); i++)
        expect_empty_or_refused(results[i]);
    assert_ok(s, stride_set(large, "@", &none, 1, STRIDE_ADD));
    expect_values(stride_at(stride_concat((stride_array[]){empty, large}, 2, 1), "-1"), LARGE - 1);
    assert_ok(s, stride_state(s));
    stride_close(s);
}
