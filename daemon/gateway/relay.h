/* gateway/relay.h: one remote client: its handshake, and then its bytes, between TLS and a local
 * socket whose other end goes to the supervisor. */
#pragma once

#include <uv.h>

#include "proto/tls.h"

/* Takes over a TCP socket that does not block. The relay frees itself. */
void relay_start(uv_loop_t *loop, int fd, const char *address, tls_finder *find);
