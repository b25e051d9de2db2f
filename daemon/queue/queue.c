/* queue/queue.c: a thread that runs batches on one device, taking turns among sessions. */
#include "queue/queue.h"

#include <errno.h>
#include <time.h>
#include <uv.h>

#include "queue/issue.h"
#include "queue/programs.h"
#include "queue/turns.h"

enum {
    /* Turns of each weight that may be on the device. One runs while the next is made ready; more
     * would only lengthen a newcomer's wait, and leave fewer steps to share a launch. */
    TURNS_IN_FLIGHT = 2,
    MAX_FENCES = 2 * TURNS_IN_FLIGHT,
    TRIM_AFTER_SECONDS = 2,
    /* How long the thread stays awake while a client waits, and after it has been answered. */
    LINGER_NANOSECONDS = 60000,
};

struct fence {
    struct signal signal;
    struct queue *queue;
    struct batches batches; /* that are over once it is reached */
    enum weight weight;     /* of the turn before it */
    uint64_t staged;        /* the staging's head at the time */
    atomic_bool reached, failed;
};

struct queue {
    struct queue_options options;
    pthread_t thread;
    struct batches submitted; /* the sessions' thread's */

    pthread_mutex_t lock; /* of the next five */
    pthread_cond_t wake;
    struct batches inbox, outbox;
    atomic_bool poked; /* may be read without it */
    bool stopping;

    struct pool pool;          /* has the driver, once the device is open */
    struct timespec trim_time; /* unless the device or the pool is used again */
    struct programs *programs;
    struct turns turns;
    struct fence fences[MAX_FENCES];
    uint64_t fences_set, fences_passed;
    int in_flight[HEAVY + 1];
    struct batches finished;
    bool answering;       /* the latest batch has a client waiting for it */
    struct failure *loss; /* of the device */
};

static void poke(void *argument)
{
    struct queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    queue->poked = true;
    pthread_cond_signal(&queue->wake);
    pthread_mutex_unlock(&queue->lock);
}

static void on_reached(struct signal *signal, bool failed)
{
    struct fence *fence = (struct fence *)signal;
    struct queue *queue = fence->queue;
    /* Under the lock, so that the queue cannot end while this thread still needs it. */
    pthread_mutex_lock(&queue->lock);
    fence->failed = failed;
    fence->reached = queue->poked = true;
    pthread_cond_signal(&queue->wake);
    pthread_mutex_unlock(&queue->lock);
}

static int open_device(struct queue *queue, struct error *err)
{
    const struct device *device = queue->options.device;
    if (device->backend->open(device->ordinal, &queue->pool.driver, err))
        return error_prefix(err, device->info.id);
    queue->programs = programs_new(&(struct programs_options){
        device->backend, queue->pool.driver, queue->options.source_folder, poke, queue});
    return 0;
}

/* A slot is pinned at its first use, and until its stream ends. */
static void pin_slot(struct queue *queue, const struct batch *batch)
{
    const struct backend *backend = queue->options.device->backend;
    void **pinned = &batch->stream->pinned[batch->slot - 1];
    if (!*pinned && backend->pin && backend->pin(queue->pool.driver, batch->payload, SLOT_BYTES))
        *pinned = batch->payload;
    for (struct step *step = batch->steps; step; step = step->next)
        step->copy.pinned = *pinned && step->copy.host == *pinned;
}

static void end_stream(struct queue *queue, struct stream *stream)
{
    for (int i = 0; i < SLOT_COUNT; i++)
        if (stream->pinned[i])
            queue->options.device->backend->unpin(queue->pool.driver, stream->pinned[i]);
    marks_destroy(&stream->marks);
    free(stream);
}

/* Starts the batch's compiles at once, so that they overlap each other and earlier work. */
static void admit(struct queue *queue, struct batch *batch)
{
    struct stream *stream = batch->stream;
    struct error err;
    if (!queue->pool.driver && !stream->abandoned && open_device(queue, &err)) {
        batch->failure = failure_new(&err);
        stream->abandoned = true;
    }
    if (batch->slot && !stream->abandoned)
        pin_slot(queue, batch);
    turns_add(&queue->turns, batch);
    for (struct step *step = batch->steps; step && !stream->abandoned; step = step->next)
        if (step->kind == STEP_LAUNCH && !step->launch.routine && !step->failure) {
            bool is_new;
            step->launch.program = programs_hold(queue->programs, &step->launch.recipe, &is_new);
            ++*(is_new ? &batch->counters.compiles : &batch->counters.cache_hits);
        }
    queue->answering = batch->answer;
}

