/* plan/fuse.c: turns a window of instructions into jobs.
 *
 * The window is walked backwards, so each instruction is met after all that read its result. It is
 * then dropped (nothing reads it), inlined (each load of it becomes its expression) or stored: by a
 * later job that can take another output, or else by a job of its own. */
#include "plan/fuse.h"

#include "ops/family.h"
#include "plan/draft.h"
#include "plan/rebase.h"
#include "plan/tracking.h"
#include "proto/overlap.h"
#include "proto/util.h"

enum {
    MAX_INLINED_COPIES = 32,
    /* Costs are for one element, in additions. */
    LOAD_COST = 2,
    MAX_COST = 1 << 20,
    /* Repeated work that beats a trip through memory. Within a job, repeated loads hit the cache.
     */
    RECOMPUTE_IN_ONE_JOB = 24,
    RECOMPUTE_ACROSS_JOBS = 6,
    /* A broadcast value is small and cheap to store, but that takes a launch. */
    RECOMPUTE_BROADCAST = 8,
};

struct planner {
    struct arena *arena;
    struct tracker tracker;
    struct job *jobs;
    struct path paths[MAX_INLINED_COPIES][MAX_OPERANDS];
};

static void survey_procedure(struct planner *planner, const struct procedure *procedure)
{
    for (int i = 0; i < procedure->count; i++) {
        struct buffer *buffer = procedure->operands[i].buffer;
        struct tracking *tracking = buffer ? tracking_of(&planner->tracker, buffer) : NULL;
        if (tracking && procedure_writes(procedure, i))
            tracking->cost = 0;
    }
}

/* Estimates what each instruction costs with all the temporaries behind it inlined. */
static int *survey(struct planner *planner, const struct window *window, int count)
{
    int frees = window_frees_within(window, count);
    for (int i = 0; i < frees; i++) {
        struct tracking *tracking = tracking_of(&planner->tracker, window->frees[i].buffer);
        tracking->freed = true;
        tracking->needed = false;
    }

    int *costs = ARENA_ARRAY(planner->arena, int, count);
    for (int i = 0; i < count; i++) {
        const struct instruction *instruction = &window->instructions[i];
        if (instruction->procedure) {
            survey_procedure(planner, instruction->procedure);
            continue;
        }
        int64_t cost = instruction->source_count ? 1 + op_find(instruction->code)->cost : 0;
        for (int s = 0; s < instruction->source_count; s++) {
            const struct source *source = &instruction->sources[s];
            if (!source->buffer)
                continue;
            int behind = tracking_of(&planner->tracker, source->buffer)->cost;
            cost += behind && source->kind == SOURCE_ARRAY ? behind : LOAD_COST;
        }
        costs[i] = (int)min_i64(cost, MAX_COST);

        struct tracking *target = tracking_of(&planner->tracker, instruction->target);
        target->created |= instruction->creates;
        target->cost = target->freed && family_of(instruction)->inlines ? costs[i] : 0;
    }
    return costs;
}

static bool is_worth_inlining(const struct instruction *instruction, int cost,
                              const struct term *loads)
{
    double evaluations = 0, elements = (double)view_count(&instruction->view);
    int copies = 0;
    bool one_job = true;
    for (const struct term *load = loads; load; load = load->next_load) {
        evaluations += (double)view_count(instruction_space(load->job->root));
        one_job &= load->job == loads->job;
        copies++;
    }
    double repeats = evaluations / elements - 1;
    if (copies > MAX_INLINED_COPIES)
        return false;
    if (cost <= 1 || repeats * cost <= (one_job ? RECOMPUTE_IN_ONE_JOB : RECOMPUTE_ACROSS_JOBS))
        return true;
    return repeats >= copies && cost <= RECOMPUTE_BROADCAST;
}

/* Whether the job can compute the instruction's elements on the given path. Fills paths. */
static bool can_compute(const struct job *job, const struct instruction *instruction,
                        const struct path *wanted, struct path paths[MAX_OPERANDS])
{
    if (!rebase(wanted, instruction, paths))
        return false;
    for (int i = 0; i < instruction->source_count; i++) {
        const struct source *source = &instruction->sources[i];
        if (source->buffer && !tracking_can_load(job, source->buffer,
                                                 source->kind == SOURCE_ARRAY ? &paths[i] : NULL))
            return false;
    }
    return true;
}

