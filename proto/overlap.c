/* proto/overlap.c: how views of one base relate. */
#include "proto/overlap.h"

#include <stdckdint.h>

#include "proto/util.h"

/* Exact overlap testing takes exponential time in the worst case. Slices need one try an axis. */
enum { SEARCH_BUDGET = 1 << 16 };

static void simplified(struct view *out, const struct view *view)
{
    view_copy(out, view);
    view_simplify(&out, 1);
}

/* Whether steps along the axes from k on can add up to distance, or the budget runs out. Unless an
 * earlier axis has moved, one of these must. */
static bool can_travel(const struct view *view, int k, int64_t distance, bool moved, int *budget)
{
    if (k == view->rank)
        return moved;
    int64_t reach = 0;
    for (int later = k + 1; later < view->rank; later++)
        reach += (view->axes[later].length - 1) * view->axes[later].stride;

    int64_t stride = view->axes[k].stride, most = view->axes[k].length - 1;
    int64_t low = distance - reach, high = distance + reach;
    int64_t first = max_i64(moved ? -most : 0, (low + modulo(-low, stride)) / stride);
    int64_t last = min_i64(most, (high - modulo(high, stride)) / stride);
    for (int64_t steps = first; steps <= last; steps++)
        if (--*budget < 0 ||
            can_travel(view, k + 1, distance - steps * stride, moved || steps, budget))
            return true;
    return false;
}

int overlap_check_self(const struct view *view, struct error *err)
{
    struct view simple;
    int budget = SEARCH_BUDGET;
    simplified(&simple, view);
    if (overlap_nested(&simple) ||
        (simple.axes[0].stride && !can_travel(&simple, 0, 0, false, &budget)))
        return 0;
    return fail(err, ERR(VALUE), "the output view %s %s", view_text(view).text,
                budget < 0 ? "is too tangled to prove that it does not overlap itself"
                           : "overlaps itself");
}

bool overlap_nested(const struct view *view)
{
    int64_t reach = 0;
    for (int k = view->rank - 1; k >= 0; k--) {
        if (view->axes[k].stride <= reach)
            return false;
        reach += (view->axes[k].length - 1) * view->axes[k].stride;
    }
    return true;
}

/* The length of the arc that a view covers when the base is wound round a circle. */
static int64_t arc(const struct view *view, int64_t period, int64_t *start)
{
    int64_t length = 1;
    *start = view->offset;
    for (int k = 0; k < view->rank; k++) {
        int64_t reach = (view->axes[k].length - 1) * view->axes[k].stride;
        if (view->axes[k].stride % period) {
            *start += min_i64(reach, 0);
            length += max_i64(reach, -reach);
        }
    }
    return length;
}

static bool apart_modulo(const struct view *a, const struct view *b, int64_t stride)
{
    int64_t period = max_i64(stride, -stride), a_start, b_start;
    if (period < 2)
        return false;
    int64_t a_length = arc(a, period, &a_start), b_length = arc(b, period, &b_start);
    int64_t gap = modulo(b_start - a_start, period);
    return a_length <= gap && gap + b_length <= period;
}

bool overlap_none(const struct view *a, const struct view *b)
{
    int64_t a_low, a_high, b_low, b_high;
    view_span(a, &a_low, &a_high);
    view_span(b, &b_low, &b_high);
    if (a_high < b_low || b_high < a_low)
        return true;
    if (a->offset == b->offset)
        return false;
    for (int k = 0; k < a->rank; k++)
        if (apart_modulo(a, b, a->axes[k].stride))
            return true;
    for (int k = 0; k < b->rank; k++)
        if (apart_modulo(a, b, b->axes[k].stride))
            return true;
    return false;
}

/* The indices of an element in a view, whose axes in memory order are given. */
static bool find_element(const struct view *view, const int *order, int64_t element,
                         int64_t *indices)
{
    int64_t low, high;
    view_span(view, &low, &high);
    int64_t rest = element - low;
    if (rest < 0)
        return false;
    for (int place = 0; place < view->rank; place++) {
        const struct axis *axis = &view->axes[order[place]];
        int64_t pace = max_i64(axis->stride, -axis->stride);
        int64_t steps = axis->length > 1 ? min_i64(rest / pace, axis->length - 1) : 0;
        rest -= steps * pace;
        indices[order[place]] = axis->stride < 0 ? axis->length - 1 - steps : steps;
    }
    return rest == 0;
}

bool overlap_embed(const struct view *inner, const struct view *outer, struct embedding *out)
{
    int order[MAX_RANK];
    view_order(outer, order);
    if (!find_element(outer, order, inner->offset, out->origin))
        return false;
    for (int k = 0; k < inner->rank; k++) {
        int64_t stride = inner->axes[k].length > 1 ? inner->axes[k].stride : 0;
        if (!find_element(outer, order, inner->offset + stride, out->step[k]))
            return false;
        for (int p = 0; p < outer->rank; p++)
            out->step[k][p] -= out->origin[p];
    }

    for (int p = 0; p < outer->rank; p++) {
        int64_t low = out->origin[p], high = low;
        for (int k = 0; k < inner->rank; k++) {
            int64_t reach;
            if (ckd_mul(&reach, out->step[k][p], inner->axes[k].length - 1) || reach < -low ||
                reach >= outer->axes[p].length - high)
                return false;
            *(reach < 0 ? &low : &high) += reach;
        }
    }
    return true;
}

bool overlap_contains(const struct view *outer, const struct view *inner)
{
    struct view merged;
    struct embedding unused;
    if (view_equal(outer, inner))
        return true;
    simplified(&merged, outer);
    return overlap_embed(inner, &merged, &unused);
}

static bool join_along(struct view *view, const struct view *other, int axis)
{
    int64_t stride = view->axes[axis].stride;
    for (int k = 0; k < view->rank; k++)
        if (view->axes[k].stride != other->axes[k].stride ||
            (k != axis && view->axes[k].length != other->axes[k].length))
            return false;
    if (!stride)
        return false;
    if (other->offset + other->axes[axis].length * stride == view->offset)
        view->offset = other->offset;
    else if (view->offset + view->axes[axis].length * stride != other->offset)
        return false;
    view->axes[axis].length += other->axes[axis].length;
    return true;
}

bool overlap_join(struct view *view, const struct view *other)
{
    if (view->rank != other->rank || !overlap_none(view, other))
        return false;
    for (int k = 0; k < view->rank; k++)
        if (join_along(view, other, k))
            return true;
    return false;
}
