/* support/raw.c: a client that sends whatever it is told to. */
#include "tests/support/raw.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/address.h"

enum { RECEIVE_SIZE = 64 << 10 };

struct raw *raw_dial(const char *url)
{
    struct sockaddr_un address;
    struct error err;
    const struct timeval patience = {.tv_sec = 60};
    struct raw *raw = calloc(1, sizeof *raw);
    cr_assert(raw && !address_parse(url, &address, &err));
    raw->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(raw->fd >= 0 && !connect(raw->fd, (struct sockaddr *)&address, sizeof address));
    cr_assert(!setsockopt(raw->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience));
    cr_assert(!setsockopt(raw->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience));
    return raw;
}

struct raw *raw_open(const char *url)
{
    struct raw *raw = raw_dial(url);
    raw_send(raw, REQUEST(HELLO, .hello = MESSAGE(Hello, hello, .version = PROTOCOL_VERSION)),
             NULL);
    const Stride__Reply *reply = raw_receive(raw);
    cr_assert(reply && reply->welcome);
    return raw;
}

void raw_close(struct raw *raw)
{
    close(raw->fd);
    bytes_free(&raw->in);
    arena_free(&raw->arena);
    free(raw);
}

void raw_send_bytes(struct raw *raw, const void *bytes, size_t size)
{
    ssize_t sent = 0;
    for (size_t done = 0; sent >= 0 && done < size; done += (size_t)sent)
        sent = send(raw->fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
    if (sent < 0)
        cr_assert_neq(errno, EAGAIN, "the daemon has stopped reading");
}

void raw_send(struct raw *raw, const Stride__Request *request, const void *payload)
{
    struct bytes frame = {0};
    struct error err;
    if (frame_put(&frame, &request->base, &err))
        cr_assert_fail("%s", err.message);
    raw_send_bytes(raw, frame.data, frame.end);
    raw_send_bytes(raw, payload, payload ? request->payload : 0);
    bytes_free(&frame);
}

void raw_operate(struct raw *raw, Stride__Operation *operation)
{
    Stride__Operations *list = MESSAGE(Operations, operations, .n_list = 1, .list = &operation);
    raw_send(raw, REQUEST(OPERATIONS, .operations = list), NULL);
}

static bool receive_some(struct raw *raw)
{
    ssize_t size = recv(raw->fd, bytes_reserve(&raw->in, RECEIVE_SIZE), RECEIVE_SIZE, 0);
    if (size < 0)
        cr_assert_eq(errno, ECONNRESET, "the daemon does not answer");
    raw->in.end += size > 0 ? (size_t)size : 0;
    return size > 0;
}

const Stride__Reply *raw_receive(struct raw *raw)
{
    const Stride__Reply *reply;
    do {
        ProtobufCMessage *message;
        struct error err;
        if (frame_take(&raw->in, &stride__reply__descriptor, &raw->arena, &message, &err))
            cr_assert_fail("%s", err.message);
        reply = (Stride__Reply *)message;
    } while (reply ? *reply->note : receive_some(raw));
    if (!reply)
        return NULL;
    cr_assert_leq(reply->payload, MAX_PAYLOAD);
    while (bytes_size(&raw->in) < reply->payload)
        cr_assert(receive_some(raw), "a payload was cut short");
    bytes_take(&raw->in, raw->payload, reply->payload);
    return reply;
}

const Stride__Reply *raw_sync(struct raw *raw)
{
    raw_send(raw, REQUEST(SYNC, .sync = MESSAGE(Sync, sync)), NULL);
    return raw_receive(raw);
}

const Stride__Reply *raw_read(struct raw *raw, uint32_t handle, uint64_t offset,
                              Stride__Layout *layout)
{
    Stride__Transfer *view =
        MESSAGE(Transfer, transfer, .handle = handle, .offset = offset, .layout = layout);
    raw_send(raw, REQUEST(READ, .read = view), NULL);
    return raw_receive(raw);
}
