/* lib/remote.h: connects to a daemon on another host. */
#pragma once

#include "lib/dial.h"

/* As route_dial. The message does not name the address. */
int remote_dial(const struct route *route, int *fd, struct tls **tls, struct error *err);
