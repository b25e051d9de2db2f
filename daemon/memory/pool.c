/* memory/pool.c: reuses device blocks. */
#include "memory/pool.h"

#include <inttypes.h>
#include <malloc.h>

#include "proto/util.h"

enum {
    LEAST_BLOCK = 256,
    /* Rounding wastes an eighth of a block at most, and never more than this. */
    COARSEST_GRAIN = 2 << 20,
    /* Idle blocks may always add up to this much, or to the peak in use. */
    IDLE_ALLOWANCE = 256 << 20,
};

static int64_t class_grain(int64_t size)
{
    return INT64_C(1) << max_i64(ceil_log2(size) - 4, 0);
}

static int64_t block_size(uint64_t wanted)
{
    int64_t size = max_i64((int64_t)wanted, LEAST_BLOCK);
    return round_up(size, min_i64(class_grain(size), COARSEST_GRAIN));
}

/* Eight classes for each power of two. */
static struct block **class_of(struct pool *pool, int64_t size)
{
    return &pool->classes[8 * (int64_t)ceil_log2(size) + (size - 1) / class_grain(size) % 8];
}

static struct block *take_idle(struct pool *pool, int64_t size)
{
    struct block **link = class_of(pool, size);
    while (*link && (*link)->memory.size < (size_t)size)
        link = &(*link)->next;
    struct block *block = *link;
    if (block) {
        *link = block->next;
        pool->idle -= block->memory.size;
    }
    return block;
}

static void flush(struct pool *pool)
{
    struct error ignored; /* the next fence reports a lost device */
    if (!pool->idle)
        return;
    pool->device->backend->finish(pool->driver, &ignored);
    for (struct block **list = pool->classes; list < pool->classes + POOL_CLASSES; list++)
        while (*list) {
            struct block *block = *list;
            *list = block->next;
            pool->device->backend->release(pool->driver, &block->memory);
            free(block);
        }
    pool->idle = 0;
}

static int allocate(struct pool *pool, uint64_t wanted, struct memory *memory, struct error *err)
{
    const struct device_info *info = &pool->device->info;
    uint64_t limit = pool->device->memory_limit;
    if (pool->used + memory->size > limit)
        return fail(err, ERR(MEMORY),
                    "no room for %" PRIu64 " bytes on %s, where arrays hold %" PRIu64
                    " of the limit of %" PRIu64,
                    wanted, info->id, pool->used, limit);
    if (memory->size > info->largest_block)
        return fail(err, ERR(MEMORY),
                    "%" PRIu64 " bytes are over the limit of %" PRIu64 " for one array on %s",
                    wanted, info->largest_block, info->id);
    if (pool->used + pool->idle + memory->size > limit ||
        (pool->idle > pool->peak && pool->idle > IDLE_ALLOWANCE))
        flush(pool);

    int rc = pool->device->backend->allocate(pool->driver, memory, err);
    if (rc == ERR(MEMORY) && pool->idle) {
        /* The driver counts our idle blocks as used, so giving them back may make room. */
        flush(pool);
        rc = pool->device->backend->allocate(pool->driver, memory, err);
    }
    if (rc == ERR(MEMORY))
        return fail(err, rc,
                    "the driver has no room for %" PRIu64
                    " bytes on %s, where arrays hold %" PRIu64,
                    wanted, info->id, pool->used);
    return rc;
}

int pool_acquire(struct pool *pool, uint64_t size, struct block **out, struct error *err)
{
    struct memory memory = {.size = (size_t)block_size(size)};
    /* The limit may have been lowered. */
    struct block *block = pool->used + memory.size <= pool->device->memory_limit
                              ? take_idle(pool, (int64_t)memory.size)
                              : NULL;
    if (!block) {
        int rc = allocate(pool, size, &memory, err);
        if (rc)
            return rc;
        pool->allocations++;
        block = NEW(struct block);
        block->memory = memory;
    }
    pool->used += block->memory.size;
    if (pool->used > pool->peak)
        pool->peak = pool->used;
    *out = block;
    return 0;
}

void pool_release(struct pool *pool, struct block *block)
{
    if (!block)
        return;
    struct block **list = class_of(pool, (int64_t)block->memory.size);
    block->next = *list;
    *list = block;
    pool->used -= block->memory.size;
    pool->idle += block->memory.size;
}

void pool_trim(struct pool *pool)
{
    flush(pool);
    pool->peak = pool->used;
    /* A CPU device's blocks come from our own heap. */
    malloc_trim(0);
}
