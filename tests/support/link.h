/* support/link.h: a slow network on loopback, which can go silent. */
#pragma once

#include <pthread.h>

struct link {
    int port, target, listener, delay_ms;
    _Atomic bool silent; /* it still takes bytes, and passes none on */
    pthread_t thread;
};

/* A socket that listens on a free port of 127.0.0.1. These end the process if they fail. */
int link_listen(int *port);
int link_dial(int port);
/* Relays one connection after another from link->port to the target port, each way after a delay.
 */
void link_start(struct link *link, int target, int delay_ms);
void link_stop(struct link *link);
