/* ir/board.h: memory in which a worker shows the supervisor how it fares.
 *
 * A user's kernel can write here too, so there are only numbers, and none is trusted as an index.
 */
#pragma once

#include "ir/device.h"

enum { MAX_SEATS = 16384 };

struct gauges {
    _Atomic uint64_t used, idle, limit, launches;
    _Atomic uint64_t turn; /* changes whenever the device ends one; 0 while it has none */
    _Atomic bool is_host;  /* its memory is the host's */
};

/* A session's. The supervisor picks one, from 1, and clears it. */
struct seat {
    _Atomic uint64_t memory, operations, bytes_written, bytes_read;
    _Atomic int device;  /* its number, plus 1 */
    _Atomic bool taken;  /* the worker may have read from the socket */
    _Atomic bool midway; /* the worker may have written part of a frame */
};

struct board {
    _Atomic uint64_t pulse; /* counts the loop's seconds */
    _Atomic int lost;       /* a device's number, plus 1 */
    struct gauges devices[MAX_DEVICES];
    struct seat seats[1 + MAX_SEATS];
};
