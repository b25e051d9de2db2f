/* session/session.c: one client: its requests in, and its replies back. */
#include "session/session.h"

#include <unistd.h>

#include "proto/slots.h"
#include "proto/util.h"
#include "session/connection.h"
#include "session/operation.h"
#include "session/reply.h"
#include "session/transfer.h"

/* Uploads and writes wait in the open batch for company, up to this many bytes. */
enum { MAX_OPEN_BYTES = 256 << 10 };
enum { LEAST_ALIVE_MS = 100 };

enum phase {
    GREETING,
    SERVING,
    DISMISSED, /* takes no more requests, and ends when its output has gone */
    CLOSING,   /* waits for libuv to let go */
    CLOSED,    /* waits for its batches */
};

struct session {
    struct connection connection;
    LIST_ENTRY(session) link;
    struct session_host *host;
    enum phase phase;
    struct error farewell; /* unless its status is 0, still to be sent */
    const struct device *device;
    uint64_t token; /* by which another connection may cancel its work */
    char *slots;    /* or NULL */
    uint32_t seat;
    uv_timer_t alive;
    int64_t alive_ms;
    bool heard;              /* from the client, since that timer last ran */
    struct keeping *keeping; /* or NULL */
    struct handles handles;
    struct pipeline pipeline;
    struct batches finished;
    struct batch *sending; /* holds the payload that the connection is writing */
};

static void dismiss(struct session *session, const struct error *reason)
{
    if (session->phase >= DISMISSED)
        return;
    session->phase = DISMISSED;
    session->farewell = *reason;
}

static void cancel_other(const struct session_host *host, const Stride__Cancel *cancel)
{
    for (struct session *other = LIST_FIRST(&host->sessions); other; other = LIST_NEXT(other, link))
        if (other->phase == SERVING && other->token == cancel->session)
            stream_cancel(other->pipeline.queue, other->pipeline.stream, cancel->count);
}

static int greet(struct session *session, const Stride__Hello *hello, struct error *err)
{
    struct session_host *host = session->host;
    int index;
    if (hello->version != PROTOCOL_VERSION)
        return fail(err, ERR(PROTOCOL), VERSIONS_DIFFER, hello->version, PROTOCOL_VERSION);
    if (hello->cancel)
        cancel_other(host, hello->cancel);
    if (hello->survey || hello->cancel) {
        reply_welcome(&session->connection.out, host->devices.list, host->devices.count, 0, false);
        session->phase = DISMISSED;
        return 0;
    }
    if (devices_choose(&host->devices, hello->device, &index, err))
        return err->status;
    session->device = &host->devices.list[index];
    session->phase = SERVING;
    session->alive_ms = hello->alive_ms ? max_i64(hello->alive_ms, LEAST_ALIVE_MS) : 0;
    host->board->seats[session->seat].device = session->device->number + 1;
    session->slots = slots_map(session->connection.descriptor);
    arc4random_buf(&session->token, sizeof session->token);
    session->pipeline =
        (struct pipeline){.owner = session,
                          .queue = host->queue_of(host, index),
                          .stream = stream_new(hello->unfused || hello->unbatched),
                          .plans = host->plans,
                          .device = &session->device->info,
                          .limits = &host->limits,
                          .memory_limit = session->device->memory_limit,
                          .fused = !hello->unfused,
                          .explain = hello->explain,
                          .gpu_shape = hello->gpu_shape || session->device->info.gpu};
    pipeline_batch(&session->pipeline)->answer = ANSWER_WELCOME;
    pipeline_submit(&session->pipeline);
    return 0;
}

static void run_operations(struct session *session, const Stride__Operations *operations)
{
    for (size_t i = 0; i < operations->n_list; i++)
        operation_run(&session->pipeline, &session->handles, operations->list[i]);
    if (operations->flush) {
        pipeline_cut(&session->pipeline, "a flush");
        pipeline_submit(&session->pipeline);
    }
}

static void run_sync(struct pipeline *pipeline, const Stride__Sync *sync)
{
    if (sync->cancel)
        pipeline_cancel(pipeline);
    struct batch *batch = pipeline_cut(pipeline, "a sync");
    batch_add_step(batch, STEP_SYNC, "sync", 0);
    batch->answer = ANSWER_COUNTERS;
    pipeline_submit(pipeline);
}

