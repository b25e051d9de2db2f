/* queue/marks.c: spreads failures through the steps of a batch that has run. */
#include "queue/marks.h"

/* A sync returns only the oldest, so a flood of later ones need not be kept. */
enum { MAX_UNREAD = 256 };

static void forget_reported(struct marks *marks)
{
    int kept = 0;
    for (int i = 0; i < marks->unread_count; i++)
        if (marks->unread[i]->reported)
            failure_drop(marks->unread[i]);
        else
            marks->unread[kept++] = marks->unread[i];
    marks->unread_count = kept;
}

static void forget_all(struct marks *marks)
{
    while (marks->unread_count)
        failure_drop(marks->unread[--marks->unread_count]);
    failure_drop(marks->unplaced);
    marks->unplaced = NULL;
}

/* Accepts NULL. */
static struct failure *raise_failure(struct marks *marks, struct failure *failure)
{
    if (!failure || failure->number)
        return failure;
    failure->number = ++marks->raised;
    if (marks->unread_count == MAX_UNREAD)
        forget_reported(marks);
    if (marks->unread_count < MAX_UNREAD) {
        marks->unread = grow(marks->unread, marks->unread_count, &marks->unread_capacity,
                             sizeof(struct failure *));
        marks->unread[marks->unread_count++] = failure_hold(failure);
    }
    return failure;
}

static struct failure *earlier(struct failure *a, struct failure *b)
{
    return !a || (b && b->number < a->number) ? b : a;
}

static void keep_first(struct failure **mark, struct failure *failure)
{
    if (!*mark)
        *mark = failure_hold(failure);
}

static struct failure *earliest(struct failure *const *marks, use_set uses)
{
    struct failure *mark = NULL;
    for (int i = 0; uses; i++, uses >>= 1)
        mark = uses & 1 ? earlier(mark, marks[i]) : mark;
    return mark;
}

/* The caller drops the result, which is NULL if the check has passed. */
static struct failure *judge(const struct step *fetch, const struct step *step,
                             const struct check *check)
{
    const int64_t *status =
        (const int64_t *)((char *)fetch->copy.host + check->offset + step->status_shift);
    struct error error;
    int64_t any = 0;
    if (fetch->failure)
        return failure_hold(fetch->failure);
    for (int64_t word = 0; word < check->words; word++)
        any |= status[word];
    if (!any || !check->explain(check->context, status, &error))
        return NULL;
    error_prefix(&error, check->name ? check->name : step->name);
    return failure_new(&error);
}

/* Sets the mark of each use, with the failure of its check if it has one. Lists those failures in
 * `found`, for the caller to drop, and returns how many. */
static int run_checks(struct marks *marks, const struct step *fetch, struct step *step,
                      struct failure **before, struct failure **found)
{
    int count = 0;
    for (int i = 0; i < step->use_count; i++)
        before[i] = step->uses[i].buffer->mark;
    for (const struct check *check = step->checks; check && !step->failure; check = check->next)
        if (!check->name)
            step->failure = judge(fetch, step, check);
        else if (!earliest(before, check->sources))
            before[check->use] = found[count++] = raise_failure(marks, judge(fetch, step, check));
    return count;
}

/* A step's own failure, like a check's, counts only where no earlier one explains it. */
static void spread_writes(struct marks *marks, const struct step *fetch, struct step *step)
{
    struct failure *before[MAX_USES] = {}, *after[MAX_USES], *found[MAX_USES];
    int failed = run_checks(marks, fetch, step, before, found), count = step->use_count, writes = 0;
    for (int i = 0; i < count; i++) {
        const struct use *use = &step->uses[i];
        struct failure *mark =
            earlier(use->whole ? NULL : before[i], earliest(before, use->sources));
        bool written = use->kind >= USE_WRITE;
        after[i] = written ? failure_hold(mark ? mark : raise_failure(marks, step->failure)) : NULL;
        writes += written;
    }
    /* A kernel whose outputs are all empty can still fail. */
    if (!writes)
        raise_failure(marks, step->failure);
    for (int i = 0; i < count; i++)
        if (step->uses[i].kind >= USE_WRITE) {
            failure_drop(step->uses[i].buffer->mark);
            step->uses[i].buffer->mark = after[i];
        }
    while (failed)
        failure_drop(found[--failed]);
}

static void report(struct marks *marks, struct batch *batch, struct failure *failure)
{
    if (!failure)
        return;
    failure->reported = true;
    keep_first(&batch->failure, failure);
    if (failure == marks->unplaced) {
        failure_drop(failure);
        marks->unplaced = NULL;
    }
}

void marks_spread(struct marks *marks, struct batch *batch)
{
    for (struct step *step = batch->steps; step; step = step->next) {
        struct failure *failure;
        switch (step->kind) {
        case STEP_LAUNCH:
        case STEP_COPY_IN:
            if (marks->raised || step->failure || step->checks)
                spread_writes(marks, batch->last_step, step);
            break;
        case STEP_COPY_OUT:
            failure = earlier(marks->unplaced, step->use_count ? step->uses[0].buffer->mark : NULL);
            report(marks, batch, failure ? failure : raise_failure(marks, step->failure));
            break;
        case STEP_FETCH:
            break;
        case STEP_FAIL:
            keep_first(step->use_count ? &step->uses[0].buffer->mark : &marks->unplaced,
                       raise_failure(marks, step->failure));
            break;
        case STEP_SYNC:
            forget_reported(marks);
            report(marks, batch, marks->unread_count ? marks->unread[0] : marks->unplaced);
            forget_all(marks);
            break;
        }
    }
}

void marks_destroy(struct marks *marks)
{
    forget_all(marks);
    free(marks->unread);
}
