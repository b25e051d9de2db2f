/* tests/tenants.c: what keeps tenants apart, their limits, and what an operator can do. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/node.h"
#include "tests/support/raw.h"

static bool proc_has(pid_t pid, const char *name, const char *part)
{
    char text[1 << 16];
    (void)snprintf(text, sizeof text, "/proc/%d/%s", pid, name);
    FILE *file = fopen(text, "re");
    cr_assert(file);
    size_t size = fread(text, 1, sizeof text, file);
    (void)fclose(file);
    return memmem(text, size, part, strlen(part));
}

static bool status_has(pid_t pid, const char *line)
{
    return proc_has(pid, "status", line);
}

Test(tenants, each_worker_has_its_tenants_account_and_no_privilege, .init = node_need_root)
{
    node_start_with(INTERPRETER, "", "OPERATORS_TOKEN=1");
    pid_t gateway = process_child_of(node.pid);
    stride_session *alice = node_connect(ALICE), *root = node_connect(0);
    pid_t pids[] = {(pid_t)node_state_of(ALICE)->pid, (pid_t)node_state_of(0)->pid, gateway};
    cr_expect(status_has(pids[0], "Uid:\t61001\t61001\t61001\t61001\n"));
    cr_expect(!status_has(gateway, "Uid:\t0") && !status_has(gateway, "Gid:\t0"));
    for (int i = 0; i < LENGTH(pids); i++)
        cr_expect(status_has(pids[i], "CapPrm:\t0000000000000000\nCapEff:\t0000000000000000") &&
                  status_has(pids[i], "CapAmb:\t0000000000000000\nNoNewPrivs:\t1"));
    cr_expect(status_has(pids[0], "Gid:\t65534\t65534\t65534\t65534\n") &&
              status_has(pids[0], "Groups:\t65534 \n"));
    cr_expect(proc_has(pids[0], "environ", "PATH=") &&
              !proc_has(pids[0], "environ", "OPERATORS_TOKEN"));
    close_checked(alice);
    close_checked(root);
    node_stop();
}

/* The message, or "". */
static const char *command_as(uid_t caller, Stride__AdminRequest request, size_t *tenants)
{
    static struct error err;
    Stride__AdminReply *reply;
    struct sockaddr_un address;
    request.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&stride__admin_request__descriptor);
    cr_assert(!address_parse(node.url, &address, &err) && !address_of_control(&address, &err) &&
              !seteuid(caller));
    int rc = admin_call(&address, &request, &reply, &err);
    cr_assert(!seteuid(0));
    if (rc)
        return err.message;
    if (tenants)
        *tenants = reply->node->n_tenants;
    stride__admin_reply__free_unpacked(reply, NULL);
    return "";
}

