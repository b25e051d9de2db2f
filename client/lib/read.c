/* lib/read.c: reads, and the tickets that stand for them. */
#include "lib/read.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/pieces.h"
#include "lib/reorder.h"
#include "lib/transfer.h"
#include "lib/wire.h"

struct stride_ticket {
    struct awaiting awaiting;
    LIST_ENTRY(stride_ticket) link;
    stride_session *session;
    struct failure *refusal; /* held */
    char *out, *staging;
    struct pieces pieces;
    struct piece piece; /* that is arriving */
};

static void *on_reply(struct awaiting *awaiting, const Stride__Reply *reply)
{
    stride_ticket *ticket = (stride_ticket *)awaiting;
    struct piece *piece = &ticket->piece;
    if (!pieces_next(&ticket->pieces, piece))
        return NULL;
    /* After an error the pieces are out of step, and the read has failed in any case. */
    if (awaiting->error.status)
        piece->direct = false;
    else if (reply->payload != piece->size)
        error_set(&awaiting->error, ERR(PROTOCOL), "read: the daemon sent %u bytes for %zu",
                  reply->payload, piece->size);
    if (piece->direct && !awaiting->error.status)
        return ticket->out + piece->host.offset * type_info[piece->host.type].size;
    if (reply->slot)
        return ticket->out;
    if (!ticket->staging)
        ticket->staging = session_needs(ticket->session, malloc(PIECE_BYTES));
    return reply->payload <= PIECE_BYTES ? ticket->staging : NULL;
}

static void on_payload(struct awaiting *awaiting, const char *slot)
{
    const stride_ticket *ticket = (stride_ticket *)awaiting;
    if ((slot || !ticket->piece.direct) && !awaiting->error.status)
        reorder(ticket->out, &ticket->piece.host, slot ? slot : ticket->staging,
                &ticket->piece.wire);
}

static void request_pieces(stride_ticket *ticket, const struct array *array, enum slot_use use)
{
    struct pieces pieces;
    struct piece piece;
    pieces_begin(&ticket->pieces, &array->view);
    for (pieces = ticket->pieces; pieces_next(&pieces, &piece);)
        ticket->awaiting.replies++;
    /* Even an empty read learns of a mark. */
    ticket->awaiting.replies += !pieces.count;
    wire_expect(ticket->session, &ticket->awaiting);
    if (!pieces.count)
        transfer_request(ticket->session, array->base, &array->view, 0, NULL);
    for (pieces.done = 0; !session_death(ticket->session) && pieces_next(&pieces, &piece);) {
        uint32_t slot = wire_take_slot(ticket->session, piece.size, use, &(char *){NULL});
        for (struct piece rest; wire_was_interrupted(ticket->session, &ticket->awaiting) &&
                                pieces_next(&pieces, &rest);)
            ticket->awaiting.replies--;
        transfer_request(ticket->session, array->base, &piece.device, slot, NULL);
    }
    wire_send(ticket->session);
}

static int check_room(const struct view *view, const void *out, size_t size, struct error *err)
{
    if ((out ? size : 0) >= (size_t)view_bytes(view))
        return 0;
    return fail(err, ERR(VALUE), "%s %s needs %" PRId64 " bytes, and the buffer has %zu",
                type_info[view->type].name, view_shape_text(view).text, view_bytes(view),
                out ? size : 0);
}

static void start(stride_ticket *ticket, stride_array x, void *out, size_t size, enum slot_use use)
{
    stride_session *session = session_of(x.session);
    const struct array *array;
    struct error err;
    struct failure *failure = array_find(session, x, "read", &array);
    if (!failure && check_room(&array->view, out, size, &err))
        failure = session_raise(session, "read", &err);
    ticket->awaiting = (struct awaiting){.on_reply = on_reply, .on_payload = on_payload};
    ticket->session = session;
    ticket->refusal = failure_hold(failure);
    ticket->out = out;
    ticket->staging = NULL;
    if (!failure)
        request_pieces(ticket, array, use);
}

static void release(stride_ticket *ticket)
{
    failure_drop(ticket->refusal);
    free(ticket->staging);
}

static stride_status finish(stride_ticket *ticket)
{
    wire_await(ticket->session, &ticket->awaiting, true);
    stride_status status = session_report(
        ticket->session,
        ticket->refusal ? ticket->refusal : wire_failure(ticket->session, &ticket->awaiting));
    release(ticket);
    return status;
}

stride_status stride_read(stride_array x, void *out, size_t size)
{
    stride_ticket ticket;
    start(&ticket, x, out, size, FOR_READ);
    return finish(&ticket);
}

/* NULL stands for a read that never had a session, or that the host had no memory for. */
stride_ticket *stride_read_async(stride_array x, void *out, size_t size)
{
    stride_session *session = session_of(x.session);
    stride_ticket *ticket =
        session == &session_none ? NULL : session_needs(session, malloc(sizeof *ticket));
    if (ticket) {
        LIST_INSERT_HEAD(&session->tickets, ticket, link);
        start(ticket, x, out, size, FOR_ASYNC_READ);
    }
    return ticket;
}

bool stride_ready(stride_ticket *ticket)
{
    return !ticket || wire_await(ticket->session, &ticket->awaiting, false);
}

stride_status stride_wait(stride_ticket *ticket)
{
    if (!ticket)
        return STRIDE_ERROR_HANDLE;
    stride_status status = finish(ticket);
    LIST_REMOVE(ticket, link);
    free(ticket);
    return status;
}

int stride_descriptor(const stride_session *session)
{
    return session ? session->fd : -1;
}

void read_free_tickets(stride_session *session)
{
    for (stride_ticket *ticket = LIST_FIRST(&session->tickets), *next; ticket; ticket = next) {
        next = LIST_NEXT(ticket, link);
        release(ticket);
        free(ticket);
    }
}
