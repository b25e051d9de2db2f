/* gateway/metrics.h: the pages /metrics, for Prometheus, and /health. */
#pragma once

#include <sys/un.h>

/* Serves a listening socket on a thread of its own, which asks the supervisor for each page. */
void metrics_serve(int fd, const struct sockaddr_un *control);
void metrics_stop(void);