Test(tenants, one_cannot_reach_anothers_handles_arrays_or_sessions, .init = node_need_root)
{
    struct stat status;
    size_t seen = 0;
    node_start("");
    stride_session *alice = node_connect(ALICE), *bob = node_connect(BOB);
    stride_array secret = counting(alice, STRIDE_SHAPE(2));
    assert_ok(alice, stride_keep(secret, "secret"));
    expect_read_fails(bob, stride_attach(bob, "secret"), STRIDE_ERROR_VALUE, "no array is kept");
    expect_error(bob, stride_forget(bob, "secret"), STRIDE_ERROR_VALUE, "no array is kept");
    cr_expect(!stat("state/kept/61001", &status) && status.st_uid == ALICE &&
              !(status.st_mode & 0077));

    cr_assert(!seteuid(BOB));
    struct raw *raw = raw_open(node.url);
    cr_assert(!seteuid(0));
    const Stride__Reply *reply =
        raw_read(raw, 1, 0, MESSAGE(Layout, layout, .type = STRIDE__TYPE__I32));
    cr_expect(reply->error && strstr(reply->error->message, "never created"));
    Stride__Kept *climb =
        MESSAGE(Kept, kept, .action = STRIDE__KEPT__ACTION__ATTACH, .name = "../61001/secret",
                .array = MESSAGE(Transfer, transfer, .handle = 1));
    raw_send(raw, REQUEST(KEPT, .kept = climb), NULL);
    reply = raw_receive(raw);
    cr_expect(reply->error && strstr(reply->error->message, "a name has"));
    raw_close(raw);

    cr_expect(strstr(
        command_as(BOB, (Stride__AdminRequest){.command = COMMAND(KILL), .session = 1}, NULL),
        "no session 1 of yours"));
    cr_expect(strstr(
        command_as(BOB, (Stride__AdminRequest){.command = COMMAND(KILL), .tenant = "61001"}, NULL),
        "no worker of yours"));
    for (int command = COMMAND(DRAIN); command <= COMMAND(REMOVE_KEY); command++)
        cr_expect(
            strstr(command_as(BOB, (Stride__AdminRequest){.command = command}, NULL), "only root"));
    cr_expect(!*command_as(BOB, (Stride__AdminRequest){}, &seen) && seen == 1);
    cr_expect(
        !*command_as(BOB, (Stride__AdminRequest){.command = COMMAND(KILL), .session = 2}, NULL));
    expect_ended(bob, STRIDE_ERROR_DENIED, "61002 ran `stridectl kill` on the session");
    expect_values(secret, 0, 1);
    close_checked(alice);
    node_stop();
}

/* A block is rounded up, so its end lies past the array. */
Test(tenants, memory_that_another_has_freed_holds_nothing_of_theirs, .init = node_need_root)
{
    enum { BLOCK = 1 << 16, USED = BLOCK - 1000, SECRET = 0x5ec2e7 };
    static const stride_kernel peek = {"peek", "in a, out x, int32 first",
                                       "x(i) = (&a(0))[first + i];"};
    static int32_t values[BLOCK];
    node_start_with(OPENCL, "", NULL);
    stride_session *alice = node_connect(ALICE), *bob = node_connect(BOB);
    for (int i = 0; i < BLOCK; i++)
        values[i] = SECRET;
    for (int round = 0; round < 2; round++) {
        stride_session *s = round ? bob : alice;
        if (!round) {
            stride_free(stride_upload(s, values, STRIDE_I32, STRIDE_SHAPE(BLOCK)));
            assert_ok(s, stride_sync(s));
        }
        stride_array a = counting(s, STRIDE_SHAPE(USED)), x = counting(s, STRIDE_SHAPE(2));
        stride_run(&peek, 2, STRIDE_OPERANDS(a, x, USED));
        assert_ok(s, stride_read(x, values, 8));
        /* Its own tenant's kernel does find it, which shows that the test looks in the right place.
         */
        cr_expect_eq(values[1] == SECRET, s == alice);
        close_checked(s);
    }
    node_stop();
}

static void run_on_one(stride_session *s, const stride_kernel *kernel, int64_t scalar)
{
    stride_run(kernel, 1,
               STRIDE_OPERANDS(stride_upload(s, (int[]){1}, STRIDE_I32, STRIDE_SHAPE(1)), scalar));
}

