/* supervisor/tenants.c: each tenant's sessions, and the worker that serves them. */
#include "supervisor/tenants.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/util.h"
#include "session/reply.h"
#include "supervisor/keys.h"
#include "supervisor/probe.h"

enum {
    TICK_MS = 500,
    /* A session that two workers died without seeing gets the error instead of a third. */
    MAX_OFFERS = 2,
    /* The first restart is at once. Then the wait doubles, within a client's usual patience. */
    FIRST_BACKOFF_MS = 500,
    LONGEST_BACKOFF_MS = 8000,
    STEADY_MS = 60000,
};

static const struct error stopping = {ERR(CONNECTION), "the daemon is stopping"};

static void say_farewell(int fd, const struct error *reason)
{
    struct bytes frame = {0};
    reply_error(&frame, reason, true);
    (void)send(fd, frame.data, frame.end, MSG_DONTWAIT | MSG_NOSIGNAL);
    bytes_free(&frame);
}

void tenants_turn_away(struct service *service, int fd, const char *peer,
                       const struct error *reason)
{
    say_farewell(fd, reason);
    close(fd);
    if (log_allows(&service->refusals))
        log_line(LOG_NOTICE, "turned away %s: %s", peer, reason->message);
}

/* Returns whether its stream is between frames. */
static bool unseat(struct tenant *tenant, struct client *client)
{
    const struct seat *seat = &tenant->board->seats[client->seat];
    tenant->operations += seat->operations;
    tenant->bytes_written += seat->bytes_written;
    tenant->bytes_read += seat->bytes_read;
    tenant->seats[client->seat - 1] = NULL;
    client->seat = 0;
    TAILQ_REMOVE(&tenant->seated, client, link);
    TAILQ_INSERT_HEAD(&tenant->waiting, client, link);
    return !seat->midway;
}

/* The worker has let go of the socket, or never had it. The reason may be NULL. */
static void let_go(struct tenant *tenant, struct client *client, const struct error *reason)
{
    reason = client->ending.status ? &client->ending : reason;
    if ((!client->seat || unseat(tenant, client)) && reason)
        say_farewell(client->fd, reason);
    /* A process that a user's kernel has started may still have the socket. */
    shutdown(client->fd, SHUT_RDWR);
    close(client->fd);
    TAILQ_REMOVE(&tenant->waiting, client, link);
    free(client);
    tenant->client_count--;
    tenant->idle_since = uv_now(tenant->service->loop);
}

static void let_waiting_go(struct tenant *tenant, const struct error *reason)
{
    for (struct client *client = TAILQ_FIRST(&tenant->waiting), *next; client; client = next) {
        next = TAILQ_NEXT(client, link);
        let_go(tenant, client, reason);
    }
}

void tenant_end_session(struct tenant *tenant, struct client *client, const struct error *reason)
{
    if (client->ending.status)
        return;
    log_line(LOG_NOTICE, "ending session %lu of %s (%s): %s", client->number, tenant->account.name,
             client->peer, reason->message);
    client->ending = *reason;
    /* The worker takes this for a hang-up. */
    if (client->seat)
        shutdown(client->fd, SHUT_RD);
    else
        let_go(tenant, client, NULL);
}

void tenant_kill_worker(struct tenant *tenant, const struct error *reason)
{
    if (!tenant->worker || tenant->verdict.status)
        return;
    log_line(LOG_WARNING, "killing the worker of %s: %s", tenant->account.name, reason->message);
    tenant->verdict = *reason;
    tenant->retiring = true;
    child_kill(tenant->worker);
}

static void serve(void *argument);

static void on_message(void *argument, const void *message, size_t size, int fd)
{
    struct tenant *tenant = argument;
    uint32_t seat = size == sizeof seat ? *(const uint32_t *)message : 0;
    if (fd >= 0)
        close(fd);
    if (seat && seat <= (uint32_t)tenant->seat_count && tenant->seats[seat - 1])
        let_go(tenant, tenant->seats[seat - 1], NULL);
}

static void note_fault(struct tenant *tenant, const char *how, struct error *reason)
{
    uint64_t now = uv_now(tenant->service->loop);
    unsigned lost = (unsigned)tenant->board->lost - 1;
    if (tenant->verdict.status)
        *reason = tenant->verdict;
    else if (lost < MAX_DEVICES)
        error_set(reason, ERR(DEVICE), "%s was lost", device_id((int)lost).text);
    else
        error_set(reason, ERR(CONNECTION), "the worker %s", how);
    (void)snprintf(tenant->last_fault, sizeof tenant->last_fault, "%.299s", reason->message);
    error_prefix(reason, "the tenant's sessions have ended, and their arrays with them");
    tenant->faults++;
    tenant->faults_in_a_row = now - tenant->started > STEADY_MS ? 1 : tenant->faults_in_a_row + 1;
    tenant->not_before =
        now + (tenant->faults_in_a_row < 2 ? 0
                                           : (uint64_t)min_i64((int64_t)FIRST_BACKOFF_MS << min_i64(
                                                                   tenant->faults_in_a_row - 2, 20),
                                                               LONGEST_BACKOFF_MS));
    probe_doubt(tenant->service->probe);
}

