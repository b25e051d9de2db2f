/* supervisor/child.c: a worker process, seen from the supervisor. */
#include "supervisor/child.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ir/host.h"
#include "proto/address.h"
#include "proto/descriptor.h"
#include "proto/util.h"

enum { GRACE_MS = 10000 };

struct child {
    uv_process_t process;
    uv_poll_t room;
    uv_timer_t grace;
    int control, open_handles;
    struct child_events events;
};

static void on_closed(uv_handle_t *handle)
{
    struct child *child = handle->data;
    if (--child->open_handles)
        return;
    close(child->control);
    free(child);
}

static void release(struct child *child)
{
    child->open_handles = 3;
    uv_close((uv_handle_t *)&child->process, on_closed);
    uv_close((uv_handle_t *)&child->room, on_closed);
    uv_close((uv_handle_t *)&child->grace, on_closed);
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    struct child *child = process->data;
    if (signal)
        (void)fprintf(stderr, "strided: worker %d was killed: %s\n", process->pid,
                      strsignal(signal));
    else if (status)
        (void)fprintf(stderr, "strided: worker %d failed with status %d\n", process->pid,
                      (int)status);
    release(child);
    child->events.on_exit(child->events.argument, child, !signal && !status);
}

int child_start(uv_loop_t *loop, char **arguments, const struct child_events *events,
                struct child **out, struct error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
        return fail(err, ERR(CONNECTION), "the daemon cannot start a worker: %s", strerror(errno));
    struct child *child = NEW(struct child);
    child->control = pair[0];
    child->events = *events;
    uv_poll_init(loop, &child->room, child->control);
    uv_timer_init(loop, &child->grace);

    uv_stdio_container_t streams[WORKER_FD + 1] = {
        [STDOUT_FILENO] = {UV_INHERIT_FD, {.fd = STDOUT_FILENO}},
        [STDERR_FILENO] = {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
        [WORKER_FD] = {UV_INHERIT_FD, {.fd = pair[1]}}};
    /* /proc/self/exe outlives an upgrade of the file. Detached, the worker misses a terminal's
     * Ctrl-C, and is stopped in good order instead. */
    int rc = uv_spawn(loop, &child->process,
                      &(uv_process_options_t){.file = "/proc/self/exe",
                                              .args = arguments,
                                              .exit_cb = on_process_exit,
                                              .flags = UV_PROCESS_DETACHED,
                                              .stdio = streams,
                                              .stdio_count = COUNT_OF(streams)});
    close(pair[1]);
    child->process.data = child->room.data = child->grace.data = child;
    if (rc) {
        release(child);
        return fail(err, ERR(CONNECTION), "the daemon cannot start a worker: %s", uv_strerror(rc));
    }
    *out = child;
    return 0;
}

static void on_room(uv_poll_t *poll, int status, int events)
{
    struct child *child = poll->data;
    (void)status;
    (void)events;
    uv_poll_stop(poll);
    child->events.on_room(child->events.argument);
}

enum offer child_offer(struct child *child, int fd)
{
    if (descriptor_send(child->control, "", 1, fd, MSG_DONTWAIT) > 0)
        return OFFER_TAKEN;
    if (errno == EPIPE || errno == ECONNRESET)
        return OFFER_REFUSED;
    uv_poll_start(&child->room, UV_WRITABLE, on_room);
    return OFFER_BUSY;
}

static void on_grace_over(uv_timer_t *timer)
{
    struct child *child = timer->data;
    uv_process_kill(&child->process, SIGKILL);
}

void child_stop(struct child *child)
{
    uv_poll_stop(&child->room);
    shutdown(child->control, SHUT_RDWR);
    uv_timer_start(&child->grace, on_grace_over, GRACE_MS, 0);
}
