/* lib/wire.c: frames to and from the daemon. */
#include "lib/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/deadline.h"
#include "proto/descriptor.h"
#include "proto/slots.h"
#include "proto/util.h"

enum { SEND_SIZE = 32 << 10, RECEIVE_SIZE = 16 << 10 };

enum {
    /* A smaller payload costs less in the stream. */
    LEAST_SHARED = 32 << 10,
    /* Enough to keep both sides busy, and few enough to stay in the cache. */
    USUAL_SLOTS = 12,
    /* If no slot comes back in this time, the device is computing, and writes go on without it. */
    STALL_MS = 5,
};

/* Takes the replies that an interrupted call has left. */
struct orphan {
    struct awaiting awaiting;
    LIST_ENTRY(orphan) link;
    stride_session *session;
    char sink[MAX_PAYLOAD];
};

struct wire {
    LIST_HEAD(, orphan) orphans;
    bool interrupted; /* the latest wait was */
    struct bytes in, out;
    struct arena reply;
    STAILQ_HEAD(, awaiting) awaited;
    char *payload; /* of the reply that is arriving */
    size_t payload_size;
    char *slots;    /* or NULL */
    uint64_t taken; /* a bit for each slot */
    bool stalled;
    int64_t moved; /* when bytes last did, if the session has a limit to its patience */
};

struct wire *wire_new(void)
{
    struct wire *wire = calloc(1, sizeof *wire);
    if (wire)
        STAILQ_INIT(&wire->awaited);
    return wire;
}

void wire_free(struct wire *wire)
{
    if (!wire)
        return;
    for (struct orphan *orphan = LIST_FIRST(&wire->orphans), *next; orphan; orphan = next) {
        next = LIST_NEXT(orphan, link);
        free(orphan);
    }
    slots_unmap(wire->slots);
    bytes_free(&wire->in);
    bytes_free(&wire->out);
    arena_free(&wire->reply);
    free(wire);
}

static void *into_sink(struct awaiting *awaiting, const Stride__Reply *reply)
{
    return reply->payload <= MAX_PAYLOAD ? ((struct orphan *)awaiting)->sink : NULL;
}

static void ignore_payload(struct awaiting *, const char *)
{
}

static void count_reply(struct wire *wire)
{
    struct awaiting *awaiting = STAILQ_FIRST(&wire->awaited);
    if (--awaiting->replies)
        return;
    STAILQ_REMOVE_HEAD(&wire->awaited, link);
    if (awaiting->on_reply != into_sink)
        return;
    struct orphan *orphan = (struct orphan *)awaiting;
    /* The daemon counts a failure as read, so the next sync must get it from here. */
    if (awaiting->error.status && awaiting->error.status != ERR(CANCELLED))
        session_note(orphan->session, NULL, &awaiting->error);
    LIST_REMOVE(orphan, link);
    free(orphan);
}

static void advance_payload(struct wire *wire, size_t size)
{
    wire->payload += size;
    wire->payload_size -= size;
    if (wire->payload_size)
        return;
    struct awaiting *awaiting = STAILQ_FIRST(&wire->awaited);
    awaiting->on_payload(awaiting, NULL);
    count_reply(wire);
}

static bool is_taken(const struct wire *wire, uint32_t slot)
{
    return slot <= SLOT_COUNT && wire->taken & slot_bit(slot);
}

static void release_slot(struct wire *wire, uint32_t slot)
{
    wire->taken &= ~slot_bit(slot);
    wire->stalled = false;
}

static int copy_error(const Stride__Error *error, struct error *err)
{
    return fail(err, error->status ? (int)error->status : ERR(PROTOCOL), "%s", error->message);
}

static int take_reply(struct wire *wire, const Stride__Reply *reply, struct error *err)
{
    struct awaiting *awaiting = STAILQ_FIRST(&wire->awaited);
    if (reply->fatal && reply->error)
        return copy_error(reply->error, err);
    if (reply->alive)
        return 0;
    if (*reply->note && !reply->payload) {
        (void)fprintf(stderr, "stride: %s\n", reply->note);
        return 0;
    }
    uint32_t slot = reply->released ? reply->released : reply->slot;
    if (slot && !is_taken(wire, slot))
        return fail(err, ERR(PROTOCOL), "the daemon gave back slot %u, which it never had", slot);
    if (reply->released) {
        release_slot(wire, slot);
        return 0;
    }
    wire->payload = awaiting && !reply->error ? awaiting->on_reply(awaiting, reply) : NULL;
    if (!awaiting || (reply->payload && !wire->payload))
        return fail(err, ERR(PROTOCOL),
                    "the daemon sent a reply of %u bytes that was not asked for", reply->payload);
    if (reply->error && !awaiting->error.status)
        copy_error(reply->error, &awaiting->error);
    if (slot && reply->payload)
        awaiting->on_payload(awaiting, slots_at(wire->slots, slot));
    if (slot)
        release_slot(wire, slot);
    wire->payload_size = slot ? 0 : reply->payload;
    if (!wire->payload_size)
        count_reply(wire);
    return 0;
}

