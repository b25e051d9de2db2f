/* ir/orders.h: what passes between the supervisor and its children, which all run one program.
 *
 * The supervisor sends an order as one message on the child's socket, often with a descriptor. A
 * private daemon's library sends ORDER_SESSION as a single zero byte. */
#pragma once

#include <sys/types.h>

#include "ir/limits.h"
#include "proto/credential.h"

enum { FOLDER_SIZE = 400 };

struct account {
    uid_t uid;
    gid_t gid;
    char name[MAX_TENANT_NAME + 1];
    char state[FOLDER_SIZE],
        cache[FOLDER_SIZE]; /* the daemon's; each account has a folder in both */
};

enum order_kind : uint8_t {
    ORDER_SESSION, /* to a worker, with the socket. It answers with the seat when that has ended. */
    ORDER_SETUP,   /* the first to any child; to a worker, with its board */
    ORDER_LIMITS,
    /* To the gateway. */
    ORDER_LISTEN,
    ORDER_METRICS,
    ORDER_KEYS, /* with a file of credentials */
};

struct order {
    enum order_kind kind;
    uint32_t seat;
    struct limits limits;
    struct account account;
    struct sockaddr_un control; /* for the metrics */
};

/* The gateway sends one with the socket of each client that has proved its key. */
struct arrival {
    char key[KEY_ID_DIGITS + 1], address[64];
};
