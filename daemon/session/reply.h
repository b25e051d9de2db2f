/* session/reply.h: the daemon's frames. */
#pragma once

#include "backend/devices.h"
#include "proto/frame.h"

/* Appends the batch's notes, and its answer unless that is a welcome. Returns the size of the
 * payload, which is the caller's to send next. */
size_t reply_batch(struct bytes *out, const struct batch *batch);
void reply_welcome(struct bytes *out, const struct device *devices, int count, uint64_t token,
                   bool shares);
void reply_error(struct bytes *out, const struct error *error, bool fatal);
void reply_alive(struct bytes *out);