static int take_input(struct wire *wire, struct error *err)
{
    while (bytes_size(&wire->in)) {
        if (wire->payload_size) {
            advance_payload(wire, bytes_take(&wire->in, wire->payload, wire->payload_size));
            continue;
        }
        ProtobufCMessage *reply;
        int rc = frame_take(&wire->in, &stride__reply__descriptor, &wire->reply, &reply, err);
        if (rc || !reply)
            return rc;
        if (take_reply(wire, (Stride__Reply *)reply, err))
            return err->status;
    }
    return 0;
}

static void note_movement(const stride_session *session)
{
    if (session->patience_ms)
        session->wire->moved = deadline_after(0);
}

/* As deadline_poll. */
static int poll_through_caller(stride_session *session, int events, int64_t deadline)
{
    enum { LONGEST_WAIT_MS = 100 };
    int came = 0;
    for (int64_t left; !came && (left = deadline - deadline_after(0)) > 0;) {
        session->wire->interrupted = !session->waiter(session->waiter_argument, session->fd, events,
                                                      (int)min_i64(left, LONGEST_WAIT_MS));
        if (session->wire->interrupted)
            return 0;
        came = deadline_poll(session->fd, events, 0);
    }
    return came;
}

/* Returns the events that have come. Kills the session if the daemon has been silent for too long.
 */
static int await_events(stride_session *session, int events, bool block)
{
    int64_t deadline =
        session->patience_ms ? session->wire->moved + session->patience_ms : NO_DEADLINE;
    int came = !block            ? 0
               : session->waiter ? poll_through_caller(session, events, deadline)
                                 : deadline_poll(session->fd, events, deadline);
    struct error err;
    if (!came && deadline_after(0) >= deadline) {
        error_set(&err, ERR(CONNECTION), "the daemon at %s has been silent for %g s",
                  session->route.url, 1e-3 * session->patience_ms);
        session_kill(session, &err);
    }
    return came;
}

/* False if nothing had arrived, or the session is dead. */
static bool receive(stride_session *session, bool block)
{
    struct wire *wire = session->wire;
    struct error err;
    bool direct = wire->payload_size >= RECEIVE_SIZE;
    void *room =
        direct ? wire->payload : session_needs(session, bytes_reserve(&wire->in, RECEIVE_SIZE));
    if (session_death(session))
        return false;
    size_t wanted = direct ? wire->payload_size : RECEIVE_SIZE;
    ssize_t size =
        session->tls ? tls_receive(session->tls, room, wanted)
                     : recv(session->fd, room, wanted,
                            block && !session->patience_ms && !session->waiter ? 0 : MSG_DONTWAIT);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return errno == EINTR || await_events(session, POLLIN, block);

    note_movement(session);
    int rc = 0;
    if (size <= 0) {
        rc = fail(&err, ERR(CONNECTION),
                  "the daemon has gone (%s), and the session's arrays with it; its log may say why",
                  size ? strerror(errno) : "it closed the connection");
    } else if (direct) {
        advance_payload(wire, (size_t)size);
    } else {
        wire->in.end += (size_t)size;
        rc = take_input(wire, &err);
    }
    if (rc)
        session_kill(session, &err);
    return !rc;
}

/* The daemon stops reading while its replies are stuck, so they are drained here. */
static void await_room(stride_session *session)
{
    if (await_events(session, POLLIN | POLLOUT, true) & ~POLLOUT)
        receive(session, false);
}

/* As sendmsg, of what is queued and then the payload. */
static ssize_t send_some(stride_session *session, const char *payload, size_t size)
{
    const struct bytes *out = &session->wire->out;
    struct iovec parts[] = {{out->data + out->start, bytes_size(out)}, {(void *)payload, size}};
    const struct iovec *first = parts + !bytes_size(out);
    if (!session->tls)
        return sendmsg(session->fd,
                       &(struct msghdr){.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)},
                       MSG_DONTWAIT | MSG_NOSIGNAL);
    if (first->iov_len)
        return tls_send(session->tls, first->iov_base, first->iov_len);
    return tls_flush(session->tls) < 0 ? -1 : 0;
}

static void queue_payload(stride_session *session, const void *payload, size_t size)
{
    struct bytes *out = &session->wire->out;
    if (size && session_needs(session, bytes_reserve(out, size))) {
        memcpy(out->data + out->end, payload, size);
        out->end += size;
    }
}

