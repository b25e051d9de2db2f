/* session/worker.h: the process that owns the devices and serves the sessions. */
#pragma once

#include <stdint.h>

struct worker_options {
    uint64_t memory_limit;     /* for each device; 0 for the default */
    const char *source_folder; /* NULL, or where each program's source is written */
};

/* Serves the sockets that arrive over WORKER_FD. Runs until WORKER_FD closes or a device is lost.
 * Returns the exit status. */
int worker_run(const struct worker_options *options);
