/* proto/view.c: a view's size, bounds and order in memory. */
#include "proto/view.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

static int check_rank(int64_t rank, struct error *err)
{
    if (rank < 0 || rank > MAX_RANK)
        return fail(err, ERR(RANGE), "%" PRId64 " axes; an array has 0 to %d", rank, MAX_RANK);
    return 0;
}

int view_check_shape(const struct view *view, struct error *err)
{
    if ((unsigned)view->type >= TYPE_COUNT)
        return fail(err, ERR(TYPE), "unknown element type %d", (int)view->type);
    int rc = check_rank(view->rank, err);
    if (rc)
        return rc;
    int64_t count = 1;
    for (int k = 0; k < view->rank; k++) {
        int64_t length = view->axes[k].length;
        if (length < 0)
            return fail(err, ERR(VALUE), "shape %s has a negative length",
                        view_shape_text(view).text);
        if (length && (ckd_mul(&count, count, length) || count > MAX_ELEMENTS))
            return fail(err, ERR(RANGE), "shape %s is over the limit of 2^48 elements",
                        view_shape_text(view).text);
    }
    return 0;
}

static bool in_range(int64_t value)
{
    return value >= -MAX_ELEMENTS && value <= MAX_ELEMENTS;
}

int view_check(const struct view *view, int64_t base_count, struct error *err)
{
    int rc = view_check_shape(view, err);
    if (rc)
        return rc;
    bool fits = in_range(view->offset);
    for (int k = 0; fits && k < view->rank; k++) {
        const struct axis *axis = &view->axes[k];
        int64_t reach;
        fits = in_range(axis->stride) && !ckd_mul(&reach, axis->length - 1, axis->stride) &&
               in_range(reach);
    }
    if (!fits)
        return fail(err, ERR(RANGE), "the view %s reaches over the limit of 2^48 elements",
                    view_text(view).text);
    if (!view_count(view))
        return 0;

    int64_t low, high;
    view_span(view, &low, &high);
    if (low < 0 || high >= base_count)
        return fail(err, ERR(INDEX),
                    "the view %s reaches element %" PRId64 " of a base of %" PRId64,
                    view_text(view).text, low < 0 ? low : high, base_count);
    return 0;
}

int view_make(struct view *out, enum type type, int64_t rank, const int64_t *shape,
              struct error *err)
{
    int rc = check_rank(rank, err);
    if (rc)
        return rc;
    out->type = type;
    out->rank = (int)rank;
    for (int k = 0; k < rank; k++)
        out->axes[k].length = shape[k];
    rc = view_check_shape(out, err);
    if (!rc)
        view_pack(out, NULL);
    return rc;
}

void view_span(const struct view *view, int64_t *low, int64_t *high)
{
    *low = *high = view->offset;
    for (int k = 0; k < view->rank; k++) {
        int64_t reach = (view->axes[k].length - 1) * view->axes[k].stride;
        *(reach < 0 ? low : high) += reach;
    }
}

bool view_same_shape(const struct view *a, const struct view *b)
{
    bool same = a->rank == b->rank;
    for (int k = 0; same && k < a->rank; k++)
        same = a->axes[k].length == b->axes[k].length;
    return same;
}

bool view_equal(const struct view *a, const struct view *b)
{
    bool same = a->offset == b->offset && view_same_shape(a, b);
    for (int k = 0; same && k < a->rank; k++)
        same = a->axes[k].length <= 1 || a->axes[k].stride == b->axes[k].stride;
    return same;
}

static int64_t pace(const struct axis *axis)
{
    return axis->length > 1 && axis->stride ? llabs(axis->stride) : INT64_MAX;
}

void view_order(const struct view *view, int order[MAX_RANK])
{
    for (int k = 0; k < view->rank; k++) {
        int place = k;
        for (; place && pace(&view->axes[order[place - 1]]) < pace(&view->axes[k]); place--)
            order[place] = order[place - 1];
        order[place] = k;
    }
}

void view_pack(struct view *view, const int *order)
{
    int64_t stride = 1;
    for (int place = view->rank - 1; place >= 0; place--) {
        struct axis *axis = &view->axes[order ? order[place] : place];
        axis->stride = stride;
        stride *= axis->length;
    }
    view->offset = 0;
}

bool view_is_packed(const struct view *view, const int *order)
{
    struct view dense;
    view_copy(&dense, view);
    view_pack(&dense, order);
    dense.offset = view->offset;
    return view_equal(&dense, view);
}

void view_drop_repeats(struct view *view)
{
    for (int k = 0; k < view->rank; k++)
        if (!view->axes[k].stride && view->axes[k].length)
            view->axes[k].length = 1;
}

void view_flip(struct view *view, int axis)
{
    struct axis *flipped = &view->axes[axis];
    if (flipped->length > 1) {
        view->offset += (flipped->length - 1) * flipped->stride;
        flipped->stride = -flipped->stride;
    }
}

void view_merge(struct view *const *views, int count)
{
    int rank = 0;
    for (int k = 0; k < views[0]->rank; k++) {
        int64_t length = views[0]->axes[k].length;
        if (length == 1)
            continue;
        bool merges = rank > 0;
        for (int v = 0; merges && v < count; v++)
            merges = views[v]->axes[rank - 1].stride == views[v]->axes[k].stride * length;
        if (merges)
            length *= views[0]->axes[--rank].length;
        for (int v = 0; v < count; v++)
            views[v]->axes[rank] = (struct axis){length, views[v]->axes[k].stride};
        rank++;
    }
    for (int v = 0; v < count; v++)
        views[v]->rank = rank;
}

void view_simplify(struct view *const *views, int count)
{
    struct view lead;
    int order[MAX_RANK];
    view_copy(&lead, views[0]);
    view_order(&lead, order);
    for (int v = 0; v < count; v++) {
        struct view old;
        view_copy(&old, views[v]);
        for (int k = 0; k < lead.rank; k++) {
            views[v]->axes[k] = old.axes[order[k]];
            if (lead.axes[order[k]].stride < 0)
                view_flip(views[v], k);
        }
    }
    view_merge(views, count);
}

static struct view_text tuple_text(const struct view *view, bool strides)
{
    struct view_text out = {"("};
    for (int k = 0; k <= view->rank; k++) {
        size_t used = strlen(out.text), room = sizeof out.text - used;
        if (k == view->rank)
            (void)snprintf(out.text + used, room, k == 1 ? ",)" : ")");
        else
            (void)snprintf(out.text + used, room, "%s%" PRId64, k ? ", " : "",
                           strides ? view->axes[k].stride : view->axes[k].length);
    }
    return out;
}

struct view_text view_shape_text(const struct view *view)
{
    return tuple_text(view, false);
}

struct view_text view_text(const struct view *view)
{
    struct view_text out;
    (void)snprintf(out.text, sizeof out.text, "%.10s %.70s, offset %" PRId64 ", strides %.70s",
                   type_info[view->type].name, tuple_text(view, false).text, view->offset,
                   tuple_text(view, true).text);
    return out;
}
