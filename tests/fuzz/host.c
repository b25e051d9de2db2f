/* fuzz/host.c: a worker's sessions, in this process. */
#include "tests/fuzz/host.h"

#include <sys/socket.h>
#include <unistd.h>

#include "ops/formula.h"
#include "plan/cache.h"
#include "proto/frame.h"
#include "session/session.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ELEMENTS = 2000, PATIENCE_MS = 100 };

static struct session_host host;
static struct queue *queue;
static struct backend backend;
static uv_async_t finished;
static uv_prepare_t before_poll;
static int batches_back;

/* The interpreter runs small maps and reductions, so the sanitizer sees every address of theirs. */
static int compile(struct driver *, const char *source, const char *, int, struct kernel **out,
                   struct error *)
{
    bool *interpreted = must(malloc(sizeof *interpreted));
    *interpreted =
        strstr(source, "#define PLAN map_plan") || strstr(source, "#define PLAN reduce_plan");
    *out = (struct kernel *)interpreted;
    return 0;
}

static void unload(struct driver *, struct kernel *kernel)
{
    free(kernel);
}

static int launch(struct driver *driver, struct kernel *kernel, const struct launch *launch,
                  const struct memory *const *memories, int count, struct error *err)
{
    const struct formula *f = launch->recipe.bytes;
    if (launch->raw || !*(bool *)kernel)
        return 0;
    for (int i = 1; i <= launch->record_count; i++) {
        const uint64_t *shape = launch->table + (ptrdiff_t)i * launch->record_words -
                                f->operand_count - f->scalar_words -
                                (ptrdiff_t)(f->walks + 2 * f->wraps + 3) * f->rank;
        uint64_t elements = 1;
        for (int k = 0; k < f->rank; k++)
            elements *= shape[k];
        if (elements > MOST_ELEMENTS)
            return fail(err, ERR(DEVICE), "too large to interpret");
    }
    return opencl_backend.launch(driver, NULL, launch, memories, count, err);
}

static void wake_loop(void *)
{
    uv_async_send(&finished);
}

static void on_finished(uv_async_t *)
{
    struct batches batches = STAILQ_HEAD_INITIALIZER(batches);
    queue_collect(queue, &batches);
    for (struct batch *batch; (batch = batches_take(&batches)); batches_back++)
        session_finish(batch);
}

static void wake_queue(uv_prepare_t *)
{
    queue_wake(queue);
}

static struct queue *queue_of(struct session_host *, int)
{
    return queue;
}

static void on_close(struct session_host *, uint32_t)
{
}

static void on_empty(struct session_host *)
{
}

static void start(void)
{
    host.loop = uv_default_loop();
    host.board = NEW(struct board);
    host.plans = plan_cache_new();
    host.limits = (struct limits){.kernels = true, .device_memory.bytes = 1 << 20};
    /* No folder can be made there. */
    host.keeper =
        (struct keeper){host.loop, "/dev/null/kept", &host.limits, .on_end = session_end_keeping};
    host.queue_of = queue_of;
    host.on_close = on_close;
    host.on_empty = on_empty;
    devices_find(&host.devices);
    devices_limit(&host.devices, &host.limits);
    backend = opencl_backend;
    backend.compile = compile;
    backend.unload = unload;
    backend.launch = launch;
    struct device *device = &host.devices.list[host.devices.count - 1];
    device->backend = &backend;
    queue = queue_new(&(struct queue_options){device, NULL, wake_loop, NULL, host.board->devices});
    uv_async_init(host.loop, &finished, on_finished);
    uv_prepare_init(host.loop, &before_poll);
    uv_prepare_start(&before_poll, wake_queue);
}

/* True once the session has said its last word. */
static bool take_replies(int fd, struct bytes *in, size_t *payload)
{
    static struct arena arena;
    ssize_t size;
    while ((size = recv(fd, must(bytes_reserve(in, 1 << 16)), 1 << 16, MSG_DONTWAIT)) > 0) {
        struct error err;
        ProtobufCMessage *reply;
        in->end += (size_t)size;
        do {
            *payload -= bytes_take(in, NULL, *payload);
            require(!frame_take(in, &stride__reply__descriptor, &arena, &reply, &err));
            *payload += reply ? ((Stride__Reply *)reply)->payload : 0;
        } while (reply);
    }
    return LIST_EMPTY(&host.sessions);
}

void host_serve(const void *bytes, size_t size)
{
    struct bytes in = {};
    size_t payload = 0;
    int pair[2];
    if (!host.loop)
        start();
    require(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    session_start(&host, pair[1], 0);
    (void)send(pair[0], bytes, size, MSG_DONTWAIT);
    /* It has done what it will once nothing has come back for a moment. */
    uint64_t start_time = uv_hrtime(), quiet_since = start_time;
    for (int seen = -1;
         !take_replies(pair[0], &in, &payload) && uv_hrtime() - quiet_since < 500000 &&
         uv_hrtime() - start_time < PATIENCE_MS * UINT64_C(1000000);
         seen = batches_back) {
        uv_run(host.loop, UV_RUN_NOWAIT);
        quiet_since = seen == batches_back ? quiet_since : uv_hrtime();
        sched_yield();
    }
    close(pair[0]);
    while (!LIST_EMPTY(&host.sessions))
        uv_run(host.loop, UV_RUN_ONCE);
    bytes_free(&in);
}
