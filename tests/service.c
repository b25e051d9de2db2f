/* tests/service.c: the daemon's life, and its care of sessions and memory. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/node.h"

static void expect_to_serve(const struct daemon *daemon)
{
    stride_session *s = process_connect(daemon);
    expect_to_work(s);
    close_checked(s);
}

struct client {
    pthread_t thread;
    const char *url;
    int32_t number, sum;
};

static void *add_up(void *argument)
{
    struct client *client = argument;
    stride_session *s =
        stride_connect_with(&(stride_options){.url = client->url, .device = "opencl:0"});
    stride_array sum = stride_zeros(s, STRIDE_I32, STRIDE_SHAPE());
    for (int i = 0; i < 50; i++) {
        stride_assign(sum, stride_add(sum, client->number));
        stride_read(sum, &client->sum, sizeof client->sum);
    }
    stride_close(s);
    return NULL;
}

Test(service, threads_with_a_session_each_get_their_own_answers)
{
    struct client clients[24];
    for (int i = 0; i < LENGTH(clients); i++) {
        clients[i] = (struct client){.url = getenv(INTERPRETER_URL), .number = i + 1};
        cr_assert(!pthread_create(&clients[i].thread, NULL, add_up, &clients[i]));
    }
    for (int i = 0; i < LENGTH(clients); i++) {
        pthread_join(clients[i].thread, NULL);
        cr_expect_eq(clients[i].sum, 50 * (i + 1));
    }
}

Test(service, hundreds_of_sessions_can_be_open_and_share_their_programs)
{
    struct daemon daemon;
    stride_array arrays[300];
    uint64_t compiles = 0;
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    for (int i = 0; i < LENGTH(arrays); i++) {
        arrays[i] = stride_full(process_connect(&daemon), STRIDE_I32, STRIDE_SHAPE(2), i);
        cr_assert(!stride_flush(arrays[i].session));
    }
    for (int i = 0; i < LENGTH(arrays); i++) {
        expect_values(arrays[i], i, i);
        compiles += counters(arrays[i].session).compiles;
        stride_close(arrays[i].session);
    }
    cr_expect_eq(compiles, 1);
    process_stop_daemon(&daemon);
}

Test(service, closing_a_private_session_ends_its_daemon_and_leaves_no_zombie)
{
    stride_session *s = stride_connect("private:");
    expect_values(counting(s, STRIDE_SHAPE(2)), 0, 1);
    cr_expect_neq(process_child_of(getpid()), 0);
    close_checked(s);
    cr_expect_eq(process_child_of(getpid()), 0);
}

Test(service, a_kernel_that_never_ends_does_not_keep_a_private_daemon)
{
    static const stride_kernel spin = {"spin", "out x, forever",
                                       "while (*(volatile GLOBAL i32 *)&x(0) == forever) {}"};
    stride_session *s = stride_connect("private:");
    stride_array x = stride_upload(s, (int[]){1}, STRIDE_I32, STRIDE_SHAPE(1));
    stride_run(&spin, 1, STRIDE_OPERANDS(x, 0));
    assert_ok(s, stride_sync(s));
    stride_run(&spin, 1, STRIDE_OPERANDS(x, 1));
    assert_ok(s, stride_flush(s));
    usleep(200000);
    alarm(100);
    stride_close(s);
    cr_expect_eq(process_child_of(getpid()), 0);
}

static stride_status compute_in_new_worker(const char *setting)
{
    struct daemon daemon;
    process_start_daemon(&daemon, CUDA_STAND_IN, NULL, setting);
    stride_session *s = process_connect(&daemon);
    stride_status status = read_status(stride_negative(counting(s, STRIDE_SHAPE(2))));
    stride_close(s);
    process_stop_daemon(&daemon);
    return status;
}

Test(service, cubins_are_kept_on_disk_checked_and_bounded, .init = process_enter_folder)
{
    glob_t kept;
    int old = open("old.cubin", O_WRONLY | O_CREAT, 0600);
    cr_assert(old >= 0 && !ftruncate(old, 300 << 20) && !futimens(old, (struct timespec[2]){}) &&
              !close(old));
    setenv("CACHE_DIRECTORY", ".", true);
    cr_expect_eq(compute_in_new_worker("STAND_IN_REFUSES=1"), STRIDE_ERROR_COMPILE);
    cr_expect_eq(compute_in_new_worker(NULL), STRIDE_OK);
    cr_expect_eq(compute_in_new_worker("STAND_IN_REFUSES=1"), STRIDE_OK);
    cr_assert(!glob("*.cubin", 0, NULL, &kept) && kept.gl_pathc == 1 && access("old.cubin", F_OK));

    cr_assert(!chmod(".", 0777));
    cr_expect_eq(compute_in_new_worker("STAND_IN_REFUSES=1"), STRIDE_ERROR_COMPILE);
    cr_assert(!chmod(".", 0700) && !truncate(kept.gl_pathv[0], 1000));
    cr_expect_eq(compute_in_new_worker("STAND_IN_REFUSES=1"), STRIDE_ERROR_COMPILE);
    cr_expect_eq(compute_in_new_worker(NULL), STRIDE_OK);
    globfree(&kept);
}

Test(service, a_private_daemon_ends_with_a_client_that_never_closes)
{
    int ends[2];
    pid_t daemon = 0;
    cr_assert(!pipe2(ends, O_CLOEXEC));
    pid_t client = fork();
    if (!client) {
        bool works = !read_status(counting(stride_connect("private:"), STRIDE_SHAPE(2)));
        _exit(!works || write(ends[1], "", 1) != 1 || pause());
    }
    close(ends[1]);
    cr_assert_eq(read(ends[0], &(char){0}, 1), 1);
    daemon = process_child_of(client);
    cr_assert(!kill(client, SIGKILL) && waitpid(client, NULL, 0) == client && daemon);
    assert_eventually(process_has_ended(daemon));
}

Test(service, a_departed_clients_memory_and_queued_work_are_released)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    stride_session *watcher = process_connect(&daemon), *s = process_connect(&daemon);
    stride_array x = counting(s, STRIDE_SHAPE(1 << 19));
    assert_ok(s, stride_sync(s));
    cr_expect_eq(counters(watcher).memory_used, 2 << 20);
    /* Many minutes of the interpreter's time. */
    for (int i = 0; i < 3000; i++) {
        stride_scope step = stride_begin(s);
        stride_assign(x, stride_subtract(x, stride_max(x, STRIDE_ALL_AXES, false)));
        stride_end(step);
    }
    assert_ok(s, stride_flush(s));
    stride_close(s);
    /* The watcher's syncs wait behind that work, so their number does not bound the time. */
    alarm(100);
    assert_eventually(!counters(watcher).memory_used);
    expect_to_work(watcher);
    close_checked(watcher);
    process_stop_daemon(&daemon);
}

