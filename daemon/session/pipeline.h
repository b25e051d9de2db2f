/* session/pipeline.h: a session's work on its way to the device: instructions wait in a window,
 * are planned into the open batch, and go to the queue. */
#pragma once

#include "plan/cache.h"
#include "queue/queue.h"

/* The session sets the members up to `window`, and the rest starts as zeros. */
struct pipeline {
    void *owner; /* of its batches */
    struct queue *queue;
    struct stream *stream;
    struct plan_cache *plans;
    const struct device_info *device;
    const struct limits *limits;
    uint64_t memory_limit;
    bool fused, explain, gpu_shape;

    struct window window;
    struct arena jobs;
    struct batch *open;
    struct counters counters;
    uint64_t uploaded; /* bytes given to new bases since the window was last empty */
    unsigned cancels;
    int batches_out;
    size_t bytes_out;
};

/* The open batch. Steps added to it run before the instructions that are still in the window. */
struct batch *pipeline_batch(struct pipeline *pipeline);
/* Plans the whole window into the open batch, and returns that. */
struct batch *pipeline_cut(struct pipeline *pipeline, const char *reason);
/* If the window is full, starts part of it. Call between operations, after their frees. */
void pipeline_make_room(struct pipeline *pipeline);
/* Sends the open batch, if there is one. */
void pipeline_submit(struct pipeline *pipeline);
/* Frees a batch that has come back. */
void pipeline_recycle(struct pipeline *pipeline, struct batch *batch);
/* Whether the session should wait for batches to come back before it takes more requests. */
bool pipeline_is_full(const struct pipeline *pipeline);

/* Marks a buffer, in program order. If it is NULL, fails the next read or sync. */
void pipeline_fail(struct pipeline *pipeline, struct buffer *buffer, struct failure *failure,
                   bool creates);
/* Explains something to the client, if it asked for that. */
[[gnu::format(printf, 2, 3)]] void pipeline_note(struct pipeline *pipeline, const char *format,
                                                 ...);
/* Fails every launch that has not begun. */
void pipeline_cancel(struct pipeline *pipeline);
/* Drops all work that has not begun, and sends the last batch. The window must hold the free of
 * every buffer. */
void pipeline_end(struct pipeline *pipeline);
