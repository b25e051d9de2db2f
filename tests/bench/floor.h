/* bench/floor.h: what a round trip would cost without the daemon's own work. */
#pragma once

#include "tests/bench/timing.h"

/* The first is a byte to another process and back, over a Unix socket. The second is a launch, a
 * small copy to the host and a wait, straight on the device's back end. */
void floor_open(const char *device, struct timed timed[2]);
void floor_close(void);
