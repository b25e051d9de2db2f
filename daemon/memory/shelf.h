/* memory/shelf.h: the kept arrays that are on a device. Queue thread only.
 *
 * Each shares its block with the sessions that have attached it. One that none has is evicted when
 * memory runs short, since its file can be loaded again. */
#pragma once

#include "memory/pool.h"

/* All zeros is empty. */
struct shelf {
    struct item *first; /* used longest ago */
};

/* The steps before it must have been sent to the device. */
void shelf_apply(struct shelf *shelf, struct pool *pool, struct shelving *shelving);
/* False if every array is attached. */
bool shelf_evict(struct shelf *shelf, struct pool *pool);
