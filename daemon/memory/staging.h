/* memory/staging.h: pinned host memory that copies pass through. Queue thread only.
 *
 * A GPU's driver makes a copy to or from ordinary memory wait for all the work before it, which
 * would hold up every session. */
#pragma once

#include "backend/devices.h"

/* All zeros is empty. */
struct staging {
    char *ring;
    bool refused;        /* the driver would not pin it */
    uint64_t head, tail; /* bytes ever taken and given back */
};

/* Where the device should copy from or to instead of `host`. That is `host` itself if the device
 * needs no staging, or there is no room. */
void *staging_take(struct staging *staging, const struct backend *backend, struct driver *driver,
                   void *host, size_t size, bool to_device);
/* The copies that were staged before `head` had this value have ended. Passes their bytes on. */
void staging_finish(struct staging *staging, uint64_t head);
void staging_destroy(struct staging *staging, const struct backend *backend, struct driver *driver);
