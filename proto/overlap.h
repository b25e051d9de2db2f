/* proto/overlap.h: how views of one base relate. No view here may be empty. */
#pragma once

#include "proto/view.h"

/* Refuses a view that names an element twice, or that is too tangled to prove otherwise. */
int overlap_check_self(const struct view *view, struct error *err);
/* True only if the views share no element. False proves nothing. */
bool overlap_none(const struct view *a, const struct view *b);
/* For a simplified view: whether each axis steps past all that the later ones reach, as in any
 * slice of a dense array. */
bool overlap_nested(const struct view *view);

/* An inner view's indices as a linear function of an outer one's: index p of the outer view is
 * origin[p] + the sum of step[k][p] * (index k of the inner). */
struct embedding {
    int64_t origin[MAX_RANK];
    int64_t step[MAX_RANK][MAX_RANK];
};

/* True only if every element of inner is one of outer, as *out says. False proves nothing. The
 * outer view must not overlap itself. */
bool overlap_embed(const struct view *inner, const struct view *outer, struct embedding *out);
/* The same, without the embedding, and merging the outer view's axes first. */
bool overlap_contains(const struct view *outer, const struct view *inner);
/* Extends view by other, if the two are adjacent pieces of one view. */
bool overlap_join(struct view *view, const struct view *other);
