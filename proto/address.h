/* proto/address.h: where a daemon listens. */
#pragma once

#include <sys/un.h>

#include "proto/error.h"

#define STRIDED_RELEASE "0.1.0"
#define SYSTEM_SOCKET "/run/strided/strided.sock"

/* A worker, private or supervised, gets its socket as this descriptor. */
enum { WORKER_FD = 3 };

/* Parses "unix:PATH". */
int address_parse(const char *url, struct sockaddr_un *out, struct error *err);