static void retire(struct queue *queue, struct batch *batch)
{
    struct stream *stream = batch->stream;
    struct counters *counters = &batch->counters, *totals = &stream->totals;
    uint64_t launches = totals->launches;
    for (struct step *step = batch->steps; step; step = step->next) {
        programs_drop(queue->programs, step->launch.program);
        totals->jobs += step->kind == STEP_LAUNCH && !step->failure;
        totals->launches += step->failure ? 0 : (uint64_t)step->launch.leads;
    }
    if (queue->loss) {
        failure_drop(batch->failure);
        batch->failure = failure_hold(queue->loss);
        batch->device_lost = true;
    } else if (!stream->abandoned) {
        marks_spread(&stream->marks, batch);
        if (batch->shelving)
            shelf_apply(&queue->turns.bundles.shelf, &queue->pool, batch->shelving);
    }
    queue->options.gauges->launches += totals->launches - launches;
    issue_end(&queue->turns.bundles, batch);

    counters->jobs = totals->jobs;
    counters->launches = totals->launches;
    counters->compiles = totals->compiles += counters->compiles;
    counters->cache_hits = totals->cache_hits += counters->cache_hits;
    counters->allocations = queue->pool.allocations;
    counters->memory_used = queue->pool.used;
    counters->memory_idle = queue->pool.idle;
    if (batch->is_last)
        end_stream(queue, stream);
    STAILQ_INSERT_TAIL(&queue->finished, batch, link);
}

static void retire_all(struct queue *queue, struct batches *batches)
{
    for (struct batch *batch; (batch = batches_take(batches));)
        retire(queue, batch);
}

static void lose_device(struct queue *queue)
{
    const struct device *device = queue->options.device;
    struct error cause, err;
    if (queue->loss)
        return;
    if (!device->backend->finish(queue->pool.driver, &cause))
        error_set(&cause, ERR(DEVICE), "its driver reported a failed command");
    error_set(&err, ERR(DEVICE), "%s was lost: %s", device->info.id, cause.message);
    queue->loss = failure_new(&err);
    queue->turns.device_lost = true;
}

static void postpone_trim(struct queue *queue)
{
    clock_gettime(CLOCK_MONOTONIC, &queue->trim_time);
    queue->trim_time.tv_sec += TRIM_AFTER_SECONDS;
}

static void pass_fences(struct queue *queue)
{
    for (; queue->fences_passed != queue->fences_set; queue->fences_passed++) {
        struct fence *fence = &queue->fences[queue->fences_passed % MAX_FENCES];
        if (!fence->reached)
            return;
        if (fence->failed)
            lose_device(queue);
        queue->in_flight[fence->weight]--;
        staging_finish(&queue->turns.bundles.staging, fence->staged);
        retire_all(queue, &fence->batches);
        postpone_trim(queue);
    }
}

static void set_fence(struct queue *queue, enum weight weight)
{
    struct fence *fence = &queue->fences[queue->fences_set++ % MAX_FENCES];
    struct error err;
    fence->reached = false;
    fence->weight = weight;
    fence->staged = queue->turns.bundles.staging.head;
    queue->in_flight[weight]++;
    if (queue->options.device->backend->signal(queue->pool.driver, &fence->signal, &err))
        on_reached(&fence->signal, true);
}

/* False if nobody can take one. A batch waits for its own stream's work alone. */
static bool take_turn(struct queue *queue, enum weight weight)
{
    struct batches issued = STAILQ_HEAD_INITIALIZER(issued);
    uint64_t idle = queue->pool.idle;
    bool worked;
    int most = weight == HEAVY && queue->turns.courtesy ? 1 : TURNS_IN_FLIGHT;
    if (queue->in_flight[weight] >= most ||
        !turns_take(&queue->turns, weight, queue->fences_set + 1, &issued, &worked))
        return false;
    if (worked)
        set_fence(queue, weight);
    for (struct batch *batch; (batch = batches_take(&issued));)
        if (batch->stream->fence <= queue->fences_passed)
            retire(queue, batch);
        else
            STAILQ_INSERT_TAIL(&queue->fences[(batch->stream->fence - 1) % MAX_FENCES].batches,
                               batch, link);
    /* A sync alone does not count, or a client that only watches would keep the memory idle. */
    if (queue->pool.idle != idle)
        postpone_trim(queue);
    return true;
}

/* Under the lock. False if the device has been idle for so long that its pool should shrink. */
static bool await_news(struct queue *queue)
{
    bool may_trim =
        queue->pool.idle && queue->fences_set == queue->fences_passed && !queue->turns.busy_count;
    while (!queue->poked)
        if (!may_trim)
            pthread_cond_wait(&queue->wake, &queue->lock);
        else if (pthread_cond_clockwait(&queue->wake, &queue->lock, CLOCK_MONOTONIC,
                                        &queue->trim_time) == ETIMEDOUT)
            return false;
    return true;
}

