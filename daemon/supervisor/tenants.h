/* supervisor/tenants.h: each tenant's sessions, and the worker that serves them.
 *
 * The supervisor keeps a copy of each session's socket, and never reads it. With that it can end a
 * session, say why a worker has gone, and give the next worker a session that the last never saw.
 */
#pragma once

#include "supervisor/service.h"
#include "supervisor/watch.h"

struct client {
    TAILQ_ENTRY(client) link;
    uint64_t number, since; /* by the loop's clock */
    int fd, offers;
    uint32_t seat; /* 0 while it waits for the worker */
    char peer[100], key[KEY_ID_DIGITS + 1];
    struct error ending; /* unless its status is 0, why the supervisor has cut it off */
};

struct tenant {
    TAILQ_ENTRY(tenant) link;
    struct service *service;
    struct account account;
    struct limits limits;
    TAILQ_HEAD(, client) waiting, seated;
    int client_count;
    struct client **seats;
    int seat_count, seat_capacity;

    struct child *worker; /* or NULL */
    struct board *board;
    struct watch watch;
    bool retiring, limits_unsent;
    struct error verdict; /* unless its status is 0, why the supervisor has killed the worker */
    uint64_t started, idle_since, not_before;
    int faults_in_a_row;

    uint64_t faults, refused, operations, bytes_written, bytes_read; /* of ended sessions */
    char last_fault[300];
};

void tenants_init(struct service *service);
/* Takes over a socket. The key is a remote client's, or "". */
void tenants_admit(struct service *service, int fd, const struct account *account, const char *peer,
                   const char *key);
/* Tells a client why, and closes its socket. */
void tenants_turn_away(struct service *service, int fd, const char *peer,
                       const struct error *reason);
/* The client may be freed before this returns. */
void tenant_end_session(struct tenant *tenant, struct client *client, const struct error *reason);
/* All of them; or if the reason is NULL, those that are no longer allowed. */
void tenant_end_sessions(struct tenant *tenant, const struct error *reason);
/* With all its sessions. */
void tenant_kill_worker(struct tenant *tenant, const struct error *reason);
/* Call after a change to the configuration, the keys, or to draining or stopping. */
void tenants_review(struct service *service);
/* Once the loop has ended. */
void tenants_free(struct service *service);
