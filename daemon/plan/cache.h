/* plan/cache.h: a worker's plans, by key. The least recently used go first. */
#pragma once

#include "plan/plan.h"

struct plan_cache;

struct plan_cache *plan_cache_new(void);
void plan_cache_free(struct plan_cache *cache);

/* The one key that the cache looks up and keeps plans under. */
struct key *plan_cache_key(struct plan_cache *cache);
/* NULL if there is none. *repeats is then whether the key has been sought lately: most windows that
 * have not are never seen again, and are not worth keeping. */
const struct plan *plan_cache_find(struct plan_cache *cache, bool *repeats);
/* After a plan_cache_find that found none. The result lasts until the next call of this. */
const struct plan *plan_cache_keep(struct plan_cache *cache, struct batch *steps);
