/* bench/remote.h: a client over TLS: bulk transfers, and a loop over a slow link. */
#pragma once

#include "stride.h"

void remote_run(const stride_device *device);