/* If it is interrupted, the rest stays queued. */
static void send_with(stride_session *session, const char *payload, size_t size)
{
    struct bytes *out = &session->wire->out;
    note_movement(session);
    session->wire->interrupted = false;
    while (!session_death(session) && !session->wire->interrupted &&
           (bytes_size(out) || size || (session->tls && tls_has_output(session->tls)))) {
        ssize_t sent = send_some(session, payload, size);
        if (sent >= 0) {
            size_t rest = (size_t)sent - bytes_take(out, NULL, (size_t)sent);
            payload += rest;
            size -= rest;
            note_movement(session);
        } else if (errno == EAGAIN || errno == EINTR) {
            await_room(session);
        } else {
            struct error err;
            bool gone = errno == EPIPE;
            error_set(&err, ERR(CONNECTION), "sending to the daemon failed: %m");
            /* The daemon may say why it left. */
            while (receive(session, gone))
                continue;
            session_kill(session, &err);
        }
    }
    if (!session_death(session))
        queue_payload(session, payload, size);
}

void wire_send(stride_session *session)
{
    send_with(session, "", 0);
}

void wire_put(stride_session *session, const Stride__Request *request, const void *payload)
{
    struct bytes *out = &session->wire->out;
    struct error err;
    if (frame_put(out, &request->base, &err)) {
        session_kill(session, &err);
    } else if (request->slot) {
        wire_send(session);
    } else if (bytes_size(out) + request->payload >= SEND_SIZE) {
        send_with(session, payload ? payload : "", request->payload);
    } else if (payload) {
        queue_payload(session, payload, request->payload);
    }
}

void wire_offer_slots(stride_session *session)
{
    struct wire *wire = session->wire;
    int fd = session_death(session) ? -1 : slots_create();
    wire->slots = slots_map(fd);
    if (wire->slots && descriptor_send(session->fd, wire->out.data + wire->out.start, 1, fd, 0) > 0)
        bytes_take(&wire->out, NULL, 1);
    if (fd >= 0)
        close(fd);
}

void wire_stop_sharing(struct wire *wire)
{
    slots_unmap(wire->slots);
    wire->slots = NULL;
}

static bool must_wait(const struct wire *wire, enum slot_use use)
{
    int taken = __builtin_popcountll(wire->taken);
    return use != FOR_ASYNC_READ &&
           taken >= (use == FOR_WRITE && wire->stalled ? SLOT_COUNT : USUAL_SLOTS);
}

uint32_t wire_take_slot(stride_session *session, size_t size, enum slot_use use, char **memory)
{
    struct wire *wire = session->wire;
    wire->interrupted = false;
    if (!wire->slots || size < LEAST_SHARED)
        return 0;
    if (must_wait(wire, use))
        wire_send(session);
    while (must_wait(wire, use) && !session_death(session) && !wire->interrupted) {
        bool timed = use == FOR_WRITE && !wire->stalled;
        if (timed && !deadline_poll(session->fd, POLLIN, deadline_after(STALL_MS)))
            wire->stalled = true;
        else
            receive(session, !timed);
    }
    uint32_t slot = ~wire->taken ? 1 + (uint32_t)__builtin_ctzll(~wire->taken) : 0;
    if (slot) {
        wire->taken |= slot_bit(slot);
        *memory = slots_at(wire->slots, slot);
    }
    return slot;
}

void wire_expect(stride_session *session, struct awaiting *awaiting)
{
    STAILQ_INSERT_TAIL(&session->wire->awaited, awaiting, link);
}

bool wire_was_interrupted(stride_session *session, struct awaiting *awaiting)
{
    if (session->wire->interrupted)
        error_set(&awaiting->error, ERR(CANCELLED), "the wait was interrupted");
    return session->wire->interrupted;
}

static void hand_to_orphan(stride_session *session, struct awaiting *awaiting)
{
    struct wire *wire = session->wire;
    struct orphan *orphan = session_needs(session, malloc(sizeof *orphan));
    if (!orphan)
        return;
    orphan->awaiting = *awaiting;
    orphan->awaiting.on_reply = into_sink;
    orphan->awaiting.on_payload = ignore_payload;
    orphan->session = session;
    LIST_INSERT_HEAD(&wire->orphans, orphan, link);
    if (awaiting == STAILQ_FIRST(&wire->awaited))
        wire->payload = orphan->sink;
    STAILQ_INSERT_AFTER(&wire->awaited, awaiting, &orphan->awaiting, link);
    STAILQ_REMOVE(&wire->awaited, awaiting, awaiting, link);
    awaiting->replies = 0;
    wire_was_interrupted(session, awaiting);
}

bool wire_await(stride_session *session, struct awaiting *awaiting, bool block)
{
    if (block && awaiting->replies && !session_death(session))
        wire_send(session);
    while (awaiting->replies && !session_death(session))
        if (block && session->wire->interrupted)
            hand_to_orphan(session, awaiting);
        else if (!receive(session, block) && !block)
            break;
    return !awaiting->replies || session_death(session);
}

struct failure *wire_failure(stride_session *session, struct awaiting *awaiting)
{
    if (awaiting->replies)
        return &session->death;
    return awaiting->error.status ? session_raise(session, NULL, &awaiting->error) : NULL;
}