Test(tenants, a_kernel_that_traps_writes_wildly_or_never_ends_costs_only_its_tenant)
{
    static const stride_kernel bad = {"bad", "out x, how",
                                      "volatile GLOBAL i32 *p = &x(0);\n"
                                      "if (how == 0) __builtin_trap();\n"
                                      "if (how == 1) for (;;) *p++ = -1;\n"
                                      "while (*p) {}"};
    static const char *const reasons[] = {
        "the worker", "the worker", "a launch on opencl:0 ran past the tenant's limit of 3 s"};
    uid_t tenant = node_tenant();
    node_start_with(OPENCL, "[tenants]\nlaunch_time = 3s",
                    "ASAN_OPTIONS=handle_segv=0:handle_sigill=0:handle_abort=0:detect_leaks=0");
    stride_session *other = geteuid() ? NULL : node_connect(BOB), *s = node_connect(tenant);
    assert_ok(s, stride_keep(counting(s, STRIDE_SHAPE(2)), "kept"));
    for (int how = 0; how < LENGTH(reasons); how++) {
        stride_session *idle = node_connect(tenant);
        run_on_one(s, &bad, how);
        stride_status status = how < 2 ? STRIDE_ERROR_CONNECTION : STRIDE_ERROR_DENIED;
        expect_ended(s, status, reasons[how]);
        expect_ended(idle, status, reasons[how]);
        cr_expect_eq(node_state_of(tenant)->faults, (uint64_t)how + 1);
        s = node_connect(tenant);
        expect_values(stride_attach(s, "kept"), 0, 1);
        if (other)
            expect_values(counting(other, STRIDE_SHAPE(2)), 0, 1);
    }
    expect_to_work(s);
    expect_outcome(STRIDECTL("status"), 0, "last fault: a launch on opencl:0 ran past");
    cr_expect(strstr(strstr(node_get("/metrics"), "\nstrided_worker_faults_total"), "\"} 3\n"));
    close_checked(s);
    if (other)
        close_checked(other);
    cr_expect(daemon_stop(&node));
}

Test(tenants, what_a_kernel_prints_stays_text_in_the_log)
{
    static const stride_kernel noisy = {"noisy", "out x, n",
                                        "printf(\"<0>\\033[2J\\rstrided: forged\\n\");"};
    node_start_with(OPENCL, "", NULL);
    stride_session *s = node_connect(geteuid());
    run_on_one(s, &noisy, 0);
    close_checked(s);
    assert_eventually(daemon_logged(&node, "] <0>\\x1b[2J\\x0dstrided: forged\n"));
    node_stop();
}

Test(tenants, a_worker_that_hangs_or_takes_too_much_memory_is_replaced)
{
    node_start("[tenants]\nlaunch_time = 1s");
    stride_session *s = node_connect(geteuid());
    cr_assert(!kill((pid_t)node_state_of(geteuid())->pid, SIGSTOP));
    /* It is passed to the hung worker, and then to the next. */
    stride_session *late = node_connect(geteuid());
    expect_ended(s, STRIDE_ERROR_CONNECTION, "the worker hung for 5 s");
    expect_to_work(late);
    node_reload("[tenants]\nhost_memory = 100K");
    expect_ended(late, STRIDE_ERROR_DENIED, "over the tenant's limit of 100.0 KiB");
    node_stop();
}

Test(tenants, limits_bind_and_a_reload_changes_them)
{
    static const stride_kernel nothing = {"nothing", "out x, n", ";"};
    node_start("[tenants]\nsessions = 2\nkernels = no\ndevice_memory = 1M");
    stride_session *s = node_connect(geteuid()), *second = node_connect(geteuid());
    expect_ended(node_dial(geteuid()), STRIDE_ERROR_DENIED, "at its limit of 2 sessions");
    run_on_one(s, &nothing, 0);
    expect_error(s, stride_sync(s), STRIDE_ERROR_DENIED, "does not allow this tenant kernels");
    expect_read_fails(s, counting(s, STRIDE_SHAPE(1 << 19)), STRIDE_ERROR_MEMORY,
                      "limit of 1048576");

    node_reload("[tenants]\nsessions = many");
    cr_expect(daemon_logged(&node, "strided.conf:5: sessions: it takes a number"));
    expect_ended(node_dial(geteuid()), STRIDE_ERROR_DENIED, "at its limit of 2 sessions");
    node_reload("[tenants]\ndevices = cuda:0");
    expect_ended(node_dial(geteuid()), STRIDE_ERROR_DEVICE, "does not allow this tenant to use it");
    assert_ok(s, read_status(counting(s, STRIDE_SHAPE(1 << 19))));
    expect_outcome(STRIDECTL("status"), 1, "Not healthy: cuda:0, which the configuration names");

    node_reload("[tenants]\nallowed = no");
    expect_ended(s, STRIDE_ERROR_DENIED, "does not allow");
    expect_ended(second, STRIDE_ERROR_DENIED, "does not allow");
    expect_ended(node_dial(geteuid()), STRIDE_ERROR_DENIED, "does not allow");
    node_stop();
}

