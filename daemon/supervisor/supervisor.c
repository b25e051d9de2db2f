/* supervisor/supervisor.c: the supervisor's start, reload and end. */
#include "supervisor/supervisor.h"

#include <errno.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "ir/host.h"
#include "proto/util.h"
#include "supervisor/accounts.h"
#include "supervisor/admin.h"
#include "supervisor/keys.h"
#include "supervisor/probe.h"
#include "supervisor/remote.h"
#include "supervisor/tenants.h"

enum { PAUSE_MS = 100 };

static const int handled_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct supervisor {
    struct service service;
    const struct invocation *invocation;
    struct listeners listeners;
    uv_signal_t signals[COUNT_OF(handled_signals)];
    uv_timer_t watchdog, pause;
};

static bool may_change_user(void)
{
    return !geteuid();
}

static int load_config(const struct invocation *invocation, struct config *out, struct error *err)
{
    const char *path = invocation->config;
    *out = config_default(may_change_user());
    FILE *file = path ? fopen(path, "re") : NULL;
    int rc = !path  ? 0
             : file ? config_read(out, file, path, err)
                    : fail(err, ERR(FILE), "%s: %m", path);
    if (file)
        (void)fclose(file);
    if (invocation->listen.count)
        out->setup.listen = invocation->listen;
    if (invocation->memory_limit.bytes || invocation->memory_limit.share)
        out->defaults.device_memory = invocation->memory_limit;
    return rc;
}

/* An account may come back, as when its directory is down, so the others are served meanwhile. */
static void warn_of_missing_accounts(const struct supervisor *supervisor)
{
    struct error err;
    if (config_check_accounts(&supervisor->service.config, supervisor->invocation->config, &err))
        log_line(LOG_WARNING, "%s", err.message);
}

int supervisor_check_config(const struct invocation *given)
{
    struct invocation invocation = *given;
    struct config config;
    struct error err;
    invocation.config = given->config ? given->config : SYSTEM_CONFIG;
    int rc = load_config(&invocation, &config, &err) ||
             config_check_accounts(&config, invocation.config, &err);
    if (rc)
        log_line(LOG_ERR, "%s", err.message);
    else
        config_print(&config, stdout);
    config_free(&config);
    return rc ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void reload(struct supervisor *supervisor)
{
    struct service *service = &supervisor->service;
    struct config config;
    struct error err;
    if (load_config(supervisor->invocation, &config, &err)) {
        log_line(LOG_ERR, "%s; the old configuration stays", err.message);
        config_free(&config);
        return;
    }
    if (memcmp(&config.setup, &service->config.setup, sizeof config.setup) != 0)
        log_line(LOG_WARNING, "changes under [daemon] take a restart");
    config.setup = service->config.setup;
    config_free(&service->config);
    service->config = config;
    warn_of_missing_accounts(supervisor);
    tenants_review(service);
    log_line(LOG_INFO, "reloaded the configuration");
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void watch_listeners(struct supervisor *supervisor, int events)
{
    struct listeners *listeners = &supervisor->listeners;
    for (int i = 0; i < listeners->count; i++)
        if (listeners->list[i].kind < LISTENER_TCP)
            uv_poll_start(&listeners->list[i].poll, events, on_connection);
}

static void end_pause(uv_timer_t *timer)
{
    watch_listeners(timer->data, UV_READABLE);
}

static void on_connection(uv_poll_t *poll, int, int)
{
    struct supervisor *supervisor = poll->data;
    const struct listener *listener = (struct listener *)poll;
    struct ucred peer;
    char name[32];
    int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE)) {
        if (log_allows(&supervisor->service.refusals))
            log_line(LOG_ERR, "clients must wait: %m");
        watch_listeners(supervisor, 0);
        uv_timer_start(&supervisor->pause, end_pause, PAUSE_MS, 0);
    }
    if (fd < 0)
        return;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer})) {
        close(fd);
    } else if (listener->kind == LISTENER_CONTROL) {
        admin_accept(&supervisor->service, fd, peer.uid);
    } else {
        struct account account = accounts_of(peer.uid);
        (void)snprintf(name, sizeof name, "pid %d", peer.pid);
        tenants_admit(&supervisor->service, fd, &account, name, "");
    }
}