static void on_exit_of_worker(void *argument, const char *how)
{
    struct tenant *tenant = argument;
    struct error reason = stopping;
    if (how || !tenant->retiring)
        note_fault(tenant, how ? how : "ended by itself", &reason);
    if (how && tenant->service->stopping)
        tenant->service->status = EXIT_FAILURE;
    for (struct client *client = TAILQ_FIRST(&tenant->seated), *next; client; client = next) {
        next = TAILQ_NEXT(client, link);
        if (tenant->board->seats[client->seat].taken || client->offers >= MAX_OFFERS ||
            client->ending.status)
            let_go(tenant, client, &reason);
        else
            unseat(tenant, client);
    }
    munmap(tenant->board, sizeof *tenant->board);
    tenant->worker = NULL;
    tenant->board = NULL;
    serve(tenant);
}

/* Sealed, or the worker could take its pages away from under the supervisor. */
static int make_board(struct board **out, int *fd, struct error *err)
{
    *fd = memfd_create("strided-board", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    *out = *fd < 0 || ftruncate(*fd, sizeof **out) ||
                   fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW)
               ? MAP_FAILED
               : mmap(NULL, sizeof **out, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    if (*out != MAP_FAILED)
        return 0;
    error_set(err, ERR(MEMORY), "the daemon cannot start a worker: %m");
    if (*fd >= 0)
        close(*fd);
    return ERR(MEMORY);
}

static int start_worker(struct tenant *tenant, struct error *err)
{
    struct service *service = tenant->service;
    struct order setup = service_setup(service, &tenant->account);
    struct board *board;
    char role[MAX_TENANT_NAME + 20];
    char *arguments[] = {service->program, "--worker",
                         service->source_folder ? "--dump-kernels" : NULL, service->source_folder,
                         NULL};
    int fd;
    setup.limits = tenant->limits;
    (void)snprintf(role, sizeof role, "worker of %s", tenant->account.name);
    if (make_board(&board, &fd, err))
        return err->status;
    int rc = child_start(service->loop, role, arguments, &setup, fd,
                         &(struct child_events){on_message, serve, on_exit_of_worker, tenant},
                         &tenant->worker, err);
    close(fd);
    if (rc) {
        munmap(board, sizeof *board);
        return rc;
    }
    tenant->board = board;
    tenant->started = uv_now(service->loop);
    tenant->watch = (struct watch){};
    tenant->retiring = tenant->limits_unsent = false;
    tenant->verdict.status = 0;
    return 0;
}

static bool offer(struct tenant *tenant, struct client *client)
{
    int index = 0;
    while (index < tenant->seat_count && tenant->seats[index])
        index++;
    memset(&tenant->board->seats[index + 1], 0, sizeof(struct seat));
    if (!child_send(tenant->worker, &(struct order){ORDER_SESSION, (uint32_t)index + 1},
                    client->fd))
        return false;
    if (index == tenant->seat_count)
        tenant->seats = grow(tenant->seats, tenant->seat_count++, &tenant->seat_capacity,
                             sizeof(struct client *));
    tenant->seats[index] = client;
    client->seat = (uint32_t)index + 1;
    client->offers++;
    TAILQ_REMOVE(&tenant->waiting, client, link);
    TAILQ_INSERT_TAIL(&tenant->seated, client, link);
    return true;
}

static void on_tick(uv_timer_t *timer);

static void give_orders(struct tenant *tenant)
{
    if (tenant->limits_unsent)
        tenant->limits_unsent = !child_send(
            tenant->worker, &(struct order){ORDER_LIMITS, .limits = tenant->limits}, -1);
    while (!tenant->limits_unsent && !TAILQ_EMPTY(&tenant->waiting) &&
           offer(tenant, TAILQ_FIRST(&tenant->waiting)))
        continue;
}

static void serve(void *argument)
{
    struct tenant *tenant = argument;
    struct service *service = tenant->service;
    struct error err = stopping;
    uint64_t now = uv_now(service->loop);
    if (service->stopping || (!tenant->worker && tenant->client_count &&
                              now >= tenant->not_before && start_worker(tenant, &err)))
        let_waiting_go(tenant, &err);
    else if (tenant->worker && !tenant->retiring)
        give_orders(tenant);
    if (!uv_is_active((uv_handle_t *)&service->tick) && !service->stopping)
        uv_timer_start(&service->tick, on_tick, TICK_MS, TICK_MS);
    bool idle = !tenant->client_count &&
                (service->draining ||
                 1e-3 * (double)(now - tenant->idle_since) >= tenant->limits.idle_time);
    if (tenant->worker && !tenant->retiring && (service->stopping || idle)) {
        tenant->retiring = true;
        child_stop(tenant->worker);
    }
}

static int check_access(const struct tenant *tenant, const char *key, struct error *err)
{
    if (!tenant->limits.allowed)
        return fail(err, ERR(DENIED), "the operator does not allow %s to use this daemon",
                    tenant->account.name);
    return *key ? keys_check(tenant->service->keys, key, err) : 0;
}

void tenant_end_sessions(struct tenant *tenant, const struct error *reason)
{
    struct error err;
    for (int list = 0; list < 2; list++)
        for (struct client *client = list ? TAILQ_FIRST(&tenant->seated)
                                          : TAILQ_FIRST(&tenant->waiting),
                           *next;
             client; client = next) {
            next = TAILQ_NEXT(client, link);
            if (reason || check_access(tenant, client->key, &err))
                tenant_end_session(tenant, client, reason ? reason : &err);
        }
}

static void on_tick(uv_timer_t *timer)
{
    struct service *service = timer->data;
    struct error reason;
    bool needed = false;
    for (struct tenant *tenant = TAILQ_FIRST(&service->tenants); tenant;
         tenant = TAILQ_NEXT(tenant, link)) {
        if (tenant->worker &&
            watch_worker(&tenant->watch, 1e-3 * TICK_MS, child_pid(tenant->worker), tenant->board,
                         &tenant->limits, &reason))
            tenant_kill_worker(tenant, &reason);
        tenant_end_sessions(tenant, NULL);
        serve(tenant);
        needed |= tenant->worker || tenant->client_count;
    }
    if (!needed)
        uv_timer_stop(timer);
}

void tenants_review(struct service *service)
{
    for (struct tenant *tenant = TAILQ_FIRST(&service->tenants); tenant;
         tenant = TAILQ_NEXT(tenant, link)) {
        tenant->limits = config_limits(&service->config, &tenant->account);
        tenant->limits_unsent = true;
        tenant_end_sessions(tenant, NULL);
        serve(tenant);
    }
}

static struct tenant *find_tenant(struct service *service, const struct account *account)
{
    struct tenant *tenant = TAILQ_FIRST(&service->tenants);
    while (tenant && tenant->account.uid != account->uid)
        tenant = TAILQ_NEXT(tenant, link);
    if (!tenant) {
        tenant = NEW(struct tenant);
        tenant->service = service;
        TAILQ_INIT(&tenant->waiting);
        TAILQ_INIT(&tenant->seated);
        TAILQ_INSERT_TAIL(&service->tenants, tenant, link);
    }
    /* An account may have been renamed, or moved to another group. */
    if (!tenant->worker) {
        tenant->account = *account;
        tenant->limits = config_limits(&service->config, account);
    }
    return tenant;
}

static int check_admission(const struct tenant *tenant, const char *key, struct error *err)
{
    const struct service *service = tenant->service;
    if (!service->shared && tenant->account.uid != geteuid())
        return fail(err, ERR(DENIED), "this daemon serves only user %u, and the client is user %u",
                    geteuid(), tenant->account.uid);
    /* Its kernels could signal the gateway. */
    if (service->shared && tenant->account.uid == service->helper.uid)
        return fail(err, ERR(DENIED), "%s is the daemon's own account, and can be no tenant",
                    tenant->account.name);
    if (service->draining)
        return fail(err, ERR(DENIED),
                    "the daemon is drained for maintenance, and takes no new sessions");
    if (tenant->client_count >= tenant->limits.sessions)
        return fail(err, ERR(DENIED), "%s is at its limit of %d sessions", tenant->account.name,
                    tenant->limits.sessions);
    return check_access(tenant, key, err);
}

void tenants_admit(struct service *service, int fd, const struct account *account, const char *peer,
                   const char *key)
{
    struct tenant *tenant = find_tenant(service, account);
    struct error err;
    if (check_admission(tenant, key, &err)) {
        tenant->refused++;
        tenants_turn_away(service, fd, peer, &err);
        return;
    }
    struct client *client = NEW(struct client);
    *client = (struct client){
        .number = ++service->sessions_ever, .since = uv_now(service->loop), .fd = fd};
    (void)snprintf(client->peer, sizeof client->peer, "%s", peer);
    (void)snprintf(client->key, sizeof client->key, "%s", key);
    TAILQ_INSERT_TAIL(&tenant->waiting, client, link);
    tenant->client_count++;
    serve(tenant);
}

void tenants_init(struct service *service)
{
    TAILQ_INIT(&service->tenants);
    uv_timer_init(service->loop, &service->tick);
    uv_unref((uv_handle_t *)&service->tick);
    service->tick.data = service;
}

void tenants_free(struct service *service)
{
    for (struct tenant *tenant = TAILQ_FIRST(&service->tenants), *next; tenant; tenant = next) {
        next = TAILQ_NEXT(tenant, link);
        free(tenant->seats);
        free(tenant);
    }
}