static int check_request(const struct session *session, const Stride__Request *request,
                         struct error *err)
{
    bool has_payload = request->kind_case == STRIDE__REQUEST__KIND_UPLOAD ||
                       request->kind_case == STRIDE__REQUEST__KIND_WRITE;
    int limit = !has_payload ? 0 : request->slot ? SLOT_BYTES : MAX_PAYLOAD;
    if ((session->phase == GREETING) != (request->kind_case == STRIDE__REQUEST__KIND_HELLO))
        return fail(err, ERR(PROTOCOL), "the first request must be a Hello, and no other may be");
    if (request->slot && (!session->slots || request->slot > SLOT_COUNT ||
                          !(has_payload || request->kind_case == STRIDE__REQUEST__KIND_READ)))
        return fail(err, ERR(PROTOCOL), "the request can have no slot %u", request->slot);
    if (request->payload > (uint32_t)limit)
        return fail(err, ERR(PROTOCOL),
                    "a payload of %u bytes is over the limit of %d for its request",
                    request->payload, limit);
    return 0;
}

static void run_transfer(struct session *session, const Stride__Request *request)
{
    struct pipeline *pipeline = &session->pipeline;
    struct handles *handles = &session->handles;
    char *slot = request->slot ? slots_at(session->slots, request->slot) : NULL, *to = NULL;
    bool reads = request->kind_case == STRIDE__REQUEST__KIND_READ;
    if (reads) {
        transfer_read(pipeline, handles, request->read, slot);
    } else {
        pipeline_make_room(pipeline);
        to = request->kind_case == STRIDE__REQUEST__KIND_UPLOAD
                 ? transfer_upload(pipeline, handles, request->upload, slot, request->payload)
                 : transfer_write(pipeline, handles, request->write, slot, request->payload);
    }
    if (slot) {
        pipeline_batch(pipeline)->slot = request->slot;
        pipeline_batch(pipeline)->payload = slot;
    } else {
        session->connection.to = to;
        session->connection.to_size = request->payload;
    }
    if (slot || reads)
        pipeline_submit(pipeline);
}

static int serve(struct session *session, const Stride__Request *request, struct error *err)
{
    int rc = check_request(session, request, err);
    if (rc)
        return rc;
    switch (request->kind_case) {
    case STRIDE__REQUEST__KIND_HELLO:
        rc = greet(session, request->hello, err);
        connection_refuse_descriptors(&session->connection);
        return rc;
    case STRIDE__REQUEST__KIND_OPERATIONS:
        run_operations(session, request->operations);
        return 0;
    case STRIDE__REQUEST__KIND_UPLOAD:
    case STRIDE__REQUEST__KIND_WRITE:
    case STRIDE__REQUEST__KIND_READ:
        run_transfer(session, request);
        return 0;
    case STRIDE__REQUEST__KIND_SYNC:
        run_sync(&session->pipeline, request->sync);
        return 0;
    case STRIDE__REQUEST__KIND_KEPT:
        pipeline_make_room(&session->pipeline);
        session->keeping = keeping_start(&session->host->keeper, &session->pipeline,
                                         &session->handles, request->kept);
        return 0;
    default:
        return fail(err, ERR(PROTOCOL), "a request of no known kind");
    }
}

static bool wants_input(const struct session *session)
{
    return session->phase < DISMISSED && !session->keeping && !pipeline_is_full(&session->pipeline);
}

static void serve_input(struct session *session)
{
    struct pipeline *pipeline = &session->pipeline;
    while (session->phase < DISMISSED && connection_fill(&session->connection)) {
        if (pipeline->open && pipeline->open->arena.size > MAX_OPEN_BYTES)
            pipeline_submit(pipeline);
        if (!wants_input(session))
            return;
        ProtobufCMessage *request;
        struct error err;
        if (frame_take(&session->connection.in, &stride__request__descriptor,
                       &session->host->requests, &request, &err) ||
            (request && serve(session, (Stride__Request *)request, &err)))
            dismiss(session, &err);
        if (!request)
            return;
    }
}

/* True if all has been sent. A batch counts against the pipeline's bounds until then, so a client
 * that does not read is soon not read either. */
static bool send_replies(struct session *session)
{
    struct connection *connection = &session->connection;
    while (connection_send(connection)) {
        if (session->sending)
            pipeline_recycle(&session->pipeline, session->sending);
        session->sending = batches_take(&session->finished);
        if (session->sending) {
            if (session->sending->answer == ANSWER_WELCOME)
                reply_welcome(&connection->out, session->device, 1, session->token, session->slots);
            connection->from = session->sending->payload;
            connection->from_size = reply_batch(&connection->out, session->sending);
        } else if (session->farewell.status) {
            reply_error(&connection->out, &session->farewell, true);
            session->farewell.status = 0;
        } else {
            return true;
        }
    }
    return false;
}

static void free_if_done(struct session *session)
{
    struct session_host *host = session->host;
    if (session->phase != CLOSED || session->pipeline.batches_out || session->keeping)
        return;
    LIST_REMOVE(session, link);
    slots_unmap(session->slots);
    free(session);
    if (LIST_EMPTY(&host->sessions))
        host->on_empty(host);
}

