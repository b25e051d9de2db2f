/* lib/dial.h: finds a daemon, or starts a private one. */
#pragma once

#include "proto/tls.h"

/* The way to a daemon. All zeros is none. */
struct route {
    char url[400];
    int timeout_ms;
    pid_t daemon; /* a private one, or 0 */
    int control;  /* over which that takes connections */
    struct sockaddr_un address;
    struct endpoint endpoint; /* of a remote one; its host is empty otherwise */
    struct credential credential;
};

/* url and key_file may be NULL. Starts the daemon if it is a private one. */
int route_open(struct route *route, const char *url, const char *key_file, struct error *err);
/* A new connection, with *tls if it is remote. Even after a failure, they are the caller's to free,
 * unless they are negative and NULL. */
int route_dial(const struct route *route, int *fd, struct tls **tls, struct error *err);
/* Ends a private daemon and waits for it, if this process started it. */
void route_close(struct route *route, bool is_ours);
