/* lib/connect.c: opens and closes sessions. */
#include "lib/connect.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/array.h"
#include "lib/outbox.h"
#include "lib/read.h"
#include "lib/wire.h"

enum { SEND_BUFFER = 2 << 20, DEFAULT_TIMEOUT = 30, LONGEST_TIMEOUT = 1000000 };

struct greeting {
    struct awaiting awaiting;
    stride_session *session;
};

/* NULL if both are missing or empty. */
static const char *setting(const char *given, const char *variable)
{
    const char *value = given && *given ? given : getenv(variable);
    return value && *value ? value : NULL;
}

/* Sets *flag if the variable is `on`. */
static int read_switch(const char *variable, const char *on, const char *off, bool *flag,
                       struct error *err)
{
    const char *value = setting(NULL, variable);
    if (value && strcmp(value, on) != 0 && strcmp(value, off) != 0)
        return fail(err, ERR(VALUE), "%s is \"%.100s\", and can be %s or %s", variable, value, off,
                    on);
    *flag |= value && !strcmp(value, on);
    return 0;
}

static int read_timeout(double given, int *milliseconds, struct error *err)
{
    const char *text = given ? NULL : setting(NULL, "STRIDE_TIMEOUT");
    char *end = "";
    double seconds = given ? given : text ? strtod(text, &end) : DEFAULT_TIMEOUT;
    if (*end || !(seconds >= 0.5 && seconds <= LONGEST_TIMEOUT))
        return fail(err, ERR(VALUE), "the timeout (STRIDE_TIMEOUT) must be from 0.5 to %d seconds",
                    LONGEST_TIMEOUT);
    *milliseconds = (int)(1000 * seconds);
    return 0;
}

static void *on_welcome(struct awaiting *awaiting, const Stride__Reply *reply)
{
    stride_session *session = ((struct greeting *)awaiting)->session;
    if (!reply->welcome || !reply->welcome->n_devices) {
        error_set(&awaiting->error, ERR(PROTOCOL), "the peer's first reply is no welcome");
        return NULL;
    }
    if (reply->welcome->version != PROTOCOL_VERSION) {
        error_set(&awaiting->error, ERR(PROTOCOL), VERSIONS_DIFFER, PROTOCOL_VERSION,
                  reply->welcome->version);
        return NULL;
    }
    session->token = reply->welcome->session;
    if (!reply->welcome->shares)
        wire_stop_sharing(session->wire);
    session->devices =
        session_needs(session, calloc(reply->welcome->n_devices, sizeof(stride_device)));
    for (size_t i = 0; session->devices && i < reply->welcome->n_devices; i++) {
        const Stride__Device *given = reply->welcome->devices[i];
        stride_device *device = &session->devices[session->device_count++];
        (void)snprintf(device->id, sizeof device->id, "%s", given->id);
        (void)snprintf(device->name, sizeof device->name, "%s", given->name);
        (void)snprintf(device->problem, sizeof device->problem, "%s", given->problem);
        device->gpu = given->gpu;
        device->compute_units = (int)given->compute_units;
        device->memory_limit = given->memory_limit;
        device->cache_size = given->cache_size;
    }
    return NULL;
}

static int greet(stride_session *session, const struct route *route, Stride__Hello *hello,
                 struct error *err)
{
    Stride__Request request = STRIDE__REQUEST__INIT;
    if (route_dial(route, &session->fd, &session->tls, err))
        return err->status;
    hello->version = PROTOCOL_VERSION;
    request.kind_case = STRIDE__REQUEST__KIND_HELLO;
    request.hello = hello;

