/* lib/wire.c: frames to and from the daemon. */
#include "lib/wire.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "proto/util.h"

enum { SEND_SIZE = 32 << 10, RECEIVE_SIZE = 16 << 10 };

struct wire {
    struct bytes in, out;
    struct arena reply;
    STAILQ_HEAD(, awaiting) awaited;
    char *payload; /* of the reply that is arriving */
    size_t payload_size;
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
    bytes_free(&wire->in);
    bytes_free(&wire->out);
    arena_free(&wire->reply);
    free(wire);
}

static void count_reply(struct wire *wire)
{
    if (!--STAILQ_FIRST(&wire->awaited)->replies)
        STAILQ_REMOVE_HEAD(&wire->awaited, link);
}

static void advance_payload(struct wire *wire, size_t size)
{
    wire->payload += size;
    wire->payload_size -= size;
    if (wire->payload_size)
        return;
    struct awaiting *awaiting = STAILQ_FIRST(&wire->awaited);
    if (awaiting->on_payload)
        awaiting->on_payload(awaiting);
    count_reply(wire);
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
    if (*reply->note && !reply->payload) {
        (void)fprintf(stderr, "stride: %s\n", reply->note);
        return 0;
    }
    wire->payload = awaiting && !reply->error ? awaiting->on_reply(awaiting, reply) : NULL;
    if (!awaiting || (reply->payload && !wire->payload))
        return fail(err, ERR(PROTOCOL),
                    "the daemon sent a reply of %u bytes that was not asked for", reply->payload);
    if (reply->error && !awaiting->error.status)
        copy_error(reply->error, &awaiting->error);
    wire->payload_size = reply->payload;
    if (!reply->payload)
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
    ssize_t size = recv(session->fd, room, direct ? wire->payload_size : RECEIVE_SIZE,
                        block ? 0 : MSG_DONTWAIT);
    /* An event loop makes what it polls non-blocking. */
    if (size < 0 && errno == EAGAIN && block)
        return poll(&(struct pollfd){session->fd, POLLIN, 0}, 1, -1) > 0;
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return errno == EINTR;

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
    struct pollfd socket = {session->fd, POLLIN | POLLOUT, 0};
    if (poll(&socket, 1, -1) > 0 && socket.revents & ~POLLOUT)
        receive(session, false);
}

static void send_with(stride_session *session, const char *payload, size_t size)
{
    struct bytes *out = &session->wire->out;
    while (!session_death(session) && (bytes_size(out) || size)) {
        struct iovec parts[] = {{out->data + out->start, bytes_size(out)}, {(void *)payload, size}};
        struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
        ssize_t sent = sendmsg(session->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            size_t rest = (size_t)sent - bytes_take(out, NULL, (size_t)sent);
            payload = rest ? payload + rest : payload;
            size -= rest;
        } else if (errno == EAGAIN || errno == EINTR) {
            await_room(session);
        } else {
            struct error err;
            error_set(&err, ERR(CONNECTION), "sending to the daemon failed: %s", strerror(errno));
            /* The daemon may have said why it left. */
            while (receive(session, false))
                continue;
            session_kill(session, &err);
        }
    }
}

void wire_send(stride_session *session)
{
    send_with(session, NULL, 0);
}

void wire_put(stride_session *session, const Stride__Request *request, const void *payload)
{
    struct bytes *out = &session->wire->out;
    struct error err;
    if (frame_put(out, &request->base, &err)) {
        session_kill(session, &err);
    } else if (bytes_size(out) + request->payload >= SEND_SIZE) {
        send_with(session, payload, request->payload);
    } else if (request->payload && session_needs(session, bytes_reserve(out, request->payload))) {
        memcpy(out->data + out->end, payload, request->payload);
        out->end += request->payload;
    }
}

void wire_expect(stride_session *session, struct awaiting *awaiting)
{
    STAILQ_INSERT_TAIL(&session->wire->awaited, awaiting, link);
}

bool wire_await(stride_session *session, const struct awaiting *awaiting, bool block)
{
    while (awaiting->replies && !session_death(session))
        if (!receive(session, block) && !block)
            break;
    return !awaiting->replies || session_death(session);
}

stride_status wire_outcome(stride_session *session, struct awaiting *awaiting)
{
    if (awaiting->replies)
        return session_show(session, &session->death);
    return awaiting->error.status
               ? session_report(session, session_raise(session, NULL, &awaiting->error))
               : STRIDE_OK;
}
