/* queue/marks.h: spreads failures through the steps of a batch that has run. Queue thread only. */
#pragma once

#include "ir/batch.h"

/* A session's failures. All zeros has none. */
struct marks {
    uint64_t raised;
    struct failure *unplaced; /* held; of a write whose base is unknown */
    struct failure **unread;  /* held; oldest first, and some perhaps reported since */
    int unread_count, unread_capacity;
};

/* Marks the buffers that the steps wrote, and sets the failure of the batch's answer. */
void marks_spread(struct marks *marks, struct batch *batch);
void marks_destroy(struct marks *marks);
