/* bench/scheduler.h: small operations, many clients, fairness and latency. */
#pragma once

#include "stride.h"

/* Starts a daemon of its own, on that device. */
void scheduler_run(const stride_device *device);
