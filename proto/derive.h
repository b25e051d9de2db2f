/* proto/derive.h: views made from views, as NumPy makes them.
 *
 * Each function changes its view in place, and leaves it undefined on failure. */
#pragma once

#include "proto/view.h"

/* Turns a negative axis into a positive one, and checks it. */
int derive_axis(int64_t axis, int rank, int *out, struct error *err);
/* The same for several distinct axes; bit k of *mask is set for axis k. */
int derive_axes(const int64_t *axes, int count, int rank, uint32_t *mask, struct error *err);

enum index_kind { INDEX_SLICE, INDEX_INTEGER, INDEX_NEW_AXIS, INDEX_ELLIPSIS, INDEX_ARRAY };
/* A slice's bound that was left out. */
#define INDEX_OPEN INT64_MIN

struct index {
    enum index_kind kind;
    int64_t start, stop, step;
};

/* NumPy's basic indexing. */
int derive_index(struct view *view, const struct index *indices, int count, struct error *err);
int derive_permute(struct view *view, const int64_t *axes, int count, struct error *err);
/* Keeps index 0 of each axis in the mask. */
void derive_drop_axes(struct view *view, uint32_t mask);
/* Widens shape to what it and other broadcast to. Its strides are left undefined. */
int derive_common_shape(struct view *shape, const struct view *other, struct error *err);
/* Broadcasts view to the lengths of shape. */
int derive_broadcast(struct view *view, const struct view *shape, struct error *err);
/* Appends an axis that runs over length neighbours along the given one. */
int derive_windows(struct view *view, int64_t axis, int64_t length, struct error *err);
/* The C-order view of a whole base with view's type and count and this shape, where one length may
 * be -1. */
int derive_new_shape(const struct view *view, const int64_t *shape, int rank, struct view *out,
                     struct error *err);
/* Gives shape, from derive_new_shape, the offset and strides that make it a reshape of view.
 * False, with shape's strides undefined, if there are none. */
bool derive_reshape(const struct view *view, struct view *shape);
/* The longest box of at most limit elements that starts at element first, counted in C order.
 * first is 0, or where an earlier piece with the same limit ended. */
void derive_piece(struct view *view, int64_t first, int64_t limit);
