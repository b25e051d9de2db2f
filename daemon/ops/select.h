/* ops/select.h: the launches that scatter and compress, which session/indexing.c prepares.
 *
 * PUT has the operands (target, places, updates), all matrices: row k of the updates goes to row
 * places[k, 0] of the target, whose rows may interleave. Its parameters are the operation and the
 * way.
 *
 * COMPRESS has the length of a chunk as its parameter. With the operands (counts, mask) it counts
 * each chunk. With (result, mask, values, starts) it writes; the last two may be empty. */
#pragma once

#include "proto/view.h"

enum put_way {
    PUT_OWNED,  /* each of a CPU's groups owns a range of the target, and reads all the places */
    PUT_ALONE,  /* no update depends on another */
    PUT_ATOMIC, /* sums of integers, whose order does not matter */
    PUT_RUNS,   /* the places are sorted, and a thread applies each run of equal ones */
};

enum put_way select_put_way(int code, const struct view *updates, bool is_unique, bool gpu);
int64_t select_chunk(int64_t length, bool gpu, int units);
