/* bench/libraries.h: library calls through the daemon, beside the same calls made directly. */
#pragma once

#include "stride.h"

void libraries_run(stride_session *session);
