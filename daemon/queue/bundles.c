/* queue/bundles.c: steps that have their memory, and wait to go to the device together. */
#include "queue/bundles.h"

#include "queue/programs.h"

/* Each group walks the table to find its job. */
enum { MAX_RECORDS = 128 };

struct member {
    struct member *next;
    struct step *step;
    int count;
    const struct memory *memories[];
};

struct bundle {
    const struct program *program; /* that others may join it with, or NULL */
    struct member *first, *last;
    int records, memories;
};

/* Kernels write their scratch and their status through uses that only read, as far as marks go.
 * Scratch belongs to steps that also write one output, so only fetching a status needs care. */
static bool writes(const struct step *step, int use)
{
    return step->uses[use].kind >= USE_WRITE || step->kind == STEP_FETCH;
}

/* The number of the last bundle that the step must follow. */
static uint64_t find_need(const struct bundles *bundles, const struct step *step,
                          struct block *const *blocks)
{
    uint64_t need = bundles->sent;
    for (int i = 0; i < step->use_count; i++) {
        uint64_t last = !blocks[i]        ? 0
                        : writes(step, i) ? blocks[i]->last_use
                                          : blocks[i]->last_write;
        need = last > need ? last : need;
    }
    return need;
}

void bundles_add(struct bundles *bundles, struct step *step, struct block *const *blocks,
                 bool alone)
{
    const struct launch *launch = &step->launch;
    const struct program *program = alone || launch->raw ? NULL : launch->program;
    int at = program ? (int)(find_need(bundles, step, blocks) - bundles->sent) : bundles->count;
    while (at < bundles->count && (bundles->list[at].program != program ||
                                   bundles->list[at].records + launch->record_count > MAX_RECORDS))
        at++;
    if (at == bundles->count) {
        bundles->list =
            grow(bundles->list, bundles->count, &bundles->capacity, sizeof *bundles->list);
        bundles->list[bundles->count++] = (struct bundle){program};
    }

    struct bundle *bundle = &bundles->list[at];
    struct member *member = must(arena_alloc(
        &bundles->arena, sizeof *member + (size_t)step->use_count * sizeof(struct memory *)));
    uint64_t number = bundles->sent + (uint64_t)at + 1;
    *member = (struct member){.step = step};
    for (int i = 0; i < step->use_count; i++) {
        if (!blocks[i])
            continue;
        member->memories[member->count++] = &blocks[i]->memory;
        if (blocks[i]->last_use < number)
            blocks[i]->last_use = number;
        if (writes(step, i))
            blocks[i]->last_write = number;
    }
    *(bundle->last ? &bundle->last->next : &bundle->first) = member;
    bundle->last = member;
    bundle->records += launch->record_count;
    bundle->memories += member->count;
}

void bundles_release(struct bundles *bundles, struct block *block)
{
    if (!block || block->last_use <= bundles->sent) {
        pool_release(bundles->pool, block);
        return;
    }
    block->next = bundles->released;
    bundles->released = block;
}

static int send_copy(struct bundles *bundles, const struct member *member, struct error *err)
{
    const struct pool *pool = bundles->pool;
    const struct copy *copy = &member->step->copy;
    bool to_device = member->step->kind == STEP_COPY_IN;
    size_t plane_size = copy->rows * copy->width;
    char *host = copy->pinned ? copy->host
                              : staging_take(&bundles->staging, pool->device->backend, pool->driver,
                                             copy->host, copy->planes * plane_size, to_device);
    int rc = 0;
    for (size_t plane = 0; !rc && plane < copy->planes; plane++) {
        struct rows rows = {host + plane * plane_size,
                            copy->offset + plane * copy->plane_pitch,
                            copy->width,
                            copy->rows,
                            copy->row_pitch,
                            to_device};
        rc = pool->device->backend->copy(pool->driver, member->memories[0], &rows, err);
    }
    return rc;
}

