/* supervisor/child.h: a worker, the gateway or the probe, seen from the supervisor. What it prints
 * goes to the log. */
#pragma once

#include <uv.h>

#include "ir/orders.h"

enum { MAX_CHILD_MESSAGE = 1024 };

struct child;

struct child_events {
    /* fd is -1, or the receiver's to close. A worker's message may be anything. */
    void (*on_message)(void *argument, const void *message, size_t size, int fd);
    /* After child_send has failed: trying again is worthwhile. */
    void (*on_room)(void *argument);
    /* Follows its last message. `how` is NULL if its status was 0. The child is then freed. */
    void (*on_exit)(void *argument, const char *how);
    void *argument;
};

/* Runs this program again with the arguments, which end with NULL, and sends it the setup with fd,
 * which may be -1. `role` names it in the log. */
int child_start(uv_loop_t *loop, const char *role, char **arguments, const struct order *setup,
                int fd, const struct child_events *events, struct child **out, struct error *err);
pid_t child_pid(const struct child *child);
/* If this fails, on_room or on_exit follows. */
bool child_send(struct child *child, const struct order *order, int fd);
/* Asks it to end, and kills it if it has not after some seconds. */
void child_stop(struct child *child);
void child_kill(struct child *child);
