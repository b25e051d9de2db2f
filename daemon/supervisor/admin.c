/* supervisor/admin.c: connections to the control socket. */
#include "supervisor/admin.h"

#include <unistd.h>

#include "ir/host.h"
#include "proto/admin/call.h"
#include "session/connection.h"
#include "supervisor/commands.h"
#include "supervisor/probe.h"

/* The time is for each of: the request, a check of the devices, and the reply. */
enum { MAX_CALLS_OF_ONE_ACCOUNT = 32, MAX_REQUEST = 1024, PATIENCE_MS = 5000 };

struct call {
    struct connection connection;
    uv_timer_t patience;
    LIST_ENTRY(call) link;
    struct service *service;
    uid_t caller;
    enum { RECEIVING, PROBING, SENDING } phase;
};

struct admin {
    LIST_HEAD(, call) calls;
};

struct admin *admin_new(void)
{
    return NEW(struct admin);
}

static void free_call(uv_handle_t *handle)
{
    free(handle->data);
}

static void close_timer(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&((struct call *)handle->data)->patience, free_call);
}

static void end(struct call *call)
{
    LIST_REMOVE(call, link);
    uv_timer_stop(&call->patience);
    connection_close(&call->connection, close_timer);
}

static void on_patience_over(uv_timer_t *timer);

static void enter(struct call *call, int phase)
{
    call->phase = phase;
    uv_timer_start(&call->patience, on_patience_over, PATIENCE_MS, 0);
}

static void answer(struct call *call, const Stride__AdminRequest *request)
{
    commands_run(call->service, call->caller, request, &call->connection.out);
    enter(call, SENDING);
}

static void take_request(struct call *call)
{
    struct connection *connection = &call->connection;
    struct arena arena = {};
    struct error err;
    ProtobufCMessage *message = NULL;
    connection_receive(connection);
    connection->ended |=
        bytes_size(&connection->in) > MAX_REQUEST ||
        frame_take(&connection->in, &stride__admin_request__descriptor, &arena, &message, &err);
    const Stride__AdminRequest *request = (Stride__AdminRequest *)message;
    if (request && request->command == COMMAND(STATUS) && probe_refresh(call->service->probe))
        enter(call, PROBING);
    else if (request)
        answer(call, request);
    arena_free(&arena);
}

static void on_ready(struct connection *connection, bool readable)
{
    struct call *call = connection->poll.data;
    if (readable && call->phase == RECEIVING)
        take_request(call);
    if (connection->ended || (call->phase == SENDING && connection_send(connection)))
        end(call);
    else
        connection_watch(connection, call->phase == RECEIVING);
}

static void answer_status(struct call *call)
{
    answer(call, &(Stride__AdminRequest)STRIDE__ADMIN_REQUEST__INIT);
    on_ready(&call->connection, false);
}

static void on_patience_over(uv_timer_t *timer)
{
    struct call *call = timer->data;
    (call->phase == PROBING ? answer_status : end)(call);
}

void admin_accept(struct service *service, int fd, uid_t caller)
{
    int count = 0;
    for (const struct call *other = LIST_FIRST(&service->admin->calls); other;
         other = LIST_NEXT(other, link))
        count += other->caller == caller;
    struct call *call = NEW(struct call);
    if (count >= MAX_CALLS_OF_ONE_ACCOUNT ||
        !connection_open(&call->connection, service->loop, fd, on_ready)) {
        close(fd);
        free(call);
        return;
    }
    connection_refuse_descriptors(&call->connection);
    uv_timer_init(service->loop, &call->patience);
    call->connection.poll.data = call->patience.data = call;
    call->service = service;
    call->caller = caller;
    LIST_INSERT_HEAD(&service->admin->calls, call, link);
    enter(call, RECEIVING);
    connection_watch(&call->connection, true);
}

void admin_on_probed(struct service *service)
{
    for (struct call *call = LIST_FIRST(&service->admin->calls); call; call = LIST_NEXT(call, link))
        if (call->phase == PROBING)
            answer_status(call);
}

void admin_stop(struct service *service)
{
    while (!LIST_EMPTY(&service->admin->calls))
        end(LIST_FIRST(&service->admin->calls));
}
