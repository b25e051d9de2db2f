/* supervisor/child.c: a child process, seen from the supervisor. */
#include "supervisor/child.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ir/host.h"
#include "proto/descriptor.h"
#include "proto/util.h"
#include "supervisor/log.h"

/* Reads of each socket at a time, so that a child cannot keep the supervisor to itself. */
enum { GRACE_MS = 10000, READS_AT_ONCE = 64, READS_AT_EXIT = 4096 };

struct child {
    uv_process_t process;
    uv_poll_t control, output;
    uv_timer_t grace;
    int control_fd, output_fd, open_handles;
    struct child_events events;
    struct log_budget budget;
    char role[MAX_TENANT_NAME + 20], line[1000];
    size_t line_size;
};

static void on_closed(uv_handle_t *handle)
{
    struct child *child = handle->data;
    if (--child->open_handles)
        return;
    close(child->control_fd);
    close(child->output_fd);
    free(child);
}

static void release(struct child *child)
{
    uv_handle_t *handles[] = {(uv_handle_t *)&child->process, (uv_handle_t *)&child->control,
                              (uv_handle_t *)&child->output, (uv_handle_t *)&child->grace};
    for (; child->open_handles < COUNT_OF(handles); child->open_handles++)
        uv_close(handles[child->open_handles], on_closed);
}

static void end_line(struct child *child)
{
    if (child->line_size && log_allows(&child->budget))
        log_line(LOG_INFO, "[%s] %.*s", child->role, (int)child->line_size, child->line);
    child->line_size = 0;
}

static void read_output(struct child *child, int reads)
{
    char bytes[4096];
    for (ssize_t size = 1; size > 0 && reads--;) {
        size = read(child->output_fd, bytes, sizeof bytes);
        if (!size || (size < 0 && errno != EAGAIN))
            uv_poll_stop(&child->output);
        for (ssize_t i = 0; i < size; i++) {
            if (bytes[i] != '\n')
                child->line[child->line_size++] = bytes[i];
            if (bytes[i] == '\n' || child->line_size == sizeof child->line)
                end_line(child);
        }
    }
}

static void on_output(uv_poll_t *poll, int, int)
{
    read_output(poll->data, READS_AT_ONCE);
}

static void read_messages(struct child *child, int reads)
{
    alignas(max_align_t) char message[MAX_CHILD_MESSAGE];
    while (reads--) {
        int fd;
        ssize_t size = descriptor_receive(child->control_fd, message, sizeof message, &fd, 0);
        if (size > 0) {
            child->events.on_message(child->events.argument, message, (size_t)size, fd);
            continue;
        }
        /* A child that left orders unread gives that error once, before its last messages. */
        bool goes_on = size && errno == ECONNRESET;
        if (fd >= 0)
            close(fd);
        if (!size)
            uv_poll_stop(&child->control);
        if (!goes_on)
            return;
    }
}

static void on_control(uv_poll_t *poll, int, int events)
{
    struct child *child = poll->data;
    if (events & UV_WRITABLE) {
        uv_poll_start(poll, UV_READABLE, on_control);
        child->events.on_room(child->events.argument);
    }
    read_messages(child, READS_AT_ONCE);
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    struct child *child = process->data;
    char how[100];
    if (signal)
        (void)snprintf(how, sizeof how, "was killed (%s)", strsignal(signal));
    else
        (void)snprintf(how, sizeof how, "failed with status %d", (int)status);
    read_output(child, READS_AT_EXIT);
    end_line(child);
    read_messages(child, READS_AT_EXIT);
    if (signal || status)
        log_line(LOG_ERR, "%s, process %d, %s", child->role, process->pid, how);
    release(child);
    child->events.on_exit(child->events.argument, signal || status ? how : NULL);
}

/* Another account can read its process's environment, so it gets only what drivers and compilers
 * take. The caller frees the list. */