static void load_path(const struct term *load, struct path *out)
{
    access_hull(&load->access, &out->hull);
    out->wrapped = load->access.walk->path.wrapped;
    if (out->wrapped)
        memcpy(out->shift, load->access.walk->path.shift, sizeof out->shift);
}

/* Orders the loads so that each job's are together, with the earliest job first. */
static struct term *sort_by_job(struct term *loads)
{
    struct term *sorted = NULL;
    while (loads) {
        struct term *load = loads, **link = &sorted;
        loads = load->next_load;
        while (*link && (*link)->job->position < load->job->position)
            link = &(*link)->next_load;
        load->next_load = *link;
        *link = load;
    }
    return sorted;
}

/* Replaces every load or none: if one must read memory, the others may as well. */
static bool try_inline(struct planner *planner, const struct instruction *instruction,
                       struct term *loads)
{
    int copy = 0, first_of_job = 0;
    for (struct term *load = loads; load; load = load->next_load) {
        struct path wanted;
        load_path(load, &wanted);
        if (!can_compute(load->job, instruction, &wanted, planner->paths[copy++]))
            return false;
        if (load->next_load && load->next_load->job == load->job)
            continue;
        if (!draft_has_room(load->job, instruction, planner->paths[first_of_job],
                            copy - first_of_job))
            return false;
        first_of_job = copy;
    }

    copy = 0;
    for (struct term *load = loads; load; load = load->next_load)
        draft_replace(load,
                      draft_value(planner->arena, load->job, instruction, planner->paths[copy++]),
                      instruction);
    return true;
}

/* Makes the job store the instruction's result too, along a path that covers it exactly once. */
static struct output *try_join(struct planner *planner, struct job *job,
                               const struct instruction *instruction, const struct path *path)
{
    struct path *paths = planner->paths[0];
    if (!family_of(job->root)->takes_outputs || job->output_count == MAX_OUTPUTS ||
        !tracking_can_delay(job, instruction->target) ||
        !can_compute(job, instruction, path, paths) || !draft_has_room(job, instruction, paths, 1))
        return NULL;
    struct term *value = draft_value(planner->arena, job, instruction, paths);
    return draft_output(planner->arena, job, instruction, &path->hull, value);
}

/* Whether the path takes each element of the result: once, or with `repeats` also more often. */
static bool takes_all(const struct path *path, const struct instruction *instruction, bool repeats)
{
    struct view simple, *list = &simple;
    view_copy(&simple, &path->hull);
    if (repeats)
        view_drop_repeats(&simple);
    view_simplify(&list, 1);
    return !path->wrapped && view_count(&simple) == view_count(&instruction->view) &&
           overlap_nested(&simple);
}

/* Whether the job of the only load would meet every element, and so any that fails. */
static bool would_check(const struct instruction *instruction, const struct term *loads)
{
    struct path path;
    if (!loads || loads->next_load || !family_of(loads->job->root)->takes_outputs)
        return false;
    load_path(loads, &path);
    return takes_all(&path, instruction, true);
}

/* Joins the first job that reads the result, if that reads each element once. */
static struct output *join_reader(struct planner *planner, const struct instruction *instruction,
                                  struct term *load)
{
    struct path path;
    load_path(load, &path);
    if ((load->next_load && load->next_load->job == load->job) ||
        !takes_all(&path, instruction, false))
        return NULL;
    struct output *output = try_join(planner, load->job, instruction, &path);
    if (output)
        draft_replace(load, output->value, instruction);
    return output;
}

/* Joins the next job if it runs over the same shape in the same order: they may share inputs, and
 * at worst a launch is saved. */
static struct output *join_neighbour(struct planner *planner, const struct instruction *instruction)
{
    struct job *job = planner->jobs;
    if (!family_of(job->root)->inlines || !draft_is_light(job) ||
        !view_same_shape(&job->root->view, &instruction->view))
        return NULL;
    int theirs[MAX_RANK], ours[MAX_RANK];
    view_order(&job->root->view, theirs);
    view_order(&instruction->view, ours);
    if (memcmp(theirs, ours, (size_t)instruction->view.rank * sizeof ours[0]) != 0)
        return NULL;
    struct path path;
    rebase_plain(&path, &instruction->view);
    return try_join(planner, job, instruction, &path);
}

static struct job *add_job(struct planner *planner, const struct instruction *root, int position)
{
    struct job *job = draft_job(planner->arena, root, position);
    job->next = planner->jobs;
    planner->jobs = job;
    return job;
}