/* A small job is over sooner than a thread can fall asleep and wake. */
static void linger(const struct queue *queue)
{
    if (queue->in_flight[HEAVY])
        return;
    for (uint64_t end = uv_hrtime() + LINGER_NANOSECONDS; !queue->poked && uv_hrtime() < end;)
        sched_yield();
}

static void hand_back(struct queue *queue, bool will_work)
{
    struct gauges *gauges = queue->options.gauges;
    gauges->used = queue->pool.used;
    gauges->idle = queue->pool.idle;
    /* Starting a turn can wait for the device too. */
    gauges->turn =
        queue->fences_set > queue->fences_passed || will_work ? queue->fences_passed + 1 : 0;
    if (STAILQ_EMPTY(&queue->finished))
        return;
    pthread_mutex_lock(&queue->lock);
    STAILQ_CONCAT(&queue->outbox, &queue->finished);
    pthread_mutex_unlock(&queue->lock);
    queue->options.on_finished(queue->options.argument);
}

static void *run(void *argument)
{
    struct queue *queue = argument;
    for (bool stopping = false, working = false; !stopping;) {
        struct batches arrived = STAILQ_HEAD_INITIALIZER(arrived);
        if (!working && queue->answering)
            linger(queue);
        pthread_mutex_lock(&queue->lock);
        bool idle = !working && !await_news(queue);
        STAILQ_CONCAT(&arrived, &queue->inbox);
        queue->poked = false;
        stopping = queue->stopping;
        pthread_mutex_unlock(&queue->lock);

        if (idle)
            pool_trim(&queue->pool);
        for (struct batch *batch; (batch = batches_take(&arrived));)
            admit(queue, batch);
        pass_fences(queue);
        hand_back(queue, true);
        working = take_turn(queue, LIGHT);
        working |= take_turn(queue, HEAVY);
        hand_back(queue, false);
    }
    if (queue->pool.driver) {
        while (shelf_evict(&queue->turns.bundles.shelf, &queue->pool))
            continue;
        pool_trim(&queue->pool);
        programs_free(queue->programs);
        staging_destroy(&queue->turns.bundles.staging, queue->options.device->backend,
                        queue->pool.driver);
        queue->options.device->backend->close(queue->pool.driver);
    }
    return NULL;
}

struct queue *queue_new(const struct queue_options *options)
{
    struct queue *queue = NEW(struct queue);
    queue->options = *options;
    queue->pool.device = options->device;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->wake, NULL);
    STAILQ_INIT(&queue->submitted);
    STAILQ_INIT(&queue->inbox);
    STAILQ_INIT(&queue->outbox);
    STAILQ_INIT(&queue->finished);
    turns_init(&queue->turns, &queue->pool);
    for (struct fence *fence = queue->fences; fence < queue->fences + MAX_FENCES; fence++) {
        fence->signal.done = on_reached;
        fence->queue = queue;
        STAILQ_INIT(&fence->batches);
    }
    queue->thread = must_start(run, queue);
    return queue;
}

void queue_free(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    pthread_mutex_unlock(&queue->lock);
    poke(queue);
    pthread_join(queue->thread, NULL);
    bundles_destroy(&queue->turns.bundles);
    failure_drop(queue->loss);
    free(queue);
}

struct stream *stream_new(bool unbatched)
{
    struct stream *stream = NEW(struct stream);
    stream->unbatched = unbatched;
    STAILQ_INIT(&stream->batches);
    return stream;
}

void stream_abandon(struct stream *stream)
{
    stream->abandoned = true;
}

void stream_cancel(struct queue *queue, struct stream *stream, unsigned cancels)
{
    if (stream->cancels < cancels)
        stream->cancels = cancels;
    poke(queue);
}

void queue_submit(struct queue *queue, struct batch *batch)
{
    STAILQ_INSERT_TAIL(&queue->submitted, batch, link);
}

void queue_wake(struct queue *queue)
{
    if (STAILQ_EMPTY(&queue->submitted))
        return;
    pthread_mutex_lock(&queue->lock);
    STAILQ_CONCAT(&queue->inbox, &queue->submitted);
    queue->poked = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->wake);
}

void queue_collect(struct queue *queue, struct batches *out)
{
    pthread_mutex_lock(&queue->lock);
    STAILQ_CONCAT(out, &queue->outbox);
    pthread_mutex_unlock(&queue->lock);
}
