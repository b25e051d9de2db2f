/* ops/space.h: a job's indices, put in running order, and the walks through them. */
#pragma once

#include "ops/flatten.h"

struct space {
    int walk_count, wrap_count; /* walks that wrap come first */
    const struct path *paths[MAX_WALKS];
    /* Each walk as a view of the space's shape. Its offset is added to its operands'. */
    struct view views[MAX_WALKS];
    /* Its strides say which axis of the paths each wrapped axis was, and whether it is flipped. */
    struct view tag;
};

/* Numbers the walks of the flat's operands, in their nodes too. */
void space_begin(struct space *space, struct flat *flat, const struct view *shape);
/* Flips, sorts and merges the axes so that one walk moves forward through memory. */
void space_follow(struct space *space, int walk);
/* Puts the axes in the given order and merges them, keeping their directions. */
void space_arrange(struct space *space, const int *order);
/* Makes an axis the last but one. */
void space_move_inward(struct space *space, int axis);
/* Sets the formula's rank, walks, constant strides, short rows and index width. The caller cuts the
 * space only at sums of multiples of CPU_PIECE and of period. */
void space_describe(const struct space *space, int64_t period, struct formula *formula);

/* Whether a CPU should send a store past its caches, once the formula is described. */
bool space_suits_streaming(const struct space *space, const struct formula *formula,
                           const struct node *store, uint64_t cache_size);

/* At index *at of an axis, the walk jumps by *by. Returns what to add to its offset. */
int64_t space_wrap(const struct space *space, int walk, int axis, int64_t *at, int64_t *by);

/* Has the space's lengths. Its rank is at least 1. */
static inline const struct view *space_shape(const struct space *space)
{
    return &space->tag;
}

/* The most elements, and the longest reach, that 32-bit indices allow. It leaves room for the
 * threads of a last group to count past the end. */
#define NARROW_LIMIT (INT32_MAX - (1 << 20))
