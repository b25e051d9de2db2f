/* session/pipeline.c: a session's work on its way to the device. */
#include "session/pipeline.h"

#include <stdarg.h>

#include "ops/family.h"
#include "plan/fuse.h"

enum {
    /* Enough that a turn has many, even if each is one short launch. */
    MAX_BATCHES_OUT = 64,
    MAX_BYTES_OUT = 32 << 20,
    MAX_WINDOW_FREES = 4 * WINDOW_BOUND,
    MAX_WINDOW_PROCEDURE_BYTES = 8 << 20,
};

struct batch *pipeline_batch(struct pipeline *pipeline)
{
    if (!pipeline->open) {
        pipeline->open = batch_new();
        pipeline->open->owner = pipeline->owner;
        pipeline->open->stream = pipeline->stream;
    }
    return pipeline->open;
}

void pipeline_note(struct pipeline *pipeline, const char *format, ...)
{
    if (!pipeline->explain)
        return;
    char text[NOTE_SIZE];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    size_t size = strlen(text) + 1;
    memcpy(batch_add_note(pipeline_batch(pipeline), size), text, size);
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void explain_job(struct pipeline *pipeline, const struct job *job)
{
    const struct instruction *root = job->root;
    int outputs = root->procedure ? __builtin_popcount(root->procedure->outputs)
                                  : job->output_count + !family_of(root)->elementwise;
    if (root->failure) {
        pipeline_note(pipeline, "failure: %s", root->failure->error.message);
        return;
    }
    pipeline_note(pipeline, "launch: %s over %s %s: %d operation%s, %d load%s, %d output%s",
                  root->name, type_info[root->view.type].name,
                  view_shape_text(instruction_space(root)).text, job->instruction_count,
                  plural(job->instruction_count), job->load_count, plural(job->load_count), outputs,
                  plural(outputs));
    if (job->stored_temporaries)
        pipeline_note(pipeline, "stored temporary: %d of that launch's outputs",
                      job->stored_temporaries);
}

static void pass_on_frees(struct pipeline *pipeline, int count)
{
    struct window *window = &pipeline->window;
    struct batch *batch = pipeline_batch(pipeline);
    int frees = window_frees_within(window, count);
    for (int i = 0; i < frees; i++)
        batch_free_buffer(batch, window->frees[i].buffer);
    window_remove(window, count);
    if (!window->count)
        pipeline->uploaded = 0;
}

static void plan_afresh(struct pipeline *pipeline, int count, struct batch *batch)
{
    struct lowering lowering = {batch, pipeline->gpu_shape, pipeline->explain, pipeline->device};
    pipeline->counters.plans++;
    for (struct job *job = fuse(&pipeline->window, count, pipeline->fused, &pipeline->jobs); job;
         job = job->next) {
        if (pipeline->explain)
            explain_job(pipeline, job);
        batch->counters.stored_temporaries += (uint64_t)job->stored_temporaries;
        family_of(job->root)->lower(job, &lowering);
    }
    arena_reset(&pipeline->jobs);
}

/* False if no plan is kept for such a window. */
static bool replay(struct pipeline *pipeline, int count, const struct key *key)
{
    bool repeats = false;
    const struct plan *plan = plan_cache_find(pipeline->plans, &repeats);
    if (repeats) {
        struct batch *steps = batch_new();
        plan_afresh(pipeline, count, steps);
        plan = plan_cache_keep(pipeline->plans, steps);
    }
    if (!plan || !plan_fits(plan, key))
        return false;
    pipeline->counters.plan_hits += !repeats;
    plan_replay(plan, key, pipeline_batch(pipeline));
    return true;
}

static void plan(struct pipeline *pipeline, int count, const char *reason)
{
    struct key *key = plan_cache_key(pipeline->plans);
    uint64_t setting =
        (uintptr_t)pipeline->device << 2 | pipeline->fused << 1 | pipeline->gpu_shape;
    if (count) {
        pipeline_note(pipeline, "cut: %d operation%s, ended by %s", count, plural(count), reason);
        /* Explanations come from planning. */
        if (!key_begin(key, &pipeline->window, count, setting) || pipeline->explain ||
            !replay(pipeline, count, key))
            plan_afresh(pipeline, count, pipeline_batch(pipeline));
        key_end(key);
    }
    pass_on_frees(pipeline, count);
}

struct batch *pipeline_cut(struct pipeline *pipeline, const char *reason)
{
    plan(pipeline, pipeline->window.count, reason);
    return pipeline->open;
}

void pipeline_make_room(struct pipeline *pipeline)
{
    const struct window *window = &pipeline->window;
    if (window->count < WINDOW_BOUND && window->free_count < MAX_WINDOW_FREES &&
        window->procedure_bytes < MAX_WINDOW_PROCEDURE_BYTES)
        return;
    plan(pipeline, window->count < WINDOW_BOUND ? window->count : window_choose_cut(window),
         "the size bound");
    pipeline_submit(pipeline);
}

void pipeline_submit(struct pipeline *pipeline)
{
    struct batch *batch = pipeline->open;
    if (!batch)
        return;
    pipeline->open = NULL;
    batch->cancels = pipeline->cancels;
    batch_seal(batch);
    pipeline->batches_out++;
    pipeline->bytes_out += batch->arena.size;
    pipeline->counters.stored_temporaries += batch->counters.stored_temporaries;
    batch->counters = pipeline->counters;
    queue_submit(pipeline->queue, batch);
}

void pipeline_recycle(struct pipeline *pipeline, struct batch *batch)
{
    pipeline->batches_out--;
    pipeline->bytes_out -= batch->arena.size;
    batch_free(batch);
}

bool pipeline_is_full(const struct pipeline *pipeline)
{
    return pipeline->batches_out >= MAX_BATCHES_OUT || pipeline->bytes_out >= MAX_BYTES_OUT;
}

void pipeline_fail(struct pipeline *pipeline, struct buffer *buffer, struct failure *failure,
                   bool creates)
{
    if (!buffer) {
        struct batch *batch = pipeline_cut(pipeline, "a failure");
        batch_add_step(batch, STEP_FAIL, "", 0)->failure = failure_hold(failure);
        pipeline_submit(pipeline);
        return;
    }
    struct instruction *instruction = window_add(&pipeline->window);
    instruction->family = FAMILY_FAIL;
    instruction->creates = creates;
    instruction->target = buffer;
    instruction->failure = failure_hold(failure);
    instruction->view =
        (struct view){.type = buffer->type, .rank = 1, .axes = {{buffer->count, 1}}};
}

void pipeline_cancel(struct pipeline *pipeline)
{
    stream_cancel(pipeline->queue, pipeline->stream, pipeline->cancels + 1);
    pipeline_cut(pipeline, "a cancel");
    pipeline_submit(pipeline);
    pipeline->cancels++;
}

void pipeline_end(struct pipeline *pipeline)
{
    stream_abandon(pipeline->stream);
    pass_on_frees(pipeline, pipeline->window.count);
    pipeline->open->is_last = true;
    pipeline_submit(pipeline);
    window_destroy(&pipeline->window);
    arena_free(&pipeline->jobs);
}
