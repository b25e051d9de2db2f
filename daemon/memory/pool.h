/* memory/pool.h: a device's memory, under a limit. Queue thread only.
 *
 * The device runs its work in order, so a block can be reused as soon as the last step that uses it
 * has been issued. */
#pragma once

#include "backend/devices.h"

enum { POOL_CLASSES = 64 * 8 };

struct block {
    struct block *next;
    struct memory memory;
    int sharers;                   /* its holders besides one: see shelf.h */
    uint64_t last_use, last_write; /* see queue/bundles.h */
};

/* All zeros but for device and driver is an empty pool. */
struct pool {
    const struct device *device;
    struct driver *driver;
    uint64_t used, idle; /* bytes */
    uint64_t allocations;
    uint64_t peak; /* of used, since the last flush for idleness */
    struct block *classes[POOL_CLASSES];
};

/* The caller owns *out until pool_release. Its bytes are stale. May wait for the device. */
int pool_acquire(struct pool *pool, uint64_t size, struct block **out, struct error *err);
/* Accepts NULL. */
void pool_release(struct pool *pool, struct block *block);
/* Gives up one holder's share. True if it was the last, which must release the block. */
static inline bool pool_unshare(struct block *block)
{
    bool last = !block->sharers;
    block->sharers -= !last;
    return last;
}
/* Waits for the device, and gives the idle blocks back to the driver. */
void pool_trim(struct pool *pool);
