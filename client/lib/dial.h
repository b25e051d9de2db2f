/* lib/dial.h: finds a daemon, or starts a private one. */
#pragma once

#include <sys/types.h>

#include "proto/error.h"

/* url is NULL for the default. Sets *daemon only for a private one, which ends when fd closes. */
int dial(const char *url, int *fd, pid_t *daemon, struct error *err);
