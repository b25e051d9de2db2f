/* proto/address.h: where a daemon listens. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "proto/error.h"

#define STRIDED_RELEASE "0.1.0"
#define SYSTEM_FOLDER "/run/strided"
#define SYSTEM_SOCKET SYSTEM_FOLDER "/strided.sock"
/* stridectl's socket has the path of the daemon's first, with this behind it. */
#define CONTROL_SUFFIX ".ctl"

/* A worker, private or supervised, gets its socket as this descriptor. */
enum { WORKER_FD = 3 };
enum { MAX_TENANT_NAME = 63 };

struct endpoint {
    char host[256], port[6];
};

/* Parses "unix:PATH". */
int address_parse(const char *url, struct sockaddr_un *out, struct error *err);
/* Appends CONTROL_SUFFIX. */
int address_of_control(struct sockaddr_un *address, struct error *err);
/* Parses "HOST:PORT", where an IPv6 address is in brackets. */
int address_parse_endpoint(const char *text, struct endpoint *out, struct error *err);
/* Parses "stride://TENANT@HOST:PORT". */
int address_parse_remote(const char *url, char tenant[MAX_TENANT_NAME + 1], struct endpoint *out,
                         struct error *err);

struct address_text {
    char text[64];
};
/* An IP address as "HOST:PORT". */
struct address_text address_text(const struct sockaddr_storage *address);
