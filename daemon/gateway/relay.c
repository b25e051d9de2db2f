/* gateway/relay.c: one remote client. */
#include "gateway/relay.h"

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <sys/queue.h>
#include <unistd.h>

#include "ir/host.h"
#include "ir/orders.h"
#include "proto/descriptor.h"
#include "proto/frame.h"

enum {
    /* Past this many, the stranger who came first makes way. */
    MAX_STRANGERS = 256,
    HANDSHAKE_MS = 10000,
    /* After its session has ended, for the client to take the last replies. */
    FAREWELL_MS = 10000,
    BUFFER_BYTES = 256 << 10,
    SEND_BUFFER = 2 << 20,
    ROUNDS_AT_ONCE = 8,
};

struct side {
    uv_poll_t poll;
    int fd, events;
};

struct relay {
    struct side far, near; /* the near one's fd is -1 during the handshake */
    uv_timer_t deadline;
    TAILQ_ENTRY(relay) link; /* among the strangers */
    struct tls *tls;
    struct bytes held; /* that the near side had no room for */
    bool has_more;     /* TLS may hold input that no poll would show */
    bool near_ending, near_drained;
    int open_handles;
    struct arrival arrival;
};

static TAILQ_HEAD(, relay) strangers = TAILQ_HEAD_INITIALIZER(strangers);
static int stranger_count;
static char buffer[BUFFER_BYTES];

static void on_closed(uv_handle_t *handle)
{
    struct relay *relay = handle->data;
    if (!--relay->open_handles)
        free(relay);
}

static void leave_strangers(struct relay *relay)
{
    TAILQ_REMOVE(&strangers, relay, link);
    stranger_count--;
}

static void close_side(struct side *side)
{
    uv_close((uv_handle_t *)&side->poll, on_closed);
    close(side->fd);
}

static void end(struct relay *relay)
{
    if (relay->near.fd < 0)
        leave_strangers(relay);
    else
        close_side(&relay->near);
    close_side(&relay->far);
    uv_close((uv_handle_t *)&relay->deadline, on_closed);
    tls_free(relay->tls);
    bytes_free(&relay->held);
}

static void on_deadline(uv_timer_t *timer)
{
    end(timer->data);
}

/* Returns how many bytes are done with. A session that has ended takes them all. */
static size_t send_near(const struct relay *relay, const void *bytes, size_t size)
{
    ssize_t sent = size ? send(relay->near.fd, bytes, size, MSG_NOSIGNAL) : 0;
    return sent >= 0 ? (size_t)sent : errno == EAGAIN ? 0 : size;
}

/* These return false if the client has gone. */
static bool pass_inward(struct relay *relay)
{
    struct bytes *held = &relay->held;
    if (bytes_size(held))
        bytes_take(held, NULL, send_near(relay, held->data + held->start, bytes_size(held)));
    relay->has_more = true;
    for (int round = 0; round < ROUNDS_AT_ONCE && !bytes_size(held); round++) {
        ssize_t size = tls_receive(relay->tls, buffer, sizeof buffer);
        if (size <= 0) {
            relay->has_more = false;
            return size && errno == EAGAIN;
        }
        size_t sent = send_near(relay, buffer, (size_t)size), rest = (size_t)size - sent;
        if (rest)
            memcpy(must(bytes_reserve(held, rest)), buffer + sent, rest);
        held->end += rest;
    }
    return true;
}

static bool pass_outward(struct relay *relay)
{
    for (int round = 0;; round++) {
        if (tls_flush(relay->tls) < 0 && errno != EAGAIN)
            return false;
        if (tls_has_output(relay->tls) || relay->near_drained || round == ROUNDS_AT_ONCE)
            return true;
        ssize_t size = recv(relay->near.fd, buffer, sizeof buffer, 0);
        if (size < 0 && errno == EAGAIN)
            return true;
        relay->near_drained = size <= 0;
        /* Closing with input unread would reset the connection, and lose the last replies. */
        if (relay->near_drained)
            shutdown(relay->far.fd, SHUT_WR);
        else if (tls_send(relay->tls, buffer, (size_t)size) != size)
            return false;
    }
}

