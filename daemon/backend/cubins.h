/* backend/cubins.h: keeps compiled kernels on disk, so that a new worker need not compile them. A
 * cache that is missing, full or spoiled only costs time. */
#pragma once

#include "backend/nvrtc.h"

/* As nvrtc_compile. */
int cubins_get(const char *source, const char *entry, int architecture, struct cubin *out,
               struct error *err);