    struct greeting greeting = {{.replies = 1, .on_reply = on_welcome}, session};
    /* The kernel may grant less, which only costs wake-ups. It sizes TCP's buffer by itself. */
    if (!session->tls)
        (void)setsockopt(session->fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER}, sizeof(int));
    session->patience_ms = route->daemon ? 0 : route->timeout_ms;
    hello->alive_ms = session->tls ? (uint32_t)route->timeout_ms / 4 : 0;
    wire_expect(session, &greeting.awaiting);
    wire_put(session, &request, NULL);
    if (!session->tls && !hello->survey && !hello->cancel)
        wire_offer_slots(session);
    wire_await(session, &greeting.awaiting, true);
    /* On the node, the supervisor notices a worker that has stopped. */
    session->patience_ms = session->tls ? session->patience_ms : 0;
    *err = greeting.awaiting.error;
    return err->status;
}

static int open_session(stride_session *session, stride_options options, struct error *err)
{
    if (read_switch("STRIDE_FUSE", "0", "1", &options.unfused, err) ||
        read_switch("STRIDE_BATCH", "0", "1", &options.unbatched, err) ||
        read_switch("STRIDE_EXPLAIN", "1", "0", &options.explain, err) ||
        read_switch("STRIDE_KERNEL_SHAPE", "gpu", "cpu", &options.gpu_shape, err) ||
        read_timeout(options.timeout, &session->route.timeout_ms, err) ||
        route_open(&session->route, setting(options.url, "STRIDE_URL"),
                   setting(options.key_file, "STRIDE_KEY_FILE"), err))
        return err->status;
    Stride__Hello hello = STRIDE__HELLO__INIT;
    const char *device = setting(options.device, "STRIDE_DEVICE");
    hello.device = device ? (char *)device : hello.device;
    hello.unfused = options.unfused;
    hello.unbatched = options.unbatched;
    hello.explain = session->explain = options.explain;
    hello.gpu_shape = options.gpu_shape;
    hello.survey = options.survey;
    int rc = greet(session, &session->route, &hello, err);
    session->checked = options.checked;
    session->waiter = options.waiter;
    session->waiter_argument = options.waiter_argument;
    return rc;
}

static stride_session *new_session(void)
{
    stride_session *session = calloc(1, sizeof *session);
    if (!session)
        return &session_none;
    session->fd = -1;
    session->forks = session_forks();
    session->arrays = session_needs(session, arrays_new());
    session->outbox = session_needs(session, outbox_new());
    session->wire = session_needs(session, wire_new());
    return session;
}

stride_session *stride_connect_with(const stride_options *options)
{
    stride_session *session = new_session();
    struct error err;
    if (!session_death(session) &&
        open_session(session, options ? *options : (stride_options){0}, &err))
        session_kill(session, &err);
    return session;
}

/* If this fails, the cancel only takes longer. */
void connect_to_cancel(const stride_session *session)
{
    stride_session *side = new_session();
    Stride__Cancel cancel = STRIDE__CANCEL__INIT;
    Stride__Hello hello = STRIDE__HELLO__INIT;
    struct error ignored;
    cancel.session = session->token;
    cancel.count = session->cancels;
    hello.cancel = &cancel;
    if (!session_death(side))
        greet(side, &session->route, &hello, &ignored);
    stride_close(side);
}

stride_session *stride_connect(const char *url)
{
    return stride_connect_with(&(stride_options){.url = url});
}

const stride_device *stride_devices(const stride_session *session, int *count)
{
    if (count)
        *count = session ? session->device_count : 0;
    return session ? session->devices : NULL;
}

void stride_close(stride_session *session)
{
    if (session_of(session) == &session_none)
        return;
    bool is_ours = session->forks == session_forks();
    /* Explanations come back with finished work. An unfinished read's buffer may be gone. */
    if (session->explain && LIST_EMPTY(&session->tickets))
        stride_sync(session);
    /* Unlike close, this reaches the daemon even if a forked child still has the socket. */
    if (session->fd >= 0 && is_ours)
        shutdown(session->fd, SHUT_RDWR);
    if (session->fd >= 0)
        close(session->fd);
    tls_free(session->tls);
    route_close(&session->route, is_ours);

    read_free_tickets(session);
    session_report_unread(session);
    failure_drop(session->latest);
    arrays_free(session->arrays);
    outbox_free(session->outbox);
    wire_free(session->wire);
    free(session->devices);
    free(session);
}
