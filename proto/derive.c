/* proto/derive.c: views made from views, as NumPy makes them. */
#include "proto/derive.h"

#include <inttypes.h>

#include "proto/util.h"

int derive_axis(int64_t axis, int rank, int *out, struct error *err)
{
    if (axis < -rank || axis >= rank)
        return fail(err, ERR(INDEX), "axis %" PRId64 " is out of range for an array with %d axes",
                    axis, rank);
    *out = (int)(axis < 0 ? axis + rank : axis);
    return 0;
}

int derive_axes(const int64_t *axes, int count, int rank, uint32_t *mask, struct error *err)
{
    if (count < 0 || count > MAX_RANK)
        return fail(err, ERR(VALUE), "a list of %d axes", count);
    *mask = 0;
    for (int i = 0; i < count; i++) {
        int axis, rc = derive_axis(axes[i], rank, &axis, err);
        if (rc)
            return rc;
        if (*mask >> axis & 1)
            return fail(err, ERR(VALUE), "axis %d is named twice", axis);
        *mask |= 1U << axis;
    }
    return 0;
}

static int append_axis(struct view *view, struct axis axis, struct error *err)
{
    if (view->rank == MAX_RANK)
        return fail(err, ERR(RANGE), "the result would have more than %d axes", MAX_RANK);
    view->axes[view->rank++] = axis;
    return 0;
}

static int64_t slice_bound(int64_t bound, int64_t length, bool backward, int64_t open)
{
    if (bound == INDEX_OPEN)
        return open;
    return clamp_i64(bound < 0 ? bound + length : bound, -backward, length - backward);
}

static int append_slice(struct view *view, struct axis axis, const struct index *slice,
                        struct error *err)
{
    if (!slice->step)
        return fail(err, ERR(VALUE), "a slice's step cannot be 0");
    int64_t step = slice->step == INDEX_OPEN ? 1 : slice->step;
    bool backward = step < 0;
    int64_t start =
        slice_bound(slice->start, axis.length, backward, backward ? axis.length - 1 : 0);
    int64_t stop = slice_bound(slice->stop, axis.length, backward, backward ? -1 : axis.length);
    int64_t distance = backward ? start - stop : stop - start;
    axis.length = distance > 0 ? (distance - 1) / (backward ? -step : step) + 1 : 0;
    if (axis.length)
        view->offset += start * axis.stride;
    if (axis.length > 1)
        axis.stride *= step;
    return append_axis(view, axis, err);
}

static int take_integer(struct view *view, struct axis axis, int number, int64_t index,
                        struct error *err)
{
    if (index < -axis.length || index >= axis.length)
        return fail(err, ERR(INDEX),
                    "index %" PRId64 " is out of range for axis %d, of length %" PRId64, index,
                    number, axis.length);
    view->offset += (index < 0 ? index + axis.length : index) * axis.stride;
    return 0;
}

int derive_index(struct view *view, const struct index *indices, int count, struct error *err)
{
    int named = 0, ellipses = 0;
    for (int i = 0; i < count; i++) {
        named += indices[i].kind == INDEX_SLICE || indices[i].kind == INDEX_INTEGER;
        ellipses += indices[i].kind == INDEX_ELLIPSIS;
    }
    if (ellipses > 1)
        return fail(err, ERR(INDEX), "an index can have only one ellipsis");
    if (named > view->rank)
        return fail(err, ERR(INDEX), "%d indices for an array of shape %s", named,
                    view_shape_text(view).text);

    struct view old;
    int next = 0, rc = 0;
    view_copy(&old, view);
    view->rank = 0;
    for (int i = 0; !rc && i < count; i++) {
        switch (indices[i].kind) {
        case INDEX_SLICE:
            rc = append_slice(view, old.axes[next++], &indices[i], err);
            break;
        case INDEX_INTEGER:
            rc = take_integer(view, old.axes[next], next, indices[i].start, err);
            next++;
            break;
        case INDEX_NEW_AXIS:
            rc = append_axis(view, (struct axis){1, 0}, err);
            break;
        case INDEX_ELLIPSIS:
            for (int skipped = named; !rc && skipped < old.rank; skipped++)
                rc = append_axis(view, old.axes[next++], err);
            break;
        case INDEX_ARRAY:
            rc = fail(err, ERR(VALUE), "a view cannot have an array as an index");
            break;
        default:
            rc = fail(err, ERR(VALUE), "unknown kind of index %d", (int)indices[i].kind);
        }
    }
    while (!rc && next < old.rank)
        rc = append_axis(view, old.axes[next++], err);
    return rc;
}

int derive_permute(struct view *view, const int64_t *axes, int count, struct error *err)
{
    uint32_t mask;
    if (count != view->rank)
        return fail(err, ERR(VALUE), "%d axes given for an array of shape %s", count,
                    view_shape_text(view).text);
    int rc = derive_axes(axes, count, view->rank, &mask, err);
    if (rc)
        return rc;
    struct view old;
    view_copy(&old, view);
    for (int k = 0; k < count; k++)
        view->axes[k] = old.axes[modulo(axes[k], count)];
    return 0;
}

