/* bench/growth.h: how cost grows with the load, and what a start costs. */
#pragma once

#include "stride.h"
#include "tests/support/daemon.h"

/* The options name the daemon and the device. */
void growth_run(const struct daemon *daemon, const stride_options *options);