Test(service, idle_memory_is_given_back_even_while_somebody_watches)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    stride_session *s = process_connect(&daemon);
    stride_array kept = counting(s, STRIDE_SHAPE(2));
    stride_free(counting(s, STRIDE_SHAPE(1 << 18)));
    cr_expect_eq(counters(s).memory_idle, 1 << 20);
    assert_eventually(!counters(s).memory_idle);
    expect_values(kept, 0, 1);
    close_checked(s);
    process_stop_daemon(&daemon);
}

Test(service, a_killed_worker_fails_its_sessions_and_is_replaced)
{
    struct daemon daemon;
    process_start_daemon(&daemon, INTERPRETER, NULL, NULL);
    stride_session *reader = process_connect(&daemon), *writer = process_connect(&daemon);
    stride_array x = counting(reader, STRIDE_SHAPE(2));
    /* No reason follows a reply that may be half written. Once another session has been answered,
     * the worker has finished with these two. */
    stride_close(process_connect(&daemon));
    pid_t worker = process_child_of(daemon.pid);
    cr_assert(worker > 0 && !kill(worker, SIGKILL));
    assert_eventually(daemon_logged(&daemon, "was killed"));
    expect_read_fails(reader, x, STRIDE_ERROR_CONNECTION, "the worker was killed");
    expect_refused(writer, counting(writer, STRIDE_SHAPE(1 << 20)), STRIDE_ERROR_CONNECTION,
                   "the worker was killed");
    stride_close(reader);
    stride_close(writer);
    expect_to_serve(&daemon);
    cr_expect(daemon_stop(&daemon));
}

