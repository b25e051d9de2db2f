/* session/worker.c: the process that owns the devices and serves the sessions. */
#include "session/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/socket.h>

#include "plan/cache.h"
#include "proto/address.h"
#include "proto/descriptor.h"
#include "proto/frame.h"
#include "session/session.h"

enum { LAST_WORK_MS = 2000 };

struct worker {
    struct session_host host;
    const struct worker_options *options;
    struct queue *queues[MAX_DEVICES];
    uv_async_t finished;
    uv_poll_t control;
    uv_timer_t last_work;
    uv_prepare_t before_poll;
    bool accepting;
    int status;
};

static void wake_loop(void *argument)
{
    uv_async_send(argument);
}

static struct queue *queue_of(struct session_host *host, int device)
{
    struct worker *worker = (struct worker *)host;
    if (!worker->queues[device])
        worker->queues[device] = queue_new(&(struct queue_options){&host->devices.list[device],
                                                                   worker->options->source_folder,
                                                                   wake_loop, &worker->finished});
    return worker->queues[device];
}

static void end_if_empty(struct session_host *host)
{
    struct worker *worker = (struct worker *)host;
    if (worker->accepting || !LIST_EMPTY(&host->sessions))
        return;
    for (int i = 0; i < MAX_DEVICES; i++) {
        if (worker->queues[i])
            queue_free(worker->queues[i]);
        worker->queues[i] = NULL;
    }
    uv_close((uv_handle_t *)&worker->finished, NULL);
    uv_close((uv_handle_t *)&worker->last_work, NULL);
    uv_close((uv_handle_t *)&worker->before_poll, NULL);
}

static void wake_queues(uv_prepare_t *prepare)
{
    struct worker *worker = prepare->data;
    for (int i = 0; i < worker->host.devices.count; i++)
        if (worker->queues[i])
            queue_wake(worker->queues[i]);
}

static void give_up(uv_timer_t *timer)
{
    _exit(((struct worker *)timer->data)->status);
}

/* A user's kernel may never end, and only the end of the process stops it. */
static void limit_last_work(struct session_host *host)
{
    struct worker *worker = (struct worker *)host;
    if (!worker->accepting)
        uv_timer_start(&worker->last_work, give_up, LAST_WORK_MS, 0);
}

static void stop(struct worker *worker, const struct error *reason)
{
    if (worker->accepting) {
        worker->accepting = false;
        uv_close((uv_handle_t *)&worker->control, NULL);
        /* The supervisor's next hand-over fails, and it starts another worker. */
        shutdown(WORKER_FD, SHUT_RDWR);
        limit_last_work(&worker->host);
        end_if_empty(&worker->host);
    }
    session_end_all(&worker->host, reason);
}

static void on_finished(uv_async_t *async)
{
    struct worker *worker = async->data;
    struct batches batches = STAILQ_HEAD_INITIALIZER(batches);
    for (int i = 0; i < worker->host.devices.count; i++)
        if (worker->queues[i])
            queue_collect(worker->queues[i], &batches);
    for (struct batch *batch; (batch = batches_take(&batches));) {
        /* Most faults spoil a CUDA context until its process ends. */
        if (batch->device_lost && !worker->status) {
            (void)fprintf(stderr, "strided: %s\n", batch->failure->error.message);
            worker->status = EXIT_FAILURE;
            stop(worker, &batch->failure->error);
        }
        session_finish(batch);
    }
}

static void on_control(uv_poll_t *poll, int status, int events)
{
    struct worker *worker = poll->data;
    int fd = -1;
    (void)events;
    ssize_t size = status ? 0 : descriptor_receive(WORKER_FD, &(char){0}, 1, &fd, 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size <= 0) {
        stop(worker, &(struct error){ERR(CONNECTION), "the daemon is stopping"});
    } else if (fd >= 0) {
        session_start(&worker->host, fd);
    } else {
        (void)fputs("strided: a client was turned away, since no descriptor was free\n", stderr);
    }
}

int worker_run(const struct worker_options *options)
{
    int kind;
    if (getsockopt(WORKER_FD, SOL_SOCKET, SO_TYPE, &kind, &(socklen_t){sizeof kind}) ||
        fcntl(WORKER_FD, F_SETFD, FD_CLOEXEC)) {
        (void)fprintf(stderr, "strided: a worker needs a socket as descriptor %d\n", WORKER_FD);
        return EXIT_FAILURE;
    }
    /* Payloads reuse the heap; mapping each afresh would fault in every page. */
    mallopt(M_MMAP_THRESHOLD, 2 * MAX_PAYLOAD);
    mallopt(M_TRIM_THRESHOLD, 16 * MAX_PAYLOAD);

    struct worker *worker = NEW(struct worker);
    uv_loop_t *loop = must(uv_default_loop());
    worker->options = options;
    worker->host.loop = loop;
    worker->host.plans = plan_cache_new();
    worker->host.queue_of = queue_of;
    worker->host.on_close = limit_last_work;
    worker->host.on_empty = end_if_empty;
    devices_find(&worker->host.devices, options->memory_limit);
    uv_async_init(loop, &worker->finished, on_finished);
    uv_timer_init(loop, &worker->last_work);
    uv_prepare_init(loop, &worker->before_poll);
    uv_prepare_start(&worker->before_poll, wake_queues);
    worker->before_poll.data = worker;
    worker->finished.data = worker->last_work.data = worker->control.data = worker;
    worker->accepting = !uv_poll_init(loop, &worker->control, WORKER_FD);
    if (worker->accepting)
        uv_poll_start(&worker->control, UV_READABLE, on_control);
    end_if_empty(&worker->host);

    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    int status = worker->status;
    arena_free(&worker->host.requests);
    plan_cache_free(worker->host.plans);
    free(worker);
    return status;
}