void derive_drop_axes(struct view *view, uint32_t mask)
{
    int rank = 0;
    for (int k = 0; k < view->rank; k++)
        if (!(mask >> k & 1))
            view->axes[rank++] = view->axes[k];
    view->rank = rank;
}

/* The axis of view that broadcasting aligns with axis k of a result of the given rank. */
static struct axis aligned_axis(const struct view *view, int k, int rank)
{
    int own = k - (rank - view->rank);
    return own < 0 ? (struct axis){1, 0} : view->axes[own];
}

int derive_common_shape(struct view *shape, const struct view *other, struct error *err)
{
    struct view old;
    view_copy(&old, shape);
    shape->rank = old.rank > other->rank ? old.rank : other->rank;
    for (int k = 0; k < shape->rank; k++) {
        int64_t a = aligned_axis(&old, k, shape->rank).length;
        int64_t b = aligned_axis(other, k, shape->rank).length;
        if (a != b && a != 1 && b != 1)
            return fail(err, ERR(VALUE), "shapes %s and %s do not broadcast together",
                        view_shape_text(&old).text, view_shape_text(other).text);
        shape->axes[k].length = a == 1 ? b : a;
    }
    return view_check_shape(shape, err);
}

int derive_broadcast(struct view *view, const struct view *shape, struct error *err)
{
    if (view_same_shape(view, shape))
        return 0;
    struct view old;
    view_copy(&old, view);
    bool fits = old.rank <= shape->rank;
    view->rank = shape->rank;
    for (int k = 0; fits && k < shape->rank; k++) {
        struct axis axis = aligned_axis(&old, k, shape->rank);
        int64_t length = shape->axes[k].length;
        fits = axis.length == length || axis.length == 1;
        view->axes[k] = axis.length == length ? axis : (struct axis){length, 0};
    }
    if (!fits)
        return fail(err, ERR(VALUE), "shape %s does not broadcast to %s",
                    view_shape_text(&old).text, view_shape_text(shape).text);
    return 0;
}

int derive_windows(struct view *view, int64_t axis, int64_t length, struct error *err)
{
    int k, rc = derive_axis(axis, view->rank, &k, err);
    if (rc)
        return rc;
    if (length < 0 || length > view->axes[k].length)
        return fail(err, ERR(VALUE), "a window of %" PRId64 " does not fit axis %d of shape %s",
                    length, k, view_shape_text(view).text);
    view->axes[k].length -= length - 1;
    return append_axis(view, (struct axis){length, view->axes[k].stride}, err);
}

int derive_new_shape(const struct view *view, const int64_t *shape, int rank, struct view *out,
                     struct error *err)
{
    int64_t lengths[MAX_RANK];
    int unknown = -1;
    for (int k = 0; k < rank && k < MAX_RANK; k++) {
        if (shape[k] == -1 && unknown < 0)
            unknown = k;
        lengths[k] = k == unknown ? 1 : shape[k];
    }
    int rc = view_make(out, view->type, rank, lengths, err);
    if (rc)
        return rc;

    int64_t count = view_count(view), known = view_count(out);
    if (unknown < 0 ? known != count : !known || count % known) {
        if (unknown >= 0)
            out->axes[unknown].length = -1;
        return fail(err, ERR(VALUE), "shape %s cannot become %s", view_shape_text(view).text,
                    view_shape_text(out).text);
    }
    if (unknown >= 0)
        out->axes[unknown].length = count / known;
    view_pack(out, NULL);
    return 0;
}

bool derive_reshape(const struct view *view, struct view *shape)
{
    if (!view_count(view))
        return true;
    struct view merged, *list = &merged;
    view_copy(&merged, view);
    view_merge(&list, 1);

    /* From the inside out, each new axis is cut from what is left of one merged axis. */
    struct axis left = {1, 1};
    for (int k = shape->rank - 1; k >= 0; k--) {
        int64_t length = shape->axes[k].length;
        if (left.length == 1 && merged.rank)
            left = merged.axes[--merged.rank];
        if (left.length % length)
            return false;
        shape->axes[k].stride = left.stride;
        left.length /= length;
        if (left.length > 1)
            left.stride *= length;
    }
    shape->offset = view->offset;
    return true;
}

void derive_piece(struct view *view, int64_t first, int64_t limit)
{
    for (int k = view->rank - 1; k >= 0; k--) {
        struct axis *axis = &view->axes[k];
        if (axis->length <= limit) {
            first /= axis->length;
            limit /= axis->length;
            continue;
        }
        int64_t index = first % axis->length;
        first /= axis->length;
        view->offset += index * axis->stride;
        axis->length = min_i64(limit, axis->length - index);
        limit = 1;
    }
}