static char **choose_environment(uid_t uid)
{
    static const char *const passed[] = {"PATH=*",
                                         "LANG=*",
                                         "LC_*",
                                         "LD_LIBRARY_PATH=*",
                                         "STRIDE*",
                                         "CUDA_*",
                                         "NVIDIA_VISIBLE_*",
                                         "OCL_*",
                                         "POCL_*",
                                         "OPENBLAS_*",
                                         "ROCR_*",
                                         "HSA_*",
                                         "ZE_*",
                                         "?SAN_OPTIONS=*",
                                         "UBSAN_OPTIONS=*"};
    int count = 0, kept = 0;
    while (environ[count])
        count++;
    char **list = must(calloc((size_t)count + 1, sizeof *list));
    for (int i = 0; i < count; i++) {
        bool passes = uid == geteuid();
        for (int k = 0; k < COUNT_OF(passed); k++)
            passes |= !fnmatch(passed[k], environ[i], 0);
        if (passes)
            list[kept++] = environ[i];
    }
    return list;
}

static int spawn(uv_loop_t *loop, struct child *child, char **arguments, char **environment,
                 int control, int output)
{
    uv_stdio_container_t streams[WORKER_FD + 1] = {
        [STDOUT_FILENO] = {UV_INHERIT_FD, {.fd = output}},
        [STDERR_FILENO] = {UV_INHERIT_FD, {.fd = output}},
        [WORKER_FD] = {UV_INHERIT_FD, {.fd = control}}};
    uv_poll_init(loop, &child->control, child->control_fd);
    uv_poll_init(loop, &child->output, child->output_fd);
    uv_timer_init(loop, &child->grace);
    /* /proc/self/exe outlives an upgrade of the file. Detached, the child misses a terminal's
     * Ctrl-C, and is stopped in good order instead. */
    int rc = uv_spawn(loop, &child->process,
                      &(uv_process_options_t){.file = "/proc/self/exe",
                                              .args = arguments,
                                              .env = environment,
                                              .exit_cb = on_process_exit,
                                              .flags = UV_PROCESS_DETACHED,
                                              .stdio = streams,
                                              .stdio_count = COUNT_OF(streams)});
    child->process.data = child->control.data = child->output.data = child->grace.data = child;
    return rc;
}

int child_start(uv_loop_t *loop, const char *role, char **arguments, const struct order *setup,
                int fd, const struct child_events *events, struct child **out, struct error *err)
{
    int ends[4] = {-1, -1, -1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) || pipe2(ends + 2, O_CLOEXEC) ||
        descriptor_send(ends[0], setup, sizeof *setup, fd, 0) < 0) {
        error_set(err, ERR(CONNECTION), "the daemon cannot start the %s: %m", role);
        for (int i = 0; i < COUNT_OF(ends) && ends[i] >= 0; i++)
            close(ends[i]);
        return ERR(CONNECTION);
    }
    struct child *child = NEW(struct child);
    *child = (struct child){.control_fd = ends[0], .output_fd = ends[2], .events = *events};
    (void)snprintf(child->role, sizeof child->role, "%s", role);
    char **environment = choose_environment(setup->account.uid);
    int rc = spawn(loop, child, arguments, environment, ends[1], ends[3]);
    free(environment);
    close(ends[1]);
    close(ends[3]);
    if (rc) {
        release(child);
        return fail(err, ERR(CONNECTION), "the daemon cannot start the %s: %s", role,
                    uv_strerror(rc));
    }
    uv_poll_start(&child->control, UV_READABLE, on_control);
    uv_poll_start(&child->output, UV_READABLE, on_output);
    *out = child;
    return 0;
}

pid_t child_pid(const struct child *child)
{
    return child->process.pid;
}

bool child_send(struct child *child, const struct order *order, int fd)
{
    size_t size = order->kind == ORDER_SESSION ? offsetof(struct order, limits) : sizeof *order;
    if (descriptor_send(child->control_fd, order, size, fd, MSG_DONTWAIT) > 0)
        return true;
    if (errno == EPIPE || errno == ECONNRESET)
        child_stop(child);
    else
        uv_poll_start(&child->control, UV_READABLE | UV_WRITABLE, on_control);
    return false;
}

/* With whatever it has started. */
void child_kill(struct child *child)
{
    uv_kill(-child->process.pid, SIGKILL);
    uv_process_kill(&child->process, SIGKILL);
}

static void on_grace_over(uv_timer_t *timer)
{
    child_kill(timer->data);
}

void child_stop(struct child *child)
{
    shutdown(child->control_fd, SHUT_WR);
    if (!uv_is_active((uv_handle_t *)&child->grace))
        uv_timer_start(&child->grace, on_grace_over, GRACE_MS, 0);
}