static void on_event(uv_poll_t *poll, int status, int events);

static void watch(struct side *side, int events)
{
    if (events != side->events)
        uv_poll_start(&side->poll, events, on_event);
    side->events = events;
}

static void open_side(struct relay *relay, struct side *side, int fd)
{
    *side = (struct side){.fd = fd};
    uv_poll_init(relay->deadline.loop, &side->poll, fd);
    side->poll.data = relay;
    relay->open_handles++;
}

static int introduce(struct relay *relay, struct error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
        return fail(err, ERR(CONNECTION), "no socket for its session: %m");
    memcpy(relay->arrival.key, tls_credential(relay->tls)->id, sizeof relay->arrival.key);
    while (descriptor_send(WORKER_FD, &relay->arrival, sizeof relay->arrival, pair[1], 0) < 0 &&
           errno == EAGAIN)
        poll(&(struct pollfd){WORKER_FD, POLLOUT, 0}, 1, -1);
    close(pair[1]);
    (void)setsockopt(pair[0], SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER}, sizeof(int));
    leave_strangers(relay);
    uv_timer_stop(&relay->deadline);
    open_side(relay, &relay->near, pair[0]);
    return 0;
}

static bool shake_hands(struct relay *relay)
{
    struct error err;
    bool done;
    if (!tls_handshake(relay->tls, &done, &err) && !(done && introduce(relay, &err)))
        return true;
    warnx("%s: %s", relay->arrival.address, err.message);
    return false;
}

static void on_event(uv_poll_t *poll, int status, int events)
{
    struct relay *relay = poll->data;
    struct side *side = (struct side *)poll;
    bool hung_up = status < 0 || events & UV_DISCONNECT;
    /* libuv stops polling after an error. */
    side->events = status < 0 ? 0 : side->events;
    if (hung_up && side == &relay->near && !relay->near_ending) {
        relay->near_ending = true;
        uv_timer_start(&relay->deadline, on_deadline, FAREWELL_MS, 0);
    }
    if ((hung_up && side == &relay->far) || (relay->near.fd < 0 && !shake_hands(relay)) ||
        (relay->near.fd >= 0 && !(pass_inward(relay) && pass_outward(relay)))) {
        end(relay);
        return;
    }
    bool sending = tls_has_output(relay->tls);
    watch(&relay->far, UV_DISCONNECT | (bytes_size(&relay->held) ? 0 : UV_READABLE) |
                           (sending ? UV_WRITABLE : 0));
    if (relay->near.fd >= 0)
        watch(&relay->near, (relay->near_ending ? 0 : UV_DISCONNECT) |
                                (relay->has_more ? UV_WRITABLE : 0) |
                                (sending || relay->near_drained ? 0 : UV_READABLE));
}

void relay_start(uv_loop_t *loop, int fd, const char *address, tls_finder *find)
{
    if (stranger_count == MAX_STRANGERS)
        end(TAILQ_FIRST(&strangers));
    struct relay *relay = NEW(struct relay);
    *relay =
        (struct relay){.near.fd = -1, .tls = must(tls_new_server(fd, find)), .open_handles = 1};
    (void)snprintf(relay->arrival.address, sizeof relay->arrival.address, "%s", address);
    TAILQ_INSERT_TAIL(&strangers, relay, link);
    stranger_count++;
    uv_timer_init(loop, &relay->deadline);
    relay->deadline.data = relay;
    uv_timer_start(&relay->deadline, on_deadline, HANDSHAKE_MS, 0);
    open_side(relay, &relay->far, fd);
    watch(&relay->far, UV_DISCONNECT | UV_READABLE);
}
