/* supervisor/watch.h: notices a worker that has hung, or is past its limits. */
#pragma once

#include "ir/board.h"
#include "ir/orders.h"

/* How long a number has stood still. It counts looks, so a pause of the whole node is no time. */
struct standstill {
    uint64_t value;
    double seconds;
};

/* All zeros is for a new worker. */
struct watch {
    struct standstill pulse, turns[MAX_DEVICES];
    uint64_t host_memory; /* at the last look, apart from a CPU device's arrays */
};

/* Call every so many seconds. Fails if the worker must be killed. */
int watch_worker(struct watch *watch, double seconds, pid_t pid, const struct board *board,
                 const struct limits *limits, struct error *err);
