/* gateway/gateway.h: the process that faces the network, with no privilege. */
#pragma once

/* Serves the sockets that arrive over WORKER_FD, until that closes. Returns the exit status. */
int gateway_run(void);
