/* queue/issue.c: gives steps the memory that they need, on their way to the device. */
#include "queue/issue.h"

static void release(struct bundles *bundles, struct buffer *buffer)
{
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

/* The blocks that waiting steps hold back may make room. */
static int acquire(struct bundles *bundles, uint64_t size, struct block **out, struct error *err)
{
    int rc = pool_acquire(bundles->pool, size, out, err);
    if (!rc || !bundles->released)
        return rc;
    bundles_send(bundles);
    return pool_acquire(bundles->pool, size, out, err);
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

bool issue_step(struct bundles *bundles, struct step *step, bool alone)
{
    struct block *blocks[MAX_USES];
    blocks[0] = NULL;
    struct launch *launch = &step->launch;
    struct error err;
    int rc = 0, count = step->use_count;
    bool has_memory = false;
    for (int i = 0; i < count; i++) {
        blocks[i] = NULL;
        if (!rc && step->uses[i].kind != USE_MARK)
            rc = find_memory(bundles, &step->uses[i], &blocks[i], &err);
        has_memory |= blocks[i] != NULL;
    }
    for (int i = 0; !rc && i < launch->patch_count; i++)
        launch->table[launch->patches[i].word] += blocks[launch->patches[i].use]->memory.address;
    /* A raw kernel whose arrays are all empty still runs, and so reports its errors. */
    bool asks = !rc && (has_memory || step->kind == STEP_LAUNCH);
    if (asks)
        bundles_add(bundles, step, blocks, alone);
    if (rc)
        step_fail(step, &err);

    for (int i = 0; i < count; i++)
        if (step->uses[i].kind == USE_RENEW && blocks[i]) {
            release(bundles, step->uses[i].buffer);
            step->uses[i].buffer->block = blocks[i];
        }
    for (int i = 0; i < count; i++)
        if (step->uses[i].last)
            release(bundles, step->uses[i].buffer);
    return asks;
}