static void store(struct planner *planner, const struct instruction *instruction, int position,
                  struct term *loads, bool may_join)
{
    struct job *job = NULL;
    struct output *output = may_join && loads ? join_reader(planner, instruction, loads) : NULL;
    if (output) {
        job = loads->job;
        loads = loads->next_load;
    } else if (may_join && planner->jobs && (!loads || loads->job != planner->jobs)) {
        output = join_neighbour(planner, instruction);
        job = planner->jobs;
    }
    if (!output) {
        job = add_job(planner, instruction, position);
        if (family_of(instruction)->elementwise)
            output = draft_output(planner->arena, job, instruction, &instruction->view,
                                  draft_root_value(planner->arena, job));
    }

    struct tracking *target = instruction->target->tracking;
    for (struct term *load = loads; load; load = load->next_load)
        tracking_close_load(load, &instruction->view);
    /* A failure replaces neither elements nor an earlier mark. */
    tracking_add_write(&planner->tracker, target, instruction->failure ? NULL : &instruction->view,
                       job, output);
    job->stored_temporaries += target->created && target->freed && !instruction->failure;
}

/* Closes the loads of what a procedure writes. Returns the outputs that nothing needs. */
static uint32_t close_outputs(const struct procedure *procedure)
{
    uint32_t unneeded = 0;
    for (int i = 0; i < procedure->count; i++) {
        const struct source *output = &procedure->operands[i];
        if (!procedure_writes(procedure, i) || !output->buffer)
            continue;
        struct term *loads = tracking_take_loads(output->buffer->tracking, &output->view);
        if (!loads && !tracking_needs(output->buffer->tracking, &output->view, false))
            unneeded |= 1U << i;
        for (struct term *load = loads; load; load = load->next_load)
            tracking_close_load(load, &output->view);
    }
    return unneeded;
}

/* A procedure is a job of its own, which nothing else joins. */
static void plan_procedure(struct planner *planner, const struct instruction *instruction,
                           int position, bool fused)
{
    const struct procedure *procedure = instruction->procedure;
    const struct family *family = family_of(instruction);
    uint32_t unneeded = close_outputs(procedure),
             dropped = fused && !family->can_fail ? unneeded : 0;
    if (dropped == procedure->outputs)
        return;
    struct job *job = add_job(planner, instruction, position);
    for (int i = 0; i < procedure->count; i++) {
        const struct source *output = &procedure->operands[i];
        if (!procedure_writes(procedure, i) || dropped >> i & 1 || !output->buffer)
            continue;
        struct tracking *target = output->buffer->tracking;
        tracking_add_write(&planner->tracker, target,
                           procedure->keeps_elements ? NULL : &output->view, job, NULL);
        job->stored_temporaries += target->created && target->freed;
    }
    if (family->fuses_inputs) {
        draft_operands(planner->arena, job, dropped);
        return;
    }
    for (int i = 0; i < procedure->count; i++)
        if (!procedure_writes(procedure, i) && procedure->operands[i].buffer) {
            tracking_add_read(procedure->operands[i].buffer->tracking, position);
            job->load_count++;
        }
}

struct job *fuse(const struct window *window, int count, bool fused, struct arena *arena)
{
    struct planner *planner = ARENA_ARRAY(arena, struct planner, 1);
    planner->arena = arena;
    planner->tracker = (struct tracker){.arena = arena};
    planner->jobs = NULL;
    const int *costs = survey(planner, window, count);

    for (int position = count - 1; position >= 0; position--) {
        const struct instruction *instruction = &window->instructions[position];
        if (instruction->procedure) {
            plan_procedure(planner, instruction, position, fused);
            continue;
        }
        const struct family *family = family_of(instruction);
        struct tracking *target = instruction->target->tracking;
        struct term *loads = sort_by_job(tracking_take_loads(target, &instruction->view));
        bool inlines = fused && family->inlines;
        if (fused && (!family->can_fail || (inlines && would_check(instruction, loads))) &&
            !tracking_needs(target, &instruction->view, instruction->creates) &&
            (!loads || (inlines && is_worth_inlining(instruction, costs[position], loads) &&
                        try_inline(planner, instruction, loads))))
            continue;
        store(planner, instruction, position, loads, inlines);
    }
    tracking_end(&planner->tracker);
    return planner->jobs;
}
