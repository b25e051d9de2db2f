/* plan/key.h: all that planning depends on in a window, apart from what a plan can take later.
 *
 * Two windows with one key differ only in their bases, their scalars, and a shift of all the views
 * of a base alike. Their accesses therefore overlap in the same way. */
#pragma once

#include "plan/window.h"

struct base {
    struct buffer *buffer;
    int64_t origin; /* the offset of its first view */
    bool freed;
};

/* All zeros is empty. One is reused for window after window. */
struct key {
    uint64_t *words;
    struct base *bases; /* base n is bases[n - 1] */
    uint64_t (*scalars)[2];
    int size, base_count, scalar_count;
    int capacity, base_capacity, scalar_capacity;
};

/* Describes the first count instructions, and numbers their buffers and scalars. `setting` is what
 * else the plan depends on. False if one of them has failed, which no plan can repeat. */
bool key_begin(struct key *key, struct window *window, int count, uint64_t setting);
/* Takes the numbers off the buffers. */
void key_end(struct key *key);
void key_destroy(struct key *key);
