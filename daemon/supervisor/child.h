/* supervisor/child.h: a worker process, seen from the supervisor. */
#pragma once

#include <uv.h>

#include "proto/error.h"

struct child;

struct child_events {
    /* After child_offer has answered "busy": trying again is worthwhile. */
    void (*on_room)(void *argument);
    /* The child is freed after this returns. clean is whether it ended with status 0. */
    void (*on_exit)(void *argument, struct child *child, bool clean);
    void *argument;
};

/* Runs this program again, with the given arguments, which end with NULL. */
int child_start(uv_loop_t *loop, char **arguments, const struct child_events *events,
                struct child **out, struct error *err);

enum offer { OFFER_TAKEN, OFFER_BUSY, OFFER_REFUSED };
/* Sends a copy of a client's socket. A worker that refuses is ending. */
enum offer child_offer(struct child *child, int fd);
/* Asks the worker to end, and kills it if it has not after some seconds. */
void child_stop(struct child *child);
