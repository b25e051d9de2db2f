/* queue/issue.h: hands steps to the device, with the memory that they need. Queue thread only. */
#pragma once

#include "memory/pool.h"

/* Releases the memory of the buffers that the batch frees without using. */
void issue_begin(struct pool *pool, const struct batch *batch);
/* A launch's program must be done. If the step cannot run, it gets a failure. Returns whether the
 * device was asked to do anything. */
bool issue_step(struct pool *pool, struct step *step);
/* Destroys the buffers that the batch frees. */
void issue_end(struct pool *pool, const struct batch *batch);
