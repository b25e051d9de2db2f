/* queue/issue.c: hands steps to the device, with the memory that they need. */
#include "queue/issue.h"

#include "queue/programs.h"

static void release(struct pool *pool, struct buffer *buffer)
{
    pool_release(pool, buffer->block);
    buffer->block = NULL;
}

void issue_begin(struct pool *pool, const struct batch *batch)
{
    for (const struct freed *freed = batch->freed; freed; freed = freed->next)
        if (freed->unused)
            release(pool, freed->buffer);
}

void issue_end(struct pool *pool, const struct batch *batch)
{
    for (const struct freed *freed = batch->freed; freed; freed = freed->next) {
        release(pool, freed->buffer);
        failure_drop(freed->buffer->mark);
        free(freed->buffer);
    }
}

/* A buffer that is read before it has memory is marked, so its stale bytes reach nobody. The step
 * still runs, for the sake of its other outputs. */
static int find_memory(struct pool *pool, const struct use *use, struct block **out,
                       struct error *err)
{
    struct buffer *buffer = use->buffer;
    if (use->kind == USE_RENEW)
        return pool_acquire(pool, buffer_bytes(buffer), out, err);
    int rc = buffer->block ? 0 : pool_acquire(pool, buffer_bytes(buffer), &buffer->block, err);
    *out = buffer->block;
    return rc;
}

static int launch(struct pool *pool, struct step *step, struct block *const *blocks,
                  struct error *err)
{
    struct launch *launch = &step->launch;
    struct kernel *kernel;
    int rc = program_kernel(launch->program, &kernel, err), count = 0;
    if (rc)
        return rc;
    const struct memory *memories[MAX_USES];
    for (int i = 0; i < step->use_count; i++)
        if (blocks[i])
            memories[count++] = &blocks[i]->memory;
    for (const struct patch *patch = launch->patches; patch < launch->patches + launch->patch_count;
         patch++)
        launch->table[patch->word] += blocks[patch->use]->memory.address;
    return pool->device->backend->launch(pool->driver, kernel, launch, memories, count, err);
}

static int copy(struct pool *pool, const struct step *step, const struct block *block,
                struct error *err)
{
    const struct copy *copy = &step->copy;
    int rc = 0;
    for (size_t plane = 0; !rc && plane < copy->planes; plane++) {
        struct rows rows = {(char *)copy->host + plane * copy->rows * copy->width,
                            copy->offset + plane * copy->plane_pitch,
                            copy->width,
                            copy->rows,
                            copy->row_pitch,
                            step->kind == STEP_COPY_IN};
        rc = pool->device->backend->copy(pool->driver, &block->memory, &rows, err);
    }
    return rc;
}

bool issue_step(struct pool *pool, struct step *step)
{
    struct block *blocks[MAX_USES];
    struct error err;
    int rc = 0, count = step->use_count;
    bool has_memory = false;
    struct failure *unprepared = step->prepared_by ? step->prepared_by->failure : NULL;
    if (unprepared)
        step->failure = failure_hold(unprepared);
    for (int i = 0; i < count; i++) {
        blocks[i] = NULL;
        if (!rc && !unprepared && step->uses[i].kind != USE_MARK)
            rc = find_memory(pool, &step->uses[i], &blocks[i], &err);
        has_memory |= blocks[i] != NULL;
    }
    bool asks = !rc && has_memory;
    if (asks)
        rc = step->kind == STEP_LAUNCH ? launch(pool, step, blocks, &err)
                                       : copy(pool, step, blocks[0], &err);
    if (rc) {
        error_prefix(&err, step->name);
        step->failure = failure_new(&err);
    }

    for (int i = 0; i < count; i++)
        if (step->uses[i].kind == USE_RENEW && blocks[i]) {
            release(pool, step->uses[i].buffer);
            step->uses[i].buffer->block = blocks[i];
        }
    for (int i = 0; i < count; i++)
        if (step->uses[i].last)
            release(pool, step->uses[i].buffer);
    return asks;
}
