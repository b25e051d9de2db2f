/* session/procedures.h: a checked procedure as instructions in a window. */
#pragma once

#include "session/pipeline.h"

/* buffers holds the base of each array argument. */
void procedures_translate(struct pipeline *pipeline, const struct call *call,
                          const struct signature *signature, struct buffer *const *buffers);
