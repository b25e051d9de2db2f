/* session/keeping.h: a request about kept arrays. It goes back and forth between the disk, on
 * libuv's threads, and the device. Its session takes no other request meanwhile. */
#pragma once

#include <uv.h>

#include "session/handles.h"
#include "session/pipeline.h"

struct keeping;

/* What a worker's requests share. */
struct keeper {
    uv_loop_t *loop;
    const char *folder;
    const struct limits *limits;
    LIST_HEAD(, keeping) requests;
    /* A request has submitted its answer, or has been abandoned and is over. */
    void (*on_end)(void *owner);
};

/* Never ends before it returns. The owner is the pipeline's. */
struct keeping *keeping_start(struct keeper *keeper, struct pipeline *pipeline,
                              struct handles *handles, const Stride__Kept *request);
/* For a batch with ANSWER_KEEPING that has come back. Takes its failure. */
void keeping_resume(struct keeping *keeping, struct batch *batch);
/* Call before pipeline_end. */
void keeping_abandon(struct keeping *keeping);
