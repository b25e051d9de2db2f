/* plan/cache.c: a worker's plans, by key. */
#include "plan/cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The overhead also bounds how many small plans there are. */
enum { BUCKETS = 1 << 14, MAX_BYTES = 64 << 20, ENTRY_OVERHEAD = 32 << 10 };

struct entry {
    LIST_ENTRY(entry) bucket;
    TAILQ_ENTRY(entry) recent;
    struct plan plan;
    uint64_t hash;
    size_t size;
    uint64_t words[];
};

struct plan_cache {
    struct key key;
    uint64_t hash; /* of the key */
    size_t bytes;
    TAILQ_HEAD(, entry) recent; /* oldest first */
    LIST_HEAD(, entry) buckets[BUCKETS];
    uint64_t sought[BUCKETS];
};

struct plan_cache *plan_cache_new(void)
{
    struct plan_cache *cache = NEW(struct plan_cache);
    TAILQ_INIT(&cache->recent);
    return cache;
}

static size_t entry_bytes(const struct entry *entry)
{
    return ENTRY_OVERHEAD + entry->size + entry->plan.steps->arena.size;
}

static void shrink(struct plan_cache *cache, size_t bytes)
{
    for (struct entry *entry = TAILQ_FIRST(&cache->recent), *next; entry && cache->bytes > bytes;
         entry = next) {
        next = TAILQ_NEXT(entry, recent);
        TAILQ_REMOVE(&cache->recent, entry, recent);
        LIST_REMOVE(entry, bucket);
        cache->bytes -= entry_bytes(entry);
        plan_destroy(&entry->plan);
        free(entry);
    }
}

void plan_cache_free(struct plan_cache *cache)
{
    shrink(cache, 0);
    key_destroy(&cache->key);
    free(cache);
}

struct key *plan_cache_key(struct plan_cache *cache)
{
    return &cache->key;
}

static size_t key_bytes(const struct key *key)
{
    return (size_t)key->size * sizeof *key->words;
}

const struct plan *plan_cache_find(struct plan_cache *cache, bool *repeats)
{
    const struct key *key = &cache->key;
    uint64_t hash = cache->hash = XXH3_64bits(key->words, key_bytes(key));
    for (struct entry *entry = LIST_FIRST(&cache->buckets[hash % BUCKETS]); entry;
         entry = LIST_NEXT(entry, bucket))
        if (entry->hash == hash && entry->size == key_bytes(key) &&
            !memcmp(entry->words, key->words, entry->size)) {
            TAILQ_REMOVE(&cache->recent, entry, recent);
            TAILQ_INSERT_TAIL(&cache->recent, entry, recent);
            return &entry->plan;
        }
    /* Two places, so that two windows of one loop seldom push each other out for ever. */
    uint64_t *first = &cache->sought[hash % BUCKETS],
             *second = &cache->sought[(hash >> 32) % BUCKETS];
    *repeats = *first == hash || *second == hash;
    *first = *second = hash;
    return NULL;
}

const struct plan *plan_cache_keep(struct plan_cache *cache, struct batch *steps)
{
    const struct key *key = &cache->key;
    struct entry *entry = must(malloc(sizeof *entry + key_bytes(key)));
    shrink(cache, MAX_BYTES);
    *entry =
        (struct entry){.plan = plan_keep(steps, key), .hash = cache->hash, .size = key_bytes(key)};
    memcpy(entry->words, key->words, entry->size);
    LIST_INSERT_HEAD(&cache->buckets[entry->hash % BUCKETS], entry, bucket);
    TAILQ_INSERT_TAIL(&cache->recent, entry, recent);
    cache->bytes += entry_bytes(entry);
    return &entry->plan;
}
