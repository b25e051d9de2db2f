/* queue/turns.c: chooses whose steps go to the device next. */
#include "queue/turns.h"

#include "proto/util.h"
#include "queue/programs.h"

enum {
    /* In a step's measure of work, for each of the device's units: about 0.3 ms, and 10 us. */
    TURN_WORK = 1 << 21,
    SMALL_WORK = 1 << 16,
    /* Turns' worth of work in a heavy one that keeps no small jobs waiting. On a CPU, the threads
     * that a fence wakes take the cores from the kernels. */
    LONG_TURN = 8,
    /* A launch of its own costs about as much as this share of a turn. */
    TURN_LAUNCHES = 64,
    TURN_STEPS = 1024,
    LEAST_SHARE = 8,
    COURTEOUS_TURNS = 256,
    /* Turns' worth of work in a slice: beside another session's small jobs, and otherwise. */
    SHORT_SLICE = 4,
    LONG_SLICE = 64,
    /* Groups for each unit in a slice, so that its last ones leave little idle. */
    CPU_LEAST_SLICE = 4,
    GPU_LEAST_SLICE = 64,
};

struct turn {
    enum weight weight;
    int64_t work; /* that is left */
    int steps;    /* that are left */
    uint64_t first_bundle;
    struct batches *issued;
};

void turns_init(struct turns *turns, struct pool *pool)
{
    *turns = (struct turns){.bundles.pool = pool};
    TAILQ_INIT(&turns->busy);
}

/* The client knows of this failure, so no sync reports it. */
static void drop_launches(struct step *step)
{
    static const struct error error = {ERR(CANCELLED),
                                       "an operation that would have written this was cancelled"};
    struct failure *failure = NULL;
    for (; step; step = step->next)
        if (step->kind == STEP_LAUNCH && !step->failure) {
            step->failure = failure = failure ? failure_hold(failure) : failure_new(&error);
            failure->reported = true;
            step->work = 0;
        }
}

static void catch_up_with_cancels(struct stream *stream)
{
    unsigned cancels = stream->cancels;
    const struct batch *first = STAILQ_FIRST(&stream->batches);
    if (cancels == stream->cancels_done)
        return;
    stream->cancels_done = cancels;
    for (const struct batch *batch = first; batch && batch->cancels < cancels;
         batch = STAILQ_NEXT(batch, link))
        drop_launches(batch == first && stream->begun ? stream->step : batch->steps);
}

void turns_add(struct turns *turns, struct batch *batch)
{
    struct stream *stream = batch->stream;
    catch_up_with_cancels(stream);
    if (batch->cancels < stream->cancels_done)
        drop_launches(batch->steps);
    if (STAILQ_EMPTY(&stream->batches)) {
        TAILQ_INSERT_TAIL(&turns->busy, stream, link);
        turns->busy_count++;
    }
    STAILQ_INSERT_TAIL(&stream->batches, batch, link);
}

static int64_t units(const struct turns *turns)
{
    return turns->bundles.pool->device->info.units;
}

/* NULL if the first batch has no more to run. */
static struct step *next_step(const struct turns *turns, const struct stream *stream)
{
    if (stream->abandoned || turns->device_lost)
        return NULL;
    return stream->begun ? stream->step : STAILQ_FIRST(&stream->batches)->steps;
}

static bool is_large(const struct turns *turns, const struct step *step)
{
    return step && step->work > SMALL_WORK * units(turns);
}

static bool awaits_compile(const struct step *step)
{
    return step && step->launch.program && !step->failure && !program_is_done(step->launch.program);
}

static uint64_t bundles_made(const struct turns *turns)
{
    return turns->bundles.sent + (uint64_t)turns->bundles.count;
}

static bool has_room(const struct turns *turns, const struct turn *turn)
{
    return turn->work > 0 && turn->steps > 0 &&
           bundles_made(turns) - turn->first_bundle < TURN_LAUNCHES;
}

