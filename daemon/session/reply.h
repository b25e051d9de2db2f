/* session/reply.h: the daemon's frames. */
#pragma once

#include "backend/devices.h"
#include "proto/frame.h"

/* Appends the batch's notes, and its answer if it has one. Returns the size of the payload, which
 * is the caller's to send next. */
size_t reply_batch(struct bytes *out, const struct batch *batch, const struct device *device);
void reply_welcome(struct bytes *out, const struct device *devices, int count);
void reply_error(struct bytes *out, const struct error *error, bool fatal);
