/* gateway/gateway.c: the process that faces the network. */
#include "gateway/gateway.h"

#include <err.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gateway/metrics.h"
#include "gateway/relay.h"
#include "ir/host.h"
#include "ir/orders.h"
#include "proto/descriptor.h"

enum { PAUSE_MS = 100, LAST_WORDS_MS = 3000 };

struct door {
    uv_poll_t poll;
    uv_timer_t pause;
    struct door *next;
    int fd;
};

static struct {
    uv_poll_t control;
    uv_timer_t last_words;
    struct door *doors;
    struct credential *keys;
    size_t key_count;
} gateway;

static void take_orders(uv_poll_t *poll, int status, int events);

static const struct credential *find_key(const char *identity)
{
    /* A key works as soon as `stridectl key add` has returned. */
    take_orders(&gateway.control, 0, UV_READABLE);
    const char *id = strrchr(identity, '@');
    for (size_t i = 0; id && i < gateway.key_count; i++)
        if (!strcmp(gateway.keys[i].id, id + 1) &&
            !strcmp(credential_identity(&gateway.keys[i]).text, identity))
            return &gateway.keys[i];
    return NULL;
}

static void take_keys(int fd)
{
    struct stat status;
    if (fstat(fd, &status))
        err(EXIT_FAILURE, "the keys");
    free(gateway.keys);
    gateway.keys = must(malloc((size_t)status.st_size + 1));
    gateway.key_count = (size_t)status.st_size / sizeof *gateway.keys;
    if (pread(fd, gateway.keys, (size_t)status.st_size, 0) != status.st_size)
        err(EXIT_FAILURE, "the keys");
    close(fd);
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void open_door(uv_timer_t *timer)
{
    uv_poll_start(&((struct door *)timer->data)->poll, UV_READABLE, on_connection);
}

static void on_connection(uv_poll_t *poll, int, int)
{
    struct door *door = (struct door *)poll;
    struct sockaddr_storage address;
    int fd = accept4(door->fd, (struct sockaddr *)&address, &(socklen_t){sizeof address},
                     SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        relay_start(poll->loop, fd, address_text(&address).text, find_key);
    } else if (errno == EMFILE || errno == ENFILE) {
        uv_poll_stop(poll);
        uv_timer_start(&door->pause, open_door, PAUSE_MS, 0);
    }
}

static void add_door(uv_loop_t *loop, int fd)
{
    struct door *door = NEW(struct door);
    *door = (struct door){.next = gateway.doors, .fd = fd};
    gateway.doors = door;
    uv_poll_init(loop, &door->poll, fd);
    uv_timer_init(loop, &door->pause);
    door->pause.data = door;
    open_door(&door->pause);
}

static void give_up(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

/* The relays go on for a moment, to tell their clients why they end. */
static void stop(void)
{
    uv_poll_stop(&gateway.control);
    for (struct door *door = gateway.doors; door; door = door->next) {
        uv_poll_stop(&door->poll);
        uv_timer_stop(&door->pause);
    }
    if (!uv_is_active((uv_handle_t *)&gateway.last_words))
        uv_timer_start(&gateway.last_words, give_up, LAST_WORDS_MS, 0);
}

static void take_orders(uv_poll_t *poll, int, int)
{
    struct order order;
    ssize_t size;
    for (int fd;
         (size = descriptor_receive(WORKER_FD, &order, sizeof order, &fd, MSG_DONTWAIT)) > 0;)
        if (fd < 0)
            errx(EXIT_FAILURE, "no descriptor was free");
        else if (order.kind == ORDER_KEYS)
            take_keys(fd);
        else if (order.kind == ORDER_LISTEN)
            add_door(poll->loop, fd);
        else
            metrics_serve(fd, &order.control);
    if (!size || errno != EAGAIN)
        stop();
}

int gateway_run(void)
{
    uv_loop_t *loop = must(uv_default_loop());
    uv_timer_init(loop, &gateway.last_words);
    uv_unref((uv_handle_t *)&gateway.last_words);
    uv_poll_init(loop, &gateway.control, WORKER_FD);
    uv_poll_start(&gateway.control, UV_READABLE, take_orders);
    uv_run(loop, UV_RUN_DEFAULT);
    metrics_stop();
    return EXIT_SUCCESS;
}
