/* session/worker.c: the process that owns the devices and serves the sessions. */
#include "session/worker.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ir/account.h"
#include "plan/cache.h"
#include "proto/address.h"
#include "proto/descriptor.h"
#include "proto/frame.h"
#include "session/session.h"

enum { LAST_WORK_MS = 2000, PULSE_MS = 1000 };

struct worker {
    struct session_host host;
    const char *source_folder;
    struct path_text kept_folder;
    struct queue *queues[MAX_DEVICES];
    uv_async_t finished;
    uv_poll_t control;
    uv_timer_t last_work, pulse;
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
    const struct device *chosen = &host->devices.list[device];
    if (!worker->queues[device])
        worker->queues[device] = queue_new(
            &(struct queue_options){chosen, worker->source_folder, wake_loop, &worker->finished,
                                    &host->board->devices[chosen->number]});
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
    uv_close((uv_handle_t *)&worker->pulse, NULL);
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

static void beat(uv_timer_t *timer)
{
    ((struct worker *)timer->data)->host.board->pulse++;
}

/* The supervisor has the socket too, so the client sees its end only after this. */
static void give_back_seat(struct session_host *, uint32_t seat)
{
    while (seat && send(WORKER_FD, &seat, sizeof seat, MSG_NOSIGNAL) < 0 &&
           (errno == EAGAIN || errno == EINTR))
        poll(&(struct pollfd){WORKER_FD, POLLOUT, 0}, 1, -1);
}

static void stop(struct worker *worker, const struct error *reason)
{
    if (worker->accepting) {
        worker->accepting = false;
        uv_close((uv_handle_t *)&worker->control, NULL);
        /* A user's kernel may never end, and only the end of the process stops it. */
        uv_timer_start(&worker->last_work, give_up, LAST_WORK_MS, 0);
        end_if_empty(&worker->host);
    }
    session_end_all(&worker->host, reason);
}

static void set_limits(struct session_host *host, const struct limits *limits)
{
    host->limits = *limits;
    devices_limit(&host->devices, limits);
    for (const struct device *device = host->devices.list;
         device < host->devices.list + host->devices.count; device++)
        if (!*device->info.problem) {
            host->board->devices[device->number].limit = device->memory_limit;
            host->board->devices[device->number].is_host = !device->info.gpu;
        }
}

static void on_finished(uv_async_t *async)
{
    struct worker *worker = async->data;
    for (int i = 0; i < worker->host.devices.count; i++) {
        struct batches batches = STAILQ_HEAD_INITIALIZER(batches);
        if (worker->queues[i])
            queue_collect(worker->queues[i], &batches);
        for (struct batch *batch; (batch = batches_take(&batches));) {
            /* Most faults spoil a CUDA context until its process ends. */
            if (batch->device_lost && !worker->status) {
                warnx("%s", batch->failure->error.message);
                worker->status = EXIT_FAILURE;
                worker->host.board->lost = worker->host.devices.list[i].number + 1;
                stop(worker, &batch->failure->error);
            }
            session_finish(batch);
        }
    }
}

static void on_control(uv_poll_t *poll, int status, int events)
{
    struct worker *worker = poll->data;
    struct order order = {};
    int fd = -1;
    (void)events;
    ssize_t size = status ? 0 : descriptor_receive(WORKER_FD, &order, sizeof order, &fd, 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size <= 0) {
        stop(worker, &(struct error){ERR(CONNECTION), "the daemon is stopping"});
    } else if (order.kind == ORDER_LIMITS) {
        set_limits(&worker->host, &order.limits);
    } else if (fd >= 0) {
        session_start(&worker->host, fd, order.seat);
    } else {
        warnx("a client was turned away, since no descriptor was free");
        give_back_seat(&worker->host, order.seat);
    }
}

int worker_run(const struct order *setup, int board, const char *source_folder)
{
    int kind;
    if (getsockopt(WORKER_FD, SOL_SOCKET, SO_TYPE, &kind, &(socklen_t){sizeof kind}) ||
        fcntl(WORKER_FD, F_SETFD, FD_CLOEXEC))
        errx(EXIT_FAILURE, "a worker needs a socket as descriptor %d", WORKER_FD);
    /* Payloads reuse the heap; mapping each afresh would fault in every page. */
    mallopt(M_MMAP_THRESHOLD, 2 * MAX_PAYLOAD);
    mallopt(M_TRIM_THRESHOLD, 16 * MAX_PAYLOAD);

    struct worker *worker = NEW(struct worker);
    uv_loop_t *loop = must(uv_default_loop());
    void *shown = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE,
                       board < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, board, 0);
    worker->host.board = must(shown == MAP_FAILED ? NULL : shown);
    if (board >= 0)
        close(board);
    worker->source_folder = source_folder;
    worker->kept_folder = account_kept_folder(setup->account.state, setup->account.uid);
    worker->host.keeper = (struct keeper){loop, worker->kept_folder.text, &worker->host.limits,
                                          .on_end = session_end_keeping};
    worker->host.loop = loop;
    worker->host.plans = plan_cache_new();
    worker->host.queue_of = queue_of;
    worker->host.on_close = give_back_seat;
    worker->host.on_empty = end_if_empty;
    devices_find(&worker->host.devices);
    set_limits(&worker->host, &setup->limits);
    uv_async_init(loop, &worker->finished, on_finished);
    uv_timer_init(loop, &worker->last_work);
    uv_prepare_init(loop, &worker->before_poll);
    uv_prepare_start(&worker->before_poll, wake_queues);
    uv_timer_init(loop, &worker->pulse);
    if (board >= 0)
        uv_timer_start(&worker->pulse, beat, 0, PULSE_MS);
    worker->before_poll.data = worker->pulse.data = worker;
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
