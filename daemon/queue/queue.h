/* queue/queue.h: a thread that runs batches on one device, taking turns among sessions.
 *
 * These functions are for the sessions' thread, and never wait for the device. */
#pragma once

#include "backend/devices.h"
#include "ir/board.h"

struct queue;
/* One session's batches, which run and come back in order. */
struct stream;

struct queue_options {
    const struct device *device;
    const char *source_folder; /* NULL, or where each program's source is written */
    /* Called on the queue's thread when there is something to collect. */
    void (*on_finished)(void *argument);
    void *argument;
    struct gauges *gauges;
};

/* The device is opened for the first batch. If that fails, the batch comes back with the failure,
 * and the next one tries again. */
struct queue *queue_new(const struct queue_options *options);
/* Every batch must have been collected. */
void queue_free(struct queue *queue);

/* Lives until a batch with is_last comes back. Each job of one that is unbatched has a launch of
 * its own. */
struct stream *stream_new(bool unbatched);
/* Steps that have yet to start are skipped. The batches still come back, and free their buffers. */
void stream_abandon(struct stream *stream);
/* Launches that have yet to start fail, in the batches whose `cancels` is less. */
void stream_cancel(struct queue *queue, struct stream *stream, unsigned cancels);

/* The batch is sealed and names its stream. It is the queue's until it is collected. */
void queue_submit(struct queue *queue, struct batch *batch);
/* Hands over what has been submitted. Once for all the sessions that are ready is cheaper than once
 * for each, and lets their jobs share launches. */
void queue_wake(struct queue *queue);
/* Appends the finished batches to out. */
void queue_collect(struct queue *queue, struct batches *out);
