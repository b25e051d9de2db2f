/* supervisor/supervisor.h: accepts clients and passes them to a worker, which it starts when one is
 * needed. It loads no driver and reads nothing that a client sends. */
#pragma once

#include "proto/address.h"

enum { MAX_LISTENERS = 16 };

/* Runs until SIGINT or SIGTERM. Returns the exit status. */
int supervisor_run(const struct sockaddr_un *addresses, int count, char **worker_arguments);