Test(tenants, a_section_overrides_the_defaults_for_one, .init = node_need_root)
{
    node_start("[tenant 61001]\nallowed = yes\n[tenants]\nallowed = no\ndevice_memory = 1M");
    stride_session *s = node_connect(ALICE);
    cr_expect_eq(stride_devices(s, NULL)->memory_limit, 1 << 20);
    expect_ended(node_dial(BOB), STRIDE_ERROR_DENIED, "does not allow 61002");
    close_checked(s);
    node_stop();
}

Test(tenants, an_idle_worker_exits_and_the_next_client_gets_another)
{
    node_start("[tenants]\nidle_time = 100ms");
    for (int round = 0; round < 2; round++) {
        stride_session *s = node_connect(geteuid());
        pid_t worker = (pid_t)node_state_of(geteuid())->pid;
        usleep(700000);
        expect_to_work(s);
        close_checked(s);
        assert_eventually(process_has_ended(worker));
    }
    cr_expect_eq(node_state_of(geteuid())->faults, 0);
    node_stop();
}

Test(tenants, an_operator_can_watch_kill_drain_and_resume)
{
    node_start("");
    stride_session *first = node_connect(geteuid()), *second = node_connect(geteuid());
    expect_to_work(second);
    expect_outcome(STRIDECTL("status"), 0, "works: interpreter");
    expect_outcome(STRIDECTL("status", "--json"), 0, "\"device\": \"opencl:0\", \"seconds\"");
    cr_expect_eq(node_state_of(geteuid())->sessions[1]->memory, 24);
    expect_outcome(STRIDECTL("kill", "1"), 0, "");
    expect_outcome(STRIDECTL("kill", "77"), 1, "there is no session 77");
    expect_ended(first, STRIDE_ERROR_DENIED, "ran `stridectl kill` on the session");
    expect_to_work(second);
    char name[64];
    (void)snprintf(name, sizeof name, "%s", node_state_of(geteuid())->name);
    expect_outcome(STRIDECTL("kill", "--tenant", name), 0, "");
    expect_ended(second, STRIDE_ERROR_DENIED, "ran `stridectl kill` on the worker");

    first = node_connect(geteuid());
    pid_t worker = (pid_t)node_state_of(geteuid())->pid;
    expect_outcome(STRIDECTL("drain", "--now"), 0, "Drained: no device is open");
    cr_expect(process_has_ended(worker));
    expect_ended(first, STRIDE_ERROR_DENIED, "has drained the daemon");
    expect_ended(node_dial(geteuid()), STRIDE_ERROR_DENIED, "takes no new sessions");
    cr_expect(strstr(node_get("/health"), " 503 "));
    expect_outcome(STRIDECTL("resume"), 0, "");
    close_checked(node_connect(geteuid()));
    cr_expect(strstr(node_get("/health"), " 200 ") && strstr(node_get("/other"), " 404 "));
    node_stop();
}

Test(tenants, the_health_page_follows_a_device_that_breaks)
{
    node_start_with(INTERPRETER, "", "STRIDE_TEST_BREAKS_WITH=broken");
    stride_session *s = node_connect(geteuid());
    cr_expect(strstr(node_get("/health"), " 200 "));
    cr_assert(!mkdir("broken", 0700));
    counting(s, STRIDE_SHAPE(1));
    expect_ended(s, STRIDE_ERROR_DEVICE, "opencl:0 was lost");
    assert_eventually(strstr(node_get("/health"), " 503 "));
    cr_expect(strstr(node_get("/metrics"), "\nstrided_device_up{device=\"opencl:0\"} 0\n"));
    node_stop();
}
