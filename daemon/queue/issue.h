/* queue/issue.h: gives steps the memory that they need, on their way to the device. Queue thread
 * only. */
#pragma once

#include "queue/bundles.h"

/* Releases the memory of the buffers that the batch frees without using. */
void issue_begin(struct bundles *bundles, const struct batch *batch);
/* A launch's program must be done. If the step cannot run, it gets a failure. Returns whether the
 * device will be asked to do anything. A step that goes `alone` shares no launch. */
bool issue_step(struct bundles *bundles, struct step *step, bool alone);
/* Destroys the buffers that the batch frees. */
void issue_end(struct bundles *bundles, const struct batch *batch);
