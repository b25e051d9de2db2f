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

/* A step's own failure counts only where no earlier one explains it. */
static struct failure *mark_after(struct marks *marks, const struct step *step,
                                  const struct use *write)
{
    struct failure *mark = write->whole ? NULL : write->buffer->mark;
    for (int i = 0; i < step->use_count; i++)
        if (write->sources & use_bit(i))
            mark = earlier(mark, step->uses[i].buffer->mark);
    return mark ? mark : raise_failure(marks, step->failure);
}

static void spread_writes(struct marks *marks, const struct step *step)
{
    struct failure *after[MAX_USES];
    int count = step->use_count, writes = 0;
    for (int i = 0; i < count; i++) {
        bool written = step->uses[i].kind >= USE_WRITE;
        after[i] = written ? failure_hold(mark_after(marks, step, &step->uses[i])) : NULL;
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
}

static void check(const struct step *fetch, struct step *step)
{
    const int64_t *status = (const int64_t *)((char *)fetch->copy.host + step->check.offset);
    struct error error;
    if (fetch->failure) {
        step->failure = failure_hold(fetch->failure);
    } else if (*status && step->check.explain(step->check.context, status, &error)) {
        step_fail(step, &error);
    }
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
            if (step->check.explain && !step->failure)
                check(batch->last_step, step);
            if (marks->raised || step->failure)
                spread_writes(marks, step);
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
