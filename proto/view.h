/* proto/view.h: a view's size, bounds and order in memory. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "proto/error.h"
#include "proto/types.h"

enum { MAX_RANK = 16 };
/* Low enough that sums of offsets, in bytes, cannot overflow. */
#define MAX_ELEMENTS (INT64_C(1) << 48)

struct axis {
    int64_t length, stride;
};

/* Which elements of a base, in what order. Only the first rank axes mean anything. Every function
 * but view_check and view_check_shape takes views that have passed view_check. */
struct view {
    int64_t offset;
    enum type type;
    int rank;
    struct axis axes[MAX_RANK];
};

/* Touches only the axes in use, unlike assignment. */
static inline void view_copy(struct view *to, const struct view *from)
{
    to->offset = from->offset;
    to->type = from->type;
    to->rank = from->rank;
    for (int k = 0; k < from->rank; k++)
        to->axes[k] = from->axes[k];
}

static inline int64_t view_count(const struct view *view)
{
    int64_t count = 1;
    for (int k = 0; k < view->rank; k++)
        count *= view->axes[k].length;
    return count;
}

static inline int64_t view_bytes(const struct view *view)
{
    return view_count(view) * type_info[view->type].size;
}

/* Checks the type, the rank and the lengths. */
int view_check_shape(const struct view *view, struct error *err);
/* Also checks that the view lies within a base of base_count elements. */
int view_check(const struct view *view, int64_t base_count, struct error *err);
/* A C-order view of a whole base. */
int view_make(struct view *out, enum type type, int64_t rank, const int64_t *shape,
              struct error *err);

/* The lowest and highest element of a view that is not empty. */
void view_span(const struct view *view, int64_t *low, int64_t *high);
bool view_same_shape(const struct view *a, const struct view *b);
/* The same elements in the same order. */
bool view_equal(const struct view *a, const struct view *b);

/* Lists the axes from outermost in memory to innermost. Axes that do not step come first, and ties
 * keep their order. */
void view_order(const struct view *view, int order[MAX_RANK]);
/* Keeps the lengths and lays the axes out densely, in the given order or, if NULL, in C order. */
void view_pack(struct view *view, const int *order);
/* Whether the view lies as view_pack would lay it out, from any offset. */
bool view_is_packed(const struct view *view, const int *order);
/* Gives the axes that do not step the length 1. */
void view_drop_repeats(struct view *view);
/* Reverses one axis. */
void view_flip(struct view *view, int axis);
/* Drops axes of length 1 and merges neighbours, in count views of one shape together. Each keeps
 * its elements and their order. */
void view_merge(struct view *const *views, int count);
/* Flips and sorts the axes of count views of one shape together, so that the first has positive,
 * descending strides; then merges them. Elements that were paired stay paired. */
void view_simplify(struct view *const *views, int count);

/* Text for messages, returned by value so that a call can be an argument of printf. */
struct view_text {
    char text[200];
};
/* "(3, 4)" */
struct view_text view_shape_text(const struct view *view);
/* "float32 (3, 4), offset 2, strides (4, -1)" */
struct view_text view_text(const struct view *view);
