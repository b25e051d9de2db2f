/* supervisor/remote.c: the gateway, seen from the supervisor. */
#include "supervisor/remote.h"

#include <sys/mman.h>
#include <unistd.h>

#include "ir/host.h"
#include "supervisor/accounts.h"
#include "supervisor/keys.h"
#include "supervisor/tenants.h"

enum { RESTART_MS = 1000 };

struct remote {
    struct service *service;
    const struct listeners *listeners;
    struct child *gateway; /* or NULL */
    uv_timer_t restart;
    bool keys_unsent;
};

int remote_find_account(const struct service *service, const char *tenant, struct account *out,
                        struct error *err)
{
    int rc = accounts_find(tenant, out, err);
    if (!rc && !out->uid)
        return fail(err, ERR(DENIED), "a remote client cannot be root");
    if (!rc && !service->shared && out->uid != geteuid())
        return fail(err, ERR(DENIED), "this daemon serves only user %u", geteuid());
    return rc;
}

static void on_arrival(void *argument, const void *message, size_t size, int fd)
{
    struct service *service = ((struct remote *)argument)->service;
    struct arrival arrival = {};
    struct account account;
    struct error err;
    char peer[100];
    if (fd < 0)
        return;
    if (size == sizeof arrival)
        memcpy(&arrival, message, size);
    arrival.key[KEY_ID_DIGITS] = arrival.address[sizeof arrival.address - 1] = 0;
    (void)snprintf(peer, sizeof peer, "%s, key %s", arrival.address, arrival.key);
    if (keys_check(service->keys, arrival.key, &err) ||
        remote_find_account(service, keys_find(service->keys, arrival.key)->credential.tenant,
                            &account, &err))
        tenants_turn_away(service, fd, peer, &err);
    else
        tenants_admit(service, fd, &account, peer, arrival.key);
}

static void send_keys(void *argument)
{
    struct remote *remote = argument;
    const struct keys *keys = remote->service->keys;
    if (!remote->gateway || !remote->keys_unsent)
        return;
    int fd = memfd_create("strided-keys", MFD_CLOEXEC);
    bool written = fd >= 0;
    for (int i = 0; written && i < keys->count; i++)
        written = write(fd, &keys->list[i].credential, sizeof(struct credential)) ==
                  sizeof(struct credential);
    if (!written)
        log_line(LOG_ERR, "the gateway cannot be given the keys: %m");
    remote->keys_unsent = !written || !child_send(remote->gateway, &(struct order){ORDER_KEYS}, fd);
    if (fd >= 0)
        close(fd);
}

void remote_send_keys(struct remote *remote)
{
    if (!remote)
        return;
    remote->keys_unsent = true;
    send_keys(remote);
}

static void start(uv_timer_t *timer);

static void on_exit_of_gateway(void *argument, const char *how)
{
    struct remote *remote = argument;
    remote->gateway = NULL;
    if (!remote->service->stopping)
        uv_timer_start(&remote->restart, start, RESTART_MS, 0);
    else if (how)
        remote->service->status = EXIT_FAILURE;
}

static void start(uv_timer_t *timer)
{
    struct remote *remote = timer->data;
    struct service *service = remote->service;
    const struct listeners *listeners = remote->listeners;
    struct order setup = service_setup(service, &service->helper);
    struct error err;
    if (child_start(service->loop, "gateway", (char *[]){service->program, "--gateway", NULL},
                    &setup, -1,
                    &(struct child_events){on_arrival, send_keys, on_exit_of_gateway, remote},
                    &remote->gateway, &err)) {
        log_line(LOG_ERR, "%s", err.message);
        uv_timer_start(timer, start, RESTART_MS, 0);
        return;
    }
    remote_send_keys(remote);
    /* A new socket has room for them all. */
    for (const struct listener *listener = listeners->list;
         listener < listeners->list + listeners->count; listener++)
        if (listener->kind >= LISTENER_TCP)
            child_send(
                remote->gateway,
                &(struct order){listener->kind == LISTENER_TCP ? ORDER_LISTEN : ORDER_METRICS,
                                .control = listeners->control},
                listener->fd);
}

struct remote *remote_start(struct service *service, const struct listeners *listeners)
{
    bool needed = false;
    for (int i = 0; i < listeners->count; i++)
        needed |= listeners->list[i].kind >= LISTENER_TCP;
    if (!needed)
        return NULL;
    struct remote *remote = NEW(struct remote);
    *remote = (struct remote){service, listeners};
    uv_timer_init(service->loop, &remote->restart);
    remote->restart.data = remote;
    start(&remote->restart);
    return remote;
}

void remote_stop(struct remote *remote)
{
    if (remote)
        uv_timer_stop(&remote->restart);
    if (remote && remote->gateway)
        child_stop(remote->gateway);
}
