/* lib/dial.h: finds a daemon, or starts a private one. */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "proto/error.h"

/* The way to a daemon. All zeros is none. */
struct route {
    pid_t daemon; /* a private one, or 0 */
    int control;  /* over which that takes connections */
    struct sockaddr_un address;
};

/* url may be NULL. Starts the daemon if it is a private one. */
int route_open(struct route *route, const char *url, struct error *err);
/* A new connection. Even after a failure, *fd is the caller's to close unless it is negative. */
int route_dial(const struct route *route, int *fd, struct error *err);
/* Ends a private daemon and waits for it, if this process started it. */
void route_close(struct route *route, bool is_ours);
