/* supervisor/listener.h: a Unix socket that clients connect to. */
#pragma once

#include "proto/address.h"

/* Listens without blocking. Replaces a socket file that no daemon answers on, and nothing else. */
int listener_open(const struct sockaddr_un *address, int *fd, struct error *err);
/* Checks that the peer of an accepted socket may be served. */
int listener_check_peer(int fd, struct error *err);
