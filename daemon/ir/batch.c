/* ir/batch.c: steps for a device queue. */
#include "ir/batch.h"

struct batch *batch_new(void)
{
    return NEW(struct batch);
}

void batch_free(struct batch *batch)
{
    for (struct step *step = batch->steps; step; step = step->next)
        failure_drop(step->failure);
    failure_drop(batch->failure);
    arena_free(&batch->arena);
    free(batch);
}

struct step *batch_add_step(struct batch *batch, enum step_kind kind, const char *name,
                            int max_uses)
{
    struct step *step = ARENA_NEW(&batch->arena, struct step);
    step->kind = kind;
    step->name = name;
    step->uses = ARENA_ARRAY(&batch->arena, struct use, max_uses);
    *(batch->last_step ? &batch->last_step->next : &batch->steps) = step;
    batch->last_step = step;
    return step;
}

int step_add_use(struct step *step, struct buffer *buffer, enum use_kind kind, bool whole)
{
    step->uses[step->use_count] = (struct use){.buffer = buffer, .kind = kind, .whole = whole};
    buffer->queued = true;
    return step->use_count++;
}

struct step *batch_add_copy(struct batch *batch, enum step_kind kind, const char *name,
                            struct buffer *buffer, void *host, size_t size)
{
    struct step *step = batch_add_step(batch, kind, name, 2);
    bool whole = size == buffer_bytes(buffer);
    step_add_use(step, buffer,
                 kind == STEP_COPY_IN ? USE_WRITE
                 : size               ? USE_READ
                                      : USE_MARK,
                 whole);
    step->copy = (struct copy){host, 0, size, 1, size, 1, size};
    return step;
}

static void list_freed(struct batch *batch, struct buffer *buffer)
{
    struct freed *freed = ARENA_ARRAY(&batch->arena, struct freed, 1);
    *freed = (struct freed){.next = batch->freed, .buffer = buffer};
    batch->freed = freed;
}

void batch_free_buffer(struct batch *batch, struct buffer *buffer)
{
    if (buffer->queued)
        list_freed(batch, buffer);
    else
        free(buffer);
}

struct buffer *batch_add_scratch(struct batch *batch, enum type type, int64_t count)
{
    struct buffer *buffer = buffer_new(type, count);
    list_freed(batch, buffer);
    return buffer;
}

void batch_seal(struct batch *batch)
{
    for (struct freed *freed = batch->freed; freed; freed = freed->next)
        freed->buffer->last_use = NULL;
    for (struct step *step = batch->steps; step; step = step->next)
        for (int i = 0; i < step->use_count; i++)
            step->uses[i].buffer->last_use = &step->uses[i];
    for (struct freed *freed = batch->freed; freed; freed = freed->next) {
        freed->unused = !freed->buffer->last_use;
        if (!freed->unused)
            freed->buffer->last_use->last = true;
    }
}
