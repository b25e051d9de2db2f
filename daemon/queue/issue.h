/* queue/issue.h: gives steps the memory that they need, on their way to the device. Queue thread
 * only. */
#pragma once

#include "queue/bundles.h"

/* A stream's step that has slices to come. All zeros is none. */
struct issuing {
    struct step *step;
    struct block *blocks[MAX_USES];
};

/* Releases the memory of the buffers that the batch frees without using. */
void issue_begin(struct bundles *bundles, const struct batch *batch);
/* A launch's program must be done. If the step cannot run, it gets a failure. Returns whether the
 * device will be asked to do anything. Unless most_groups is 0, the step shares no launch, and one
 * with more groups takes several calls, with its bundle sent after each. */
bool issue_step(struct bundles *bundles, struct issuing *issuing, struct step *step,
                int64_t most_groups);
/* Gives up any slices that are left. */
void issue_finish(struct bundles *bundles, struct issuing *issuing);
/* Destroys the buffers that the batch frees. */
void issue_end(struct bundles *bundles, const struct batch *batch);