static int64_t slice_groups(const struct turns *turns, const struct step *step)
{
    int64_t groups = launch_groups(&step->launch, step->launch.record_count);
    int64_t slices = step->work / ((turns->courtesy ? SHORT_SLICE : LONG_SLICE) *
                                   (int64_t)TURN_WORK * units(turns));
    int64_t least = turns->bundles.pool->device->info.gpu ? GPU_LEAST_SLICE : CPU_LEAST_SLICE;
    return slices < 2 ? INT64_MAX
                      : max_i64(ceil_div(groups, slices * units(turns)), least) * units(turns);
}

/* A large step neither waits nor holds memory back, so a chain of them needs no more than it must.
 */
static bool issue(struct turns *turns, struct stream *stream, struct step *step)
{
    bool large = is_large(turns, step);
    if (large)
        bundles_send(&turns->bundles);
    bool worked = issue_step(&turns->bundles, &stream->issuing, step,
                             large || stream->unbatched ? slice_groups(turns, step) : 0);
    if (large)
        bundles_send(&turns->bundles);
    return worked;
}

/* Issues up to `share` of the stream's steps, and stops after an answer, which a later step would
 * hold up. Returns whether the device was given work. */
static bool serve(struct turns *turns, struct stream *stream, struct turn *turn, int share)
{
    bool worked = false;
    for (; share && has_room(turns, turn) && !STAILQ_EMPTY(&stream->batches);
         share--, turn->steps--) {
        struct batch *batch = STAILQ_FIRST(&stream->batches);
        struct step *step = next_step(turns, stream);
        if (awaits_compile(step) || (turn->weight == LIGHT && is_large(turns, step)))
            break;
        if (!stream->begun)
            issue_begin(&turns->bundles, batch);
        if (step) {
            worked |= issue(turns, stream, step);
            turn->work -= step->work;
        }
        if (!step)
            issue_finish(&turns->bundles, &stream->issuing);
        stream->step = step && !stream->issuing.step ? step->next : step;
        stream->begun = stream->step;
        if (stream->begun)
            continue;
        STAILQ_REMOVE_HEAD(&stream->batches, link);
        STAILQ_INSERT_TAIL(turn->issued, batch, link);
        if (batch->answer) {
            turn->steps--;
            break;
        }
    }
    return worked;
}

static void note_company(struct turns *turns, const struct stream *stream, enum weight weight)
{
    if (weight == HEAVY) {
        turns->last_heavy = (uintptr_t)stream;
        turns->courtesy =
            turns->last_heavy == turns->last_light ? 0 : turns->courtesy - !!turns->courtesy;
    } else if ((uintptr_t)stream != turns->last_heavy) {
        turns->last_light = (uintptr_t)stream;
        turns->courtesy = COURTEOUS_TURNS;
    }
}

bool turns_take(struct turns *turns, enum weight weight, uint64_t fence, struct batches *issued,
                bool *worked)
{
    int64_t work = TURN_WORK * units(turns) * (weight == HEAVY && !turns->courtesy ? LONG_TURN : 1);
    struct turn turn = {weight, work, TURN_STEPS, bundles_made(turns), issued};
    int waiting = turns->busy_count;
    int share =
        weight == HEAVY ? TURN_STEPS : (int)max_i64(TURN_STEPS / max_i64(waiting, 1), LEAST_SHARE);
    *worked = false;
    for (struct stream *stream = TAILQ_FIRST(&turns->busy), *next;
         waiting-- && has_room(turns, &turn); stream = next) {
        catch_up_with_cancels(stream);
        const struct step *step = next_step(turns, stream);
        next = TAILQ_NEXT(stream, link);
        if (awaits_compile(step) || is_large(turns, step) != (weight == HEAVY))
            continue;
        if (serve(turns, stream, &turn, share)) {
            stream->fence = fence;
            *worked = true;
            note_company(turns, stream, weight);
        }
        TAILQ_REMOVE(&turns->busy, stream, link);
        if (STAILQ_EMPTY(&stream->batches))
            turns->busy_count--;
        else
            TAILQ_INSERT_TAIL(&turns->busy, stream, link);
        if (weight == HEAVY)
            break;
    }
    bundles_send(&turns->bundles);
    return turn.steps < TURN_STEPS;
}
