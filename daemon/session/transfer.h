/* session/transfer.h: arrays on their way between a client and the device. */
#pragma once

#include "session/handles.h"
#include "session/pipeline.h"

/* `slot` is the shared memory that the request names, or NULL. */

/* Each returns where the request's payload belongs, or NULL if it is to be dropped. The open batch
 * must not be submitted before the payload is there. */
void *transfer_upload(struct pipeline *pipeline, struct handles *handles,
                      const Stride__Upload *upload, void *slot, size_t payload);
void *transfer_write(struct pipeline *pipeline, const struct handles *handles,
                     const Stride__Transfer *write, void *slot, size_t payload);

/* Makes the data the answer of the open batch. */
void transfer_read(struct pipeline *pipeline, const struct handles *handles,
                   const Stride__Transfer *read, void *slot);
/* Copies a view to a new buffer of the caller's, in C order. Its mark fails the open batch. */
int transfer_snapshot(struct pipeline *pipeline, const struct handles *handles,
                      const Stride__Transfer *array, struct buffer **out, struct view *dense,
                      struct error *err);
