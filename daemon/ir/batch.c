/* ir/batch.c: steps for a device queue. */
#include "ir/batch.h"

#include "proto/util.h"

struct loan {
    struct loan *next;
    struct batch *lender;
};

struct batch *batch_new(void)
{
    return NEW(struct batch);
}

void batch_free(struct batch *batch)
{
    if (batch->borrowers--)
        return;
    for (const struct loan *loan = batch->loans; loan; loan = loan->next)
        batch_free(loan->lender);
    for (struct step *step = batch->steps; step; step = step->next)
        failure_drop(step->failure);
    failure_drop(batch->failure);
    arena_free(&batch->arena);
    free(batch);
}

void batch_borrow(struct batch *batch, struct batch *lender)
{
    struct loan *loan = ARENA_ARRAY(&batch->arena, struct loan, 1);
    *loan = (struct loan){batch->loans, lender};
    batch->loans = loan;
    lender->borrowers++;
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

void step_fail(struct step *step, const struct error *error)
{
    step->failure = failure_new(error);
    error_prefix(&step->failure->error, step->name);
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
    step->work = (int64_t)size;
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

int64_t batch_add_statuses(struct batch *batch, int64_t count)
{
    if (!batch->statuses)
        batch->statuses = batch_add_scratch(batch, TYPE_I64, 0);
    int64_t offset = (int64_t)buffer_bytes(batch->statuses);
    batch->statuses->count += count * STATUS_WORDS;
    return offset;
}

struct check *batch_add_check(struct batch *batch, struct step *step, struct check check)
{
    struct check **link = &step->checks;
    while (*link)
        link = &(*link)->next;
    check.words = round_up(max_i64(check.words, 1), STATUS_WORDS);
    check.offset = batch_add_statuses(batch, check.words / STATUS_WORDS);
    check.use = step_add_use(step, batch->statuses, USE_READ, false);
    *link = ARENA_ARRAY(&batch->arena, struct check, 1);
    **link = check;
    return *link;
}

const char *batch_keep_text(struct batch *batch, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(ARENA_ARRAY(&batch->arena, char, size), text, size);
}

char *batch_add_note(struct batch *batch, size_t size)
{
    struct note *note = must(arena_alloc(&batch->arena, sizeof *note + size));
    note->next = NULL;
    *note->text = 0;
    *(batch->last_note ? &batch->last_note->next : &batch->notes) = note;
    batch->last_note = note;
    return note->text;
}

/* One pair of copies serves all the checks, since a copy to the host can stall a GPU's queue. */
static void add_status_copies(struct batch *batch)
{
    size_t size = buffer_bytes(batch->statuses);
    void *host = memset(ARENA_ARRAY(&batch->arena, char, size), 0, size);
    struct step *first = batch->steps, *last = batch->last_step;
    batch->last_step = NULL;
    struct step *clear = batch_add_copy(batch, STEP_COPY_IN, "check", batch->statuses, host, size);
    clear->next = first;
    batch->last_step = last;
    batch_add_copy(batch, STEP_FETCH, "check", batch->statuses, host, size)->prepared_by = clear;
}

void batch_seal(struct batch *batch)
{
    if (batch->statuses)
        add_status_copies(batch);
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
