/* supervisor/listener.h: the sockets that the daemon listens on. None blocks. */
#pragma once

#include <uv.h>

#include "supervisor/config.h"

enum { MAX_LISTENERS = 64 };

struct listener {
    uv_poll_t poll; /* the owner's */
    enum listener_kind { LISTENER_LOCAL, LISTENER_CONTROL, LISTENER_TCP, LISTENER_METRICS } kind;
    int fd;
    bool inherited;
    struct sockaddr_storage address;
};

/* All zeros is none. */
struct listeners {
    int count;
    struct listener list[MAX_LISTENERS];
    struct sockaddr_un control;
};

/* Takes systemd's sockets, and opens the setup's others and the control socket. Replaces a socket
 * file that no daemon answers on, and nothing else. If `shared`, anybody may connect. */
int listeners_open(struct listeners *listeners, const struct setup *setup, bool shared,
                   struct error *err);
void listeners_log(const struct listeners *listeners);
/* Removes the files that listeners_open made, even if it failed. */
void listeners_close(struct listeners *listeners);
