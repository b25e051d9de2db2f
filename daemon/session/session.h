/* session/session.h: one client: its requests in, and its replies back. All on the loop's thread.
 */
#pragma once

#include <uv.h>

#include "session/keeping.h"

struct session;

/* What a worker's sessions share. */
struct session_host {
    uv_loop_t *loop;
    struct devices devices;
    struct limits limits;
    struct keeper keeper;
    struct board *board;
    LIST_HEAD(, session) sessions;
    struct plan_cache *plans;
    struct arena requests; /* the one being served */
    /* The queue of a usable device. */
    struct queue *(*queue_of)(struct session_host *host, int device);
    /* Called when a session closes. It stays listed until its work has left the device. */
    void (*on_close)(struct session_host *host, uint32_t seat);
    /* Called when the list of sessions becomes empty. */
    void (*on_empty)(struct session_host *host);
};

/* Takes over a connected socket. The session frees itself once the client has gone and its last
 * batch is back. */
void session_start(struct session_host *host, int fd, uint32_t seat);
/* For the keeper's on_end. */
void session_end_keeping(void *owner);
/* Hands a finished batch to the session that owns it. */
void session_finish(struct batch *batch);
/* Ends every session, telling each client why if its socket has room. */
void session_end_all(struct session_host *host, const struct error *reason);
