/* queue/issue.c: gives steps the memory that they need, on their way to the device. */
#include "queue/issue.h"

#include "proto/util.h"

static void release(struct bundles *bundles, struct buffer *buffer)
{
    if (buffer->block && pool_unshare(buffer->block))
        bundles_release(bundles, buffer->block);
    buffer->block = NULL;
}

void issue_begin(struct bundles *bundles, const struct batch *batch)
{
    for (const struct freed *freed = batch->freed; freed; freed = freed->next)
        if (freed->unused)
            release(bundles, freed->buffer);
}

void issue_end(struct bundles *bundles, const struct batch *batch)
{
    for (const struct freed *freed = batch->freed; freed; freed = freed->next) {
        release(bundles, freed->buffer);
        failure_drop(freed->buffer->mark);
        free(freed->buffer);
    }
}

/* The blocks that waiting steps hold back may make room, and so may kept arrays. */
static int acquire(struct bundles *bundles, uint64_t size, struct block **out, struct error *err)
{
    struct pool *pool = bundles->pool;
    int rc = pool_acquire(pool, size, out, err);
    if (!rc || size > pool->device->memory_limit)
        return rc;
    bundles_send(bundles);
    do
        rc = pool_acquire(pool, size, out, err);
    while (rc == ERR(MEMORY) && shelf_evict(&bundles->shelf, pool));
    return rc;
}

/* A buffer that is read before it has memory is marked, so its stale bytes reach nobody. The step
 * still runs, for the sake of its other outputs. */
static int find_memory(struct bundles *bundles, const struct use *use, struct block **out,
                       struct error *err)
{
    struct buffer *buffer = use->buffer;
    if (use->kind == USE_RENEW)
        return acquire(bundles, buffer_bytes(buffer), out, err);
    int rc = buffer->block ? 0 : acquire(bundles, buffer_bytes(buffer), &buffer->block, err);
    *out = buffer->block;
    return rc;
}

/* Returns whether there is anything for the device to do. */
static bool prepare(struct bundles *bundles, struct step *step, struct block **blocks)
{
    struct launch *launch = &step->launch;
    struct error err;
    int rc = 0;
    /* A raw kernel whose arrays are all empty still runs, and so reports its errors. */
    bool has_work = step->kind == STEP_LAUNCH;
    for (int i = 0; i < step->use_count; i++) {
        blocks[i] = NULL;
        if (!rc && !step->failure && step->uses[i].kind != USE_MARK)
            rc = find_memory(bundles, &step->uses[i], &blocks[i], &err);
        has_work |= blocks[i] != NULL;
    }
    if (rc)
        step_fail(step, &err);
    if (step->failure)
        return false;
    for (int i = 0; i < launch->patch_count; i++)
        launch->table[launch->patches[i].word] += blocks[launch->patches[i].use]->memory.address;
    return has_work;
}

void issue_finish(struct bundles *bundles, struct issuing *issuing)
{
    struct step *step = issuing->step;
    issuing->step = NULL;
    for (int i = 0; step && i < step->use_count; i++)
        if (step->uses[i].kind == USE_RENEW && issuing->blocks[i]) {
            release(bundles, step->uses[i].buffer);
            step->uses[i].buffer->block = issuing->blocks[i];
        }
    for (int i = 0; step && i < step->use_count; i++)
        if (step->uses[i].last)
            release(bundles, step->uses[i].buffer);
}

bool issue_step(struct bundles *bundles, struct issuing *issuing, struct step *step,
                int64_t most_groups)
{
    struct launch *launch = &step->launch;
    int64_t groups = launch_groups(launch, launch->record_count);
    bool asks = issuing->step ? !step->failure : prepare(bundles, step, issuing->blocks);
    issuing->step = step;
    launch->first_group = launch->end_group;
    launch->end_group += most_groups ? min_i64(most_groups, groups - launch->end_group) : groups;
    if (asks)
        bundles_add(bundles, step, issuing->blocks, most_groups);
    if (!asks || launch->end_group == groups)
        issue_finish(bundles, issuing);
    return asks;
}
