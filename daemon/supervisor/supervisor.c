/* supervisor/supervisor.c: accepts clients and passes them to a worker. */
#include "supervisor/supervisor.h"

#include <sys/socket.h>
#include <unistd.h>

#include "proto/util.h"
#include "session/reply.h"
#include "supervisor/child.h"
#include "supervisor/listener.h"

static const int stop_signals[] = {SIGINT, SIGTERM};

struct listener {
    uv_poll_t poll;
    int fd;
    const char *path;
};

struct supervisor {
    uv_loop_t *loop;
    char **worker_arguments;
    struct listener listeners[MAX_LISTENERS];
    int listener_count;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    struct child *worker; /* NULL if none takes clients */
    int waiting;          /* a client that the worker had no room for, or -1 */
    bool stopping;
    int status;
};

static void turn_away(int fd, const struct error *reason)
{
    struct bytes frame = {0};
    reply_error(&frame, reason, true);
    (void)send(fd, frame.data, frame.end, MSG_DONTWAIT | MSG_NOSIGNAL);
    bytes_free(&frame);
    (void)fprintf(stderr, "strided: turned a client away: %s\n", reason->message);
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void watch_listeners(struct supervisor *supervisor)
{
    for (int i = 0; i < supervisor->listener_count; i++)
        uv_poll_start(&supervisor->listeners[i].poll, supervisor->waiting < 0 ? UV_READABLE : 0,
                      on_connection);
}

static void pass_on(struct supervisor *supervisor, int fd);

static void on_room(void *argument)
{
    struct supervisor *supervisor = argument;
    int fd = supervisor->waiting;
    supervisor->waiting = -1;
    if (fd < 0)
        return;
    pass_on(supervisor, fd);
    watch_listeners(supervisor);
}

static void on_worker_exit(void *argument, struct child *child, bool clean)
{
    struct supervisor *supervisor = argument;
    if (child != supervisor->worker)
        return;
    supervisor->worker = NULL;
    if (supervisor->stopping && !clean)
        supervisor->status = EXIT_FAILURE;
    on_room(supervisor);
}

/* Takes over the socket. */
static void pass_on(struct supervisor *supervisor, int fd)
{
    enum offer offer = supervisor->worker ? child_offer(supervisor->worker, fd) : OFFER_REFUSED;
    if (offer == OFFER_REFUSED) {
        const struct child_events events = {on_room, on_worker_exit, supervisor};
        struct error err;
        if (supervisor->worker)
            child_stop(supervisor->worker);
        supervisor->worker = NULL;
        if (child_start(supervisor->loop, supervisor->worker_arguments, &events,
                        &supervisor->worker, &err))
            turn_away(fd, &err);
        else
            offer = child_offer(supervisor->worker, fd);
    }
    if (offer == OFFER_BUSY)
        supervisor->waiting = fd;
    else
        close(fd);
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    struct supervisor *supervisor = poll->data;
    struct error err;
    (void)status;
    (void)events;
    int fd = accept4(((struct listener *)poll)->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return;
    if (listener_check_peer(fd, &err)) {
        turn_away(fd, &err);
        close(fd);
        return;
    }
    pass_on(supervisor, fd);
    if (supervisor->waiting >= 0)
        watch_listeners(supervisor);
}

static void stop(struct supervisor *supervisor)
{
    supervisor->stopping = true;
    for (int i = 0; i < supervisor->listener_count; i++) {
        uv_close((uv_handle_t *)&supervisor->listeners[i].poll, NULL);
        unlink(supervisor->listeners[i].path);
        close(supervisor->listeners[i].fd);
    }
    for (int i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&supervisor->signals[i], NULL);
    if (supervisor->waiting >= 0)
        close(supervisor->waiting);
    supervisor->waiting = -1;
    if (supervisor->worker)
        child_stop(supervisor->worker);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    stop(handle->data);
}

static int listen_on(struct supervisor *supervisor, const struct sockaddr_un *address,
                     struct error *err)
{
    struct listener *listener = &supervisor->listeners[supervisor->listener_count];
    if (listener_open(address, &listener->fd, err))
        return err->status;
    uv_poll_init(supervisor->loop, &listener->poll, listener->fd);
    listener->poll.data = supervisor;
    listener->path = address->sun_path;
    supervisor->listener_count++;
    (void)fprintf(stderr, "strided: listening on unix:%s\n", listener->path);
    return 0;
}

int supervisor_run(const struct sockaddr_un *addresses, int count, char **worker_arguments)
{
    struct supervisor supervisor = {
        .loop = must(uv_default_loop()), .worker_arguments = worker_arguments, .waiting = -1};
    for (int i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(supervisor.loop, &supervisor.signals[i]);
        supervisor.signals[i].data = &supervisor;
        uv_signal_start(&supervisor.signals[i], on_signal, stop_signals[i]);
    }
    struct error err;
    int rc = 0;
    for (int i = 0; !rc && i < count; i++)
        rc = listen_on(&supervisor, &addresses[i], &err);
    if (rc) {
        (void)fprintf(stderr, "strided: %s\n", err.message);
        supervisor.status = EXIT_FAILURE;
        stop(&supervisor);
    } else {
        watch_listeners(&supervisor);
    }
    uv_run(supervisor.loop, UV_RUN_DEFAULT);
    uv_loop_close(supervisor.loop);
    return supervisor.status;
}
