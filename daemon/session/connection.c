/* session/connection.c: a client's socket, which never blocks.
 *
 * It is polled, since a libuv stream that has stopped reading misses a hang-up. */
#include "session/connection.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ir/host.h"
#include "proto/descriptor.h"
#include "proto/util.h"

enum { RECEIVE_SIZE = 64 << 10, SEND_BUFFER = 2 << 20 };

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = (struct connection *)poll;
    connection->ended |= status < 0 || events & UV_DISCONNECT;
    connection->on_ready(connection, events & UV_READABLE);
}

bool connection_open(struct connection *connection, uv_loop_t *loop, int fd,
                     void (*on_ready)(struct connection *connection, bool readable))
{
    *connection = (struct connection){
        .fd = fd, .descriptor = -1, .takes_descriptor = true, .on_ready = on_ready};
    /* The kernel may grant less, which only costs wake-ups. */
    (void)setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER}, sizeof(int));
    return !uv_poll_init(loop, &connection->poll, fd);
}

void connection_refuse_descriptors(struct connection *connection)
{
    if (connection->descriptor >= 0)
        close(connection->descriptor);
    connection->descriptor = -1;
    connection->takes_descriptor = false;
}

void connection_close(struct connection *connection, uv_close_cb on_closed)
{
    connection_refuse_descriptors(connection);
    uv_close((uv_handle_t *)&connection->poll, on_closed);
    close(connection->fd);
    bytes_free(&connection->in);
    bytes_free(&connection->out);
}

/* How many bytes a call to recv or sendmsg has moved. */
static size_t moved(struct connection *connection, ssize_t result)
{
    connection->ended |= !result || (result < 0 && errno != EAGAIN && errno != EINTR);
    return result < 0 ? 0 : (size_t)result;
}

static void advance_payload(struct connection *connection, size_t size)
{
    connection->to_size -= size;
    if (connection->to)
        connection->to += size;
}

void connection_receive(struct connection *connection)
{
    if (connection->to && connection->to_size >= RECEIVE_SIZE / 4 && !bytes_size(&connection->in)) {
        advance_payload(connection, moved(connection, recv(connection->fd, connection->to,
                                                           connection->to_size, 0)));
        return;
    }
    void *room = must(bytes_reserve(&connection->in, RECEIVE_SIZE));
    connection->in.end +=
        moved(connection, connection->takes_descriptor && connection->descriptor < 0
                              ? descriptor_receive(connection->fd, room, RECEIVE_SIZE,
                                                   &connection->descriptor, 0)
                              : recv(connection->fd, room, RECEIVE_SIZE, 0));
}

bool connection_fill(struct connection *connection)
{
    advance_payload(connection, bytes_take(&connection->in, connection->to, connection->to_size));
    return !connection->to_size;
}

static bool has_output(const struct connection *connection)
{
    return bytes_size(&connection->out) || connection->from_size;
}

bool connection_send(struct connection *connection)
{
    if (!has_output(connection))
        return true;
    struct bytes *out = &connection->out;
    struct iovec parts[] = {{out->data + out->start, bytes_size(out)},
                            {(void *)connection->from, connection->from_size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
    if (connection->midway)
        *connection->midway = true;
    size_t size = moved(connection, sendmsg(connection->fd, &message, MSG_NOSIGNAL));
    size -= bytes_take(out, NULL, size);
    if (size) {
        connection->from += size;
        connection->from_size -= size;
    }
    if (connection->midway)
        *connection->midway = has_output(connection);
    return !has_output(connection);
}

void connection_watch(struct connection *connection, bool reading)
{
    int events =
        UV_DISCONNECT | (reading ? UV_READABLE : 0) | (has_output(connection) ? UV_WRITABLE : 0);
    if (events != connection->events)
        uv_poll_start(&connection->poll, events, on_poll);
    connection->events = events;
}