Test(service, a_lost_device_fails_its_sessions_and_the_next_client_gets_a_new_worker)
{
    struct daemon daemon;
    process_start_daemon(&daemon, CUDA_STAND_IN, NULL, "STAND_IN_FAULT_AT=2");
    stride_session *s = process_connect(&daemon), *other = process_connect(&daemon);
    expect_to_work(s);
    expect_read_fails(s, stride_add(counting(s, STRIDE_SHAPE(3)), 1), STRIDE_ERROR_DEVICE,
                      "cuda:0 was lost");
    expect_error(s, stride_state(s), STRIDE_ERROR_DEVICE, "illegal memory access");
    expect_error(other, stride_sync(other), STRIDE_ERROR_DEVICE, "cuda:0 was lost");
    stride_close(s);
    stride_close(other);
    expect_to_serve(&daemon);
    assert_eventually(daemon_logged(&daemon, "failed with status 1"));
    cr_expect(!daemon_logged(&daemon, "Sanitizer"));
    cr_expect(daemon_stop(&daemon));
}

Test(service, sigterm_tells_the_sessions_and_removes_every_socket)
{
    struct daemon daemon;
    process_enter_folder();
    process_start_daemon(&daemon, INTERPRETER, WORDS("--listen", "unix:second"), NULL);
    stride_session *s = process_connect(&daemon), *second = stride_connect("unix:second");
    expect_to_work(second);
    pid_t worker = process_child_of(daemon.pid);
    process_stop_daemon(&daemon);
    cr_expect(worker && process_has_ended(worker));
    cr_expect(access("second", F_OK));
    expect_error(s, stride_sync(s), STRIDE_ERROR_CONNECTION, "the daemon is stopping");
    stride_close(s);
    stride_close(second);
}

Test(service, a_stale_socket_is_taken_over_and_a_live_one_is_left_alone)
{
    struct daemon old, new;
    process_start_daemon(&old, INTERPRETER, NULL, NULL);
    expect_outcome(process_run(WORDS("bin/strided", "--listen", old.url), NULL), 1,
                   "another daemon is listening on");
    expect_to_serve(&old);

    pid_t worker = process_child_of(old.pid);
    cr_assert(!kill(old.pid, SIGKILL) && waitpid(old.pid, NULL, 0) == old.pid && worker);
    assert_eventually(process_has_ended(worker));
    stride_session *s = stride_connect(old.url);
    expect_error(s, stride_state(s), STRIDE_ERROR_CONNECTION, "Connection refused");
    stride_close(s);

    process_start_daemon(&new, INTERPRETER, WORDS("--listen", old.url), NULL);
    assert_eventually(daemon_logged(&new, old.url));
    expect_to_serve(&old);
    process_stop_daemon(&new);
    remove_folder(old.folder);
}

Test(service, a_daemon_started_with_its_standard_streams_closed_works)
{
    process_enter_folder();
    pid_t pid = fork();
    if (!pid) {
        const char *path = built("tests/interpreter");
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int fd = 0; fd <= STDERR_FILENO; fd++)
            close(fd);
        execl(path, path, "--listen", "unix:socket", NULL);
        _exit(EXIT_FAILURE);
    }
    stride_session *s = NULL;
    const stride_options options = {.url = "unix:socket", .device = "opencl:0"};
    for (int pauses = 0; stride_state(s) && process_pause(&pauses);) {
        stride_close(s);
        s = stride_connect_with(&options);
    }
    cr_expect(!read_status(counting(s, STRIDE_SHAPE(2))), "%s", stride_error(s));
    stride_close(s);
    int status;
    cr_assert(!kill(pid, SIGTERM));
    assert_eventually(waitpid(pid, &status, WNOHANG) == pid);
    cr_expect_eq(status, 0);
}

/* Each names a socket here, so that a daemon which wrongly starts cannot take the system's. */
#define STRIDED(...) process_run(WORDS("bin/strided", "--listen", "unix:socket", __VA_ARGS__), NULL)

Test(service, a_bad_command_line_is_explained)
{
    process_enter_folder();
    cr_assert(!close(creat("file", 0600)));
    expect_outcome(STRIDED("--help"), 0, "--memory-limit SIZE");
    expect_outcome(STRIDED("--version"), 0, "strided 0.");
    expect_outcome(STRIDED("--fast"), 2, "see strided --help");
    expect_outcome(STRIDED("extra"), 2, "unexpected argument \"extra\"");
    expect_outcome(STRIDED("--memory-limit"), 2, "--memory-limit");
    expect_outcome(STRIDED("--memory-limit", "8X"), 2, "not \"8X\"");
    expect_outcome(STRIDED("--memory-limit", "-1G"), 2, "not \"-1G\"");
    expect_outcome(STRIDED("--listen", "socket"), 2, "\"socket\" is not of the form unix:PATH");
    expect_outcome(STRIDED("--listen", "unix:file"), 1, "file exists and is not a socket");
    expect_outcome(STRIDED("--listen", "unix:no/socket"), 1, "cannot listen on no/socket: No such");
    cr_expect(!access("file", F_OK) && access("socket", F_OK));
    expect_outcome(process_run(WORDS("bin/stridectl", "heal"), NULL), 2, "Usage: stridectl");
}

