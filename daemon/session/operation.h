/* session/operation.h: checks a client's operations and passes them down the pipeline. A bad one
 * marks what it would have written. */
#pragma once

#include "session/handles.h"
#include "session/pipeline.h"

void operation_run(struct pipeline *pipeline, struct handles *handles,
                   const Stride__Operation *operation);
/* Marks an existing handle's base; if there is none, fails the next read or sync. */
void operation_fail_write(struct pipeline *pipeline, const struct handles *handles, uint64_t number,
                          const struct error *error);
/* Makes a claimed handle one that can only be freed. */
void operation_break(struct pipeline *pipeline, struct handles *handles, struct handle *handle,
                     struct failure *failure);