static void stop(struct supervisor *supervisor)
{
    struct service *service = &supervisor->service;
    sd_notify(false, "STOPPING=1");
    service->stopping = true;
    uv_timer_stop(&supervisor->pause);
    watch_listeners(supervisor, 0);
    listeners_close(&supervisor->listeners);
    for (int i = 0; i < COUNT_OF(handled_signals); i++)
        uv_unref((uv_handle_t *)&supervisor->signals[i]);
    admin_stop(service);
    probe_stop(service->probe);
    tenants_review(service);
    remote_stop(service->remote);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct supervisor *supervisor = handle->data;
    if (!supervisor->service.stopping)
        (number == SIGHUP ? reload : stop)(supervisor);
}

static void feed_watchdog(uv_timer_t *)
{
    sd_notify(false, "WATCHDOG=1");
}

static int choose_helper(struct service *service, struct error *err)
{
    const char *name = service->config.setup.account;
    service->helper = accounts_of(geteuid());
    if (!service->shared)
        return 0;
    /* The packages make the first. */
    if (!*name)
        name = accounts_find("strided", &service->helper, err) ? "nobody" : "strided";
    return accounts_find(name, &service->helper, err);
}

static void start(struct supervisor *supervisor)
{
    struct service *service = &supervisor->service;
    struct listeners *listeners = &supervisor->listeners;
    uint64_t microseconds;
    for (int i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(service->loop, &supervisor->signals[i]);
        supervisor->signals[i].data = supervisor;
        uv_signal_start(&supervisor->signals[i], on_signal, handled_signals[i]);
    }
    for (struct listener *listener = listeners->list; listener < listeners->list + listeners->count;
         listener++) {
        if (listener->kind < LISTENER_TCP)
            uv_poll_init(service->loop, &listener->poll, listener->fd);
        listener->poll.data = supervisor;
    }
    uv_timer_init(service->loop, &supervisor->pause);
    uv_timer_init(service->loop, &supervisor->watchdog);
    uv_unref((uv_handle_t *)&supervisor->watchdog);
    supervisor->pause.data = supervisor;
    if (sd_watchdog_enabled(true, &microseconds) > 0)
        uv_timer_start(&supervisor->watchdog, feed_watchdog, 0, microseconds / 3000 + 1);

    tenants_init(service);
    service->admin = admin_new();
    service->probe = probe_new(service, admin_on_probed);
    service->remote = remote_start(service, listeners);
    watch_listeners(supervisor, UV_READABLE);
    warn_of_missing_accounts(supervisor);
    listeners_log(listeners);
    log_line(LOG_INFO, "ready, for %s", service->shared ? "every account" : service->helper.name);
    sd_notify(false, "READY=1");
}

static void close_handle(uv_handle_t *handle, void *)
{
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

int supervisor_run(const struct invocation *invocation)
{
    static struct supervisor supervisor;
    struct service *service = &supervisor.service;
    struct error err;
    supervisor.invocation = invocation;
    service->program = invocation->program;
    service->source_folder = invocation->source_folder;
    service->shared = may_change_user();
    if (load_config(invocation, &service->config, &err) || choose_helper(service, &err) ||
        keys_load(service->config.setup.state, &service->keys, &err) ||
        listeners_open(&supervisor.listeners, &service->config.setup, service->shared, &err)) {
        log_line(LOG_ERR, "%s", err.message);
        listeners_close(&supervisor.listeners);
        service->status = EXIT_FAILURE;
    } else {
        service->loop = must(uv_default_loop());
        start(&supervisor);
        uv_run(service->loop, UV_RUN_DEFAULT);
        uv_walk(service->loop, close_handle, NULL);
        uv_run(service->loop, UV_RUN_DEFAULT);
        uv_loop_close(service->loop);
    }
    tenants_free(service);
    free(service->admin);
    free(service->probe);
    free(service->remote);
    keys_free(service->keys);
    config_free(&service->config);
    return service->status;
}