Test(service, two_devices_in_one_daemon_have_their_own_memory)
{
    struct daemon daemon;
    process_start_daemon(&daemon, CUDA_STAND_IN, WORDS("--memory-limit", "1MiB"), NULL);
    stride_session *gpu = process_connect(&daemon);
    setenv("STRIDE_DEVICE", "opencl:0", true);
    stride_session *cpu = stride_connect(daemon.url);
    stride_array a = counting(gpu, STRIDE_SHAPE(1 << 18)), b = counting(cpu, STRIDE_SHAPE(1 << 18));
    stride_assign(stride_at(a, ":2"), 7);
    stride_assign(stride_at(b, ":2"), 8);
    assert_ok(gpu, stride_flush(gpu));
    expect_values(stride_at(b, ":3"), 8, 8, 2);
    expect_values(stride_at(a, ":3"), 7, 7, 2);
    cr_expect_str_eq(stride_devices(gpu, NULL)->id, "cuda:0");
    cr_expect_str_eq(stride_devices(cpu, NULL)->id, "opencl:0");
    close_checked(gpu);
    close_checked(cpu);
    process_stop_daemon(&daemon);
}

Test(service, explain_tells_of_launches_cuts_temporaries_and_transfers)
{
    char text[4096] = "";
    FILE *log = tmpfile();
    cr_assert(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    setenv("STRIDE_EXPLAIN", "1", true);
    stride_session *s = open_on(INTERPRETER);
    stride_scope scope = stride_begin(s);
    stride_array x = counting(s, STRIDE_SHAPE(4));
    x = stride_end_with(scope, stride_subtract(x, stride_max(x, STRIDE_ALL_AXES, false)));
    expect_values(x, -3, -2, -1, 0);
    stride_negative(x);
    stride_close(s);

    cr_assert_gt(pread(fileno(log), text, sizeof text - 1, 0), 0);
    const char *const lines[] = {"stride: transfer: upload of 16 bytes\n",
                                 "stride: cut: 2 operations, ended by a read\n",
                                 "stride: launch: max over int32 (4,)",
                                 "stride: stored temporary: 1",
                                 "stride: launch: subtract over int32 (4,)",
                                 "stride: transfer: read of 16 bytes\n",
                                 "stride: launch: negative"};
    const char *rest = text;
    for (int i = 0; i < LENGTH(lines); i++) {
        rest = strstr(rest, lines[i]);
        cr_assert(rest, "no \"%s\" in its place in:\n%s", lines[i], text);
    }
    (void)fclose(log);
}

static struct outcome doctor(const char *url)
{
    char setting[200];
    (void)snprintf(setting, sizeof setting, "STRIDE_URL=%s", url);
    return process_run(WORDS("bin/stridectl", "doctor"), WORDS(setting, "STRIDE_DEVICE="));
}

Test(service, doctor_says_which_devices_work_and_why_others_do_not)
{
    struct outcome report = doctor(getenv(INTERPRETER_URL));
    expect_outcome(report, 0, "cuda\n  does not work: this daemon has only the interpreter\n");
    expect_outcome(report, 0, "opencl:0: interpreter\n  works: 2 cores");
    expect_outcome(report, 0, "A program would use opencl:0.");
    expect_outcome(doctor(getenv("STRIDE_URL")), 0, "  works: ");
    process_enter_folder();
    expect_outcome(doctor("unix:absent"), 1, "The daemon does not answer: cannot reach");
}

Test(service, doctor_says_what_to_install_where_nothing_works)
{
    struct daemon daemon;
    process_enter_folder();
    daemon_start(&daemon, "bin/strided", NULL,
                 WORDS("OCL_ICD_VENDORS=.", "OCL_ICD_FILENAMES=", "CUDA_VISIBLE_DEVICES="));
    struct outcome report = doctor(daemon.url);
    expect_outcome(report, 1, "install pocl-opencl-icd");
    expect_outcome(report, 1, "cuda\n  does not work: ");
    unsetenv("STRIDE_DEVICE");
    stride_session *s = stride_connect(daemon.url);
    expect_error(s, stride_state(s), STRIDE_ERROR_DEVICE, "no device can be used");
    stride_close(s);
    process_stop_daemon(&daemon);
}