static void on_closed(uv_handle_t *handle)
{
    struct session *session = handle->data;
    session->phase = CLOSED;
    free_if_done(session);
}

static void close_timer(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&((struct session *)handle->data)->alive, on_closed);
}

static void show_totals(const struct session *session)
{
    struct seat *seat = &session->host->board->seats[session->seat];
    const struct counters *counters = &session->pipeline.counters;
    seat->memory = session->handles.bytes;
    seat->operations = counters->operations;
    seat->bytes_written = counters->bytes_written;
    seat->bytes_read = counters->bytes_read;
}

static void close_session(struct session *session)
{
    struct pipeline *pipeline = &session->pipeline;
    session->phase = CLOSING;
    uv_timer_stop(&session->alive);
    connection_close(&session->connection, close_timer);
    if (session->keeping)
        keeping_abandon(session->keeping);
    if (session->sending)
        pipeline_recycle(pipeline, session->sending);
    for (struct batch *batch; (batch = batches_take(&session->finished));)
        pipeline_recycle(pipeline, batch);
    for (int i = 0; i < session->handles.count; i++)
        if (session->handles.list[i].buffer)
            window_add_free(&pipeline->window,
                            handles_release(&session->handles, &session->handles.list[i]));
    handles_destroy(&session->handles);
    if (pipeline->stream)
        pipeline_end(pipeline);
    session->host->on_close(session->host, session->seat);
}

static void on_ready(struct connection *connection, bool readable);

static void say_alive(uv_timer_t *timer)
{
    struct session *session = timer->data;
    struct connection *connection = &session->connection;
    if (!session->heard && !session->pipeline.batches_out && !session->keeping)
        return;
    session->heard = false;
    if (!bytes_size(&connection->out) && !connection->from_size)
        reply_alive(&connection->out);
    on_ready(connection, false);
}

static void on_ready(struct connection *connection, bool readable)
{
    struct session *session = connection->poll.data;
    bool sent = false;
    if (readable && !connection->ended)
        connection_receive(connection);
    if (!connection->ended) {
        sent = send_replies(session);
        serve_input(session);
    }
    if (session->phase == DISMISSED)
        sent = send_replies(session);
    show_totals(session);
    if (connection->ended || (session->phase == DISMISSED && sent)) {
        close_session(session);
        return;
    }
    connection_watch(connection, wants_input(session));
    session->heard |= readable;
    if (session->alive_ms && !uv_is_active((uv_handle_t *)&session->alive))
        uv_timer_start(&session->alive, say_alive, (uint64_t)session->alive_ms, 0);
}

void session_start(struct session_host *host, int fd, uint32_t seat)
{
    host->board->seats[seat].taken = true;
    struct session *session = NEW(struct session);
    if (!connection_open(&session->connection, host->loop, fd, on_ready)) {
        close(fd);
        free(session);
        host->on_close(host, seat);
        return;
    }
    uv_timer_init(host->loop, &session->alive);
    session->connection.poll.data = session->alive.data = session;
    session->connection.midway = &host->board->seats[seat].midway;
    session->seat = seat;
    session->host = host;
    STAILQ_INIT(&session->finished);
    LIST_INSERT_HEAD(&host->sessions, session, link);
    connection_watch(&session->connection, true);
}

void session_end_keeping(void *owner)
{
    struct session *session = owner;
    session->keeping = NULL;
    /* Otherwise its answer is on the way, and reading goes on after that. */
    if (session->phase >= CLOSING)
        free_if_done(session);
}

void session_finish(struct batch *batch)
{
    struct session *session = batch->owner;
    if (batch->answer == ANSWER_KEEPING)
        keeping_resume(session->keeping, batch);
    if (session->phase >= CLOSING) {
        pipeline_recycle(&session->pipeline, batch);
        free_if_done(session);
        return;
    }
    if (batch->answer == ANSWER_WELCOME && batch->failure)
        dismiss(session, &batch->failure->error);
    /* Its batches may have been cut short, so none of them may be answered. */
    if (session->phase == DISMISSED)
        pipeline_recycle(&session->pipeline, batch);
    else
        STAILQ_INSERT_TAIL(&session->finished, batch, link);
    on_ready(&session->connection, false);
}

void session_end_all(struct session_host *host, const struct error *reason)
{
    for (struct session *session = LIST_FIRST(&host->sessions); session;
         session = LIST_NEXT(session, link)) {
        if (session->phase >= CLOSING)
            continue;
        dismiss(session, reason);
        send_replies(session);
        close_session(session);
    }
}
