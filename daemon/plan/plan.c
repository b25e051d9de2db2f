/* plan/plan.c: the steps for one window, kept to serve every window with the same key. */
#include "plan/plan.h"

struct plan plan_keep(struct batch *steps, const struct key *key)
{
    struct plan plan = {steps, key->base_count,
                        ARENA_ARRAY(&steps->arena, struct planned_base, key->base_count)};
    for (int i = 0; i < key->base_count; i++)
        plan.bases[i] = (struct planned_base){key->bases[i].origin};
    int count = key->base_count;
    for (struct freed *scratch = steps->freed; scratch; scratch = scratch->next)
        scratch->buffer->number = ++count;
    for (struct step *step = steps->steps; step; step = step->next)
        for (struct use *use = step->uses; use < step->uses + step->use_count; use++) {
            use->number = use->buffer->number;
            use->buffer = NULL;
            /* What is carried over lies around the view, so it does not move with it. */
            if (use->kind == USE_RENEW)
                plan.bases[use->number - 1].anchored = true;
        }
    return plan;
}

bool plan_fits(const struct plan *plan, const struct key *key)
{
    for (int i = 0; i < plan->base_count; i++)
        if (plan->bases[i].anchored && plan->bases[i].origin != key->bases[i].origin)
            return false;
    return true;
}

/* What stands for one of the plan's buffers this time. */
struct stand_in {
    struct buffer *buffer;
    int64_t shift; /* in bytes */
};

static struct stand_in *find_stand_ins(const struct plan *plan, const struct key *key,
                                       struct batch *batch)
{
    int count = plan->base_count;
    for (const struct freed *scratch = plan->steps->freed; scratch; scratch = scratch->next)
        count++;
    struct stand_in *list = must(calloc((size_t)count + 1, sizeof *list));
    for (int i = 0; i < plan->base_count; i++) {
        const struct base *base = &key->bases[i];
        list[i + 1] = (struct stand_in){base->buffer, (base->origin - plan->bases[i].origin) *
                                                          type_info[base->buffer->type].size};
    }
    for (const struct freed *scratch = plan->steps->freed; scratch; scratch = scratch->next) {
        const struct buffer *old = scratch->buffer;
        struct stand_in *new = &list[old->number];
        if (old == plan->steps->statuses) {
            new->shift = batch_add_statuses(batch, old->count / STATUS_WORDS);
            new->buffer = batch->statuses;
        } else {
            *new = (struct stand_in){batch_add_scratch(batch, old->type, old->count)};
        }
    }
    return list;
}

static void fill_table(struct step *step, const struct stand_in *stand_ins, const struct key *key,
                       struct arena *arena)
{
    struct launch *launch = &step->launch;
    size_t words = launch->raw ? (size_t)launch->raw->count * RAW_WORDS
                               : (size_t)launch->record_count * (size_t)launch->record_words;
    launch->table =
        memcpy(ARENA_ARRAY(arena, uint64_t, words), launch->table, words * sizeof *launch->table);
    for (const struct patch *patch = launch->patches; patch < launch->patches + launch->patch_count;
         patch++)
        launch->table[patch->word] += (uint64_t)stand_ins[step->uses[patch->use].number].shift;
    for (const struct scalar_word *scalar = launch->scalars;
         scalar < launch->scalars + launch->scalar_count; scalar++)
        launch->table[scalar->word] = key->scalars[scalar->number - 1][scalar->part];
}

void plan_replay(const struct plan *plan, const struct key *key, struct batch *batch)
{
    struct stand_in *stand_ins = find_stand_ins(plan, key, batch);
    batch_borrow(batch, plan->steps);
    batch->counters.stored_temporaries += plan->steps->counters.stored_temporaries;
    for (struct step *old = plan->steps->steps; old; old = old->next) {
        struct step *step = batch_add_step(batch, old->kind, old->name, old->use_count);
        old->replayed = step;
        step->prepared_by = old->prepared_by ? old->prepared_by->replayed : NULL;
        step->work = old->work;
        step->launch = old->launch;
        step->checks = old->checks;
        for (; step->use_count < old->use_count; step->use_count++) {
            struct use *use = &step->uses[step->use_count];
            *use = old->uses[step->use_count];
            use->buffer = must(stand_ins[use->number].buffer);
            use->buffer->queued = true;
        }
        if (step->checks)
            step->status_shift = stand_ins[plan->steps->statuses->number].shift;
        fill_table(step, stand_ins, key, &batch->arena);
    }
    free(stand_ins);
}

void plan_destroy(struct plan *plan)
{
    for (struct freed *scratch = plan->steps->freed; scratch; scratch = scratch->next)
        free(scratch->buffer);
    batch_free(plan->steps);
}
