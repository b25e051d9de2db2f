/* bench/floor.h: what a round trip would cost without the daemon's own work. In seconds. */
#pragma once

/* A byte to another process and back, over a Unix socket. */
double floor_socket(void);
/* A launch, a small copy to the host and a wait, straight on the device's back end. */
double floor_device(const char *id);