/* Appends a launch's records, whose groups then count on from the table's. */
static void append_records(struct launch *table, const struct launch *launch)
{
    uint64_t before = (uint64_t)launch_groups(table, table->record_count);
    uint64_t *words = table->table + (ptrdiff_t)table->record_count * table->record_words;
    memcpy(words, launch->table,
           (size_t)launch->record_count * (size_t)launch->record_words * sizeof *words);
    for (int i = 0; i < launch->record_count; i++)
        words[(ptrdiff_t)i * launch->record_words] += before;
    table->record_count += launch->record_count;
}

static int send_launch(struct bundles *bundles, const struct bundle *bundle, struct error *err)
{
    const struct pool *pool = bundles->pool;
    const struct member *first = bundle->first;
    struct launch table = first->step->launch;
    struct kernel *kernel;
    if (program_kernel(table.program, &kernel, err))
        return err->status;
    first->step->launch.leads++;
    if (!first->next)
        return pool->device->backend->launch(pool->driver, kernel, &table, first->memories,
                                             first->count, err);

    const struct memory **memories =
        ARENA_ARRAY(&bundles->arena, const struct memory *, bundle->memories);
    int count = 0;
    table.table = ARENA_ARRAY(&bundles->arena, uint64_t, bundle->records *table.record_words);
    table.record_count = 0;
    for (const struct member *member = first; member; member = member->next) {
        append_records(&table, &member->step->launch);
        for (int i = 0; i < member->count; i++)
            memories[count++] = member->memories[i];
    }
    table.end_group = launch_groups(&table, table.record_count);
    return pool->device->backend->launch(pool->driver, kernel, &table, memories, count, err);
}

struct lease {
    struct workspace workspace;
    struct pool *pool;
    struct block *block;
};

static int take_workspace(struct workspace *workspace, uint64_t size, uint64_t *address,
                          struct error *err)
{
    struct lease *lease = (struct lease *)workspace;
    if (pool_acquire(lease->pool, size + !size, &lease->block, err))
        return err->status;
    *address = lease->block->memory.address;
    return 0;
}

static int send_call(struct bundles *bundles, const struct member *member, struct error *err)
{
    struct pool *pool = bundles->pool;
    struct lease lease = {{take_workspace}, pool};
    member->step->launch.leads++;
    int rc = pool->device->backend->call(pool->driver, &member->step->launch, member->memories,
                                         &lease.workspace, err);
    pool_release(pool, lease.block);
    return rc;
}

static int send_bundle(struct bundles *bundles, const struct bundle *bundle, struct error *err)
{
    const struct step *step = bundle->first->step;
    return step->kind != STEP_LAUNCH ? send_copy(bundles, bundle->first, err)
           : step->launch.routine    ? send_call(bundles, bundle->first, err)
                                     : send_launch(bundles, bundle, err);
}

/* A step that prepares another comes in an earlier bundle, so its fate is known. */
static void drop_unprepared(struct bundle *bundle)
{
    for (struct member **link = &bundle->first; *link;) {
        struct step *step = (*link)->step;
        if (step->prepared_by && step->prepared_by->failure) {
            step->failure = failure_hold(step->prepared_by->failure);
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
}

void bundles_send(struct bundles *bundles)
{
    for (struct bundle *bundle = bundles->list; bundle < bundles->list + bundles->count; bundle++) {
        struct error err;
        drop_unprepared(bundle);
        if (!bundle->first || !send_bundle(bundles, bundle, &err))
            continue;
        for (const struct member *member = bundle->first; member; member = member->next)
            step_fail(member->step, &err);
    }
    bundles->sent += (uint64_t)bundles->count;
    bundles->count = 0;
    arena_reset(&bundles->arena);
    while (bundles->released) {
        struct block *block = bundles->released;
        bundles->released = block->next;
        pool_release(bundles->pool, block);
    }
}

void bundles_destroy(struct bundles *bundles)
{
    arena_free(&bundles->arena);
    free(bundles->list);
}
