/* queue/bundles.h: steps that have their memory, and wait to go to the device together. Queue
 * thread only.
 *
 * A *bundle* is one copy, or launches of one program that go out as a single table of jobs. A
 * launch joins the first bundle of its program that comes after every step that it depends on.
 * Steps depend on each other only through blocks, so it makes no difference whose they are. */
#pragma once

#include "memory/shelf.h"
#include "memory/staging.h"

/* All zeros but for the pool is empty. */
struct bundles {
    struct pool *pool;
    struct shelf shelf;
    struct staging staging;
    struct arena arena;
    struct bundle *list;
    int count, capacity;
    uint64_t sent;          /* bundles are numbered from 1, and this many have gone */
    struct block *released; /* that a waiting step may use */
};

/* blocks has the memory of each use, or NULL. A launch's table has its addresses. */
void bundles_add(struct bundles *bundles, struct step *step, struct block *const *blocks,
                 bool alone);
/* As pool_release, but nothing else gets the block before the waiting steps have gone. */
void bundles_release(struct bundles *bundles, struct block *block);
/* Gives the device all the waiting steps. One that cannot run gets a failure. */
void bundles_send(struct bundles *bundles);
void bundles_destroy(struct bundles *bundles);
