/* session/worker.h: the process that owns a tenant's share of the devices, and serves its sessions.
 */
#pragma once

#include "ir/orders.h"

/* Serves the sockets that arrive over WORKER_FD, until that closes or a device is lost. Returns the
 * exit status. `board` is -1 for a private daemon. The source folder is NULL, or where each
 * program's source is written. */
int worker_run(const struct order *setup, int board, const char *source_folder);
