/* lib/arrange.c: arrays made by repeating, padding, stacking and masking others. */
#include <stdckdint.h>
#include <stdlib.h>

#include "lib/task.h"

stride_array stride_stack(const stride_array *arrays, int count, int64_t axis)
{
    struct task task;
    int k;
    if (count < 1)
        return (stride_array){};
    if (!task_begin(&task, "stack", arrays, count) ||
        derive_axis(axis, task.views->rank + 1, &k, &task.err))
        return task_fail(&task);
    stride_array *parts = calloc((size_t)count, sizeof *parts);
    if (!parts)
        return task_refuse(&task, ERR(MEMORY), "the host has no room for %d handles", count);
    int made = 0;
    for (; made < count && task_view(&task, arrays[made], &task.views[1]) &&
           !procedure_check_shapes(task.views, &task.views[1], &task.err);
         made++)
        parts[made] = stride_expand_dims(arrays[made], k);
    stride_array result = made < count ? task_failed(&task) : stride_concat(parts, count, k);
    free(parts);
    return task_end(&task, result);
}

/* Repeats each position on an axis, or the whole axis. */
static stride_array repeat_evenly(struct task *task, stride_array x, int axis, int64_t times,
                                  bool whole)
{
    struct view view;
    int64_t outer = 1, inner = 1;
    if (!task_view(task, x, &view))
        return x;
    for (int k = 0; k < view.rank; k++)
        *(k < axis + !whole ? &outer : &inner) *= view.axes[k].length;
    if (times < 0 || ckd_mul(&view.axes[axis].length, view.axes[axis].length, times)) {
        error_set(&task->err, times < 0 ? ERR(VALUE) : ERR(RANGE), "cannot repeat %lld times",
                  (long long)times);
        return task_failed(task);
    }
    stride_array result = task_zeros(task, view.type, &view);
    if (task_count(result))
        stride_assign(stride_reshape(result, STRIDE_SHAPE(outer, times, inner)),
                      stride_reshape(x, STRIDE_SHAPE(outer, 1, inner)));
    return result;
}

stride_array stride_tile(stride_array x, stride_list repetitions)
{
    struct task task;
    if (!task_begin(&task, "tile", &x, 1))
        return task_fail(&task);
    if (repetitions.count < 0 || repetitions.count > MAX_RANK)
        return task_refuse(&task, ERR(VALUE), "takes 0 to %d repetitions", MAX_RANK);
    int rank = task.views->rank;
    for (x = stride_copy(x); rank < repetitions.count; rank++)
        x = stride_expand_dims(x, 0);
    for (int i = 1; i <= repetitions.count; i++)
        if (repetitions.values[repetitions.count - i] != 1)
            x = repeat_evenly(&task, x, rank - i, repetitions.values[repetitions.count - i], true);
    return task_end(&task, x);
}

static stride_array repeat_each(struct task *task, stride_array x, stride_array repeats, int axis)
{
    struct view view;
    int64_t length = task->views->axes[axis].length, found[3] = {};
    if (!task_view(task, repeats, &view))
        return task_fail(task);
    if (type_is_inexact(view.type))
        return task_refuse(task, ERR(TYPE), "the repeats must be integers");
    if (view.rank > 1 || (view_count(&view) != 1 && view_count(&view) != length))
        return task_refuse(task, ERR(VALUE), "repeats of shape %s do not match an axis of %lld",
                           view_shape_text(&view).text, (long long)length);
    repeats = stride_broadcast_to(task_cast(repeats, TYPE_I64), STRIDE_SHAPE(length));
    stride_array ends = stride_cumulative_sum(repeats, 0, NULL);
    /* A sum that overflows has passed the limit on its way, unless one term is over it. */
    if (length && !task_read(task,
                             stride_concat(ARRAYS(stride_min(repeats, STRIDE_ALL_AXES, true),
                                                  stride_max(repeats, STRIDE_ALL_AXES, true),
                                                  stride_max(ends, STRIDE_ALL_AXES, true)),
                                           0),
                             found, COUNT_OF(found)))
        return task_fail(task);
    if (found[0] < 0 || max_i64(found[1], found[2]) > MAX_ELEMENTS)
        return task_refuse(task, found[0] < 0 ? ERR(VALUE) : ERR(RANGE), "cannot repeat %lld times",
                           (long long)(found[0] < 0 ? found[0] : max_i64(found[1], found[2])));
    /* A position takes the element whose number is that of the runs that end at or before it. */
    stride_array ending = stride_zeros(task->session, length > INT32_MAX ? STRIDE_I64 : STRIDE_I32,
                                       STRIDE_SHAPE(found[2] + 1));
    if (task_count(ending))
        stride_set(ending, "@", &ends, 1, STRIDE_ADD);
    stride_array ended = stride_cumulative_sum(stride_at(ending, ":-1"), 0,
                                               &(stride_scan_options){.keep_type = true});
    return task_end(task, stride_take(x, ended, axis));
}

stride_array(stride_repeat)(stride_array x, stride_operand repeats, int64_t axis)
{
    struct task task;
    int k;
    if (!task_begin(&task, "repeat", &x, 1) || derive_axis(axis, task.views->rank, &k, &task.err))
        return task_fail(&task);
    if (!repeats.is_scalar)
        return repeat_each(&task, x, repeats.as.array, k);
    if (repeats.type > STRIDE_U64)
        return task_refuse(&task, ERR(TYPE), "the repeats must be integers");
    return task_end(&task, repeat_evenly(&task, x, k, repeats.as.integer, false));
}

stride_status stride_meshgrid(const stride_array *vectors, int count, bool matrix_order,
                              stride_array *results)
{
    struct task task;
    stride_list shape = {count}, own = {count};
    if (count < 1)
        return STRIDE_OK;
    bool fit =
        task_begin(&task, "meshgrid", vectors, count) &&
        !(count > MAX_RANK && fail(&task.err, ERR(RANGE), "takes up to %d vectors", MAX_RANK));
    for (int i = 0; fit && i < count; i++)
        shape.values[i < 2 && count > 1 && !matrix_order ? !i : i] = task_count(vectors[i]);
    for (int i = 0; i < count; i++) {
        for (int k = 0; fit && k < count; k++)
            own.values[k] =
                k == (i < 2 && count > 1 && !matrix_order ? !i : i) ? shape.values[k] : 1;
        results[i] = fit ? stride_copy(stride_broadcast_to(stride_reshape(vectors[i], own), shape))
                         : task_failed(&task);
    }
    return task_end_many(&task, results, count);
}

static stride_array triangle(const char *name, stride_array x, int64_t diagonal, bool upper)
{
    struct task task;
    const struct view *view = task.views;
    if (!task_begin(&task, name, &x, 1))
        return task_fail(&task);
    if (!view->rank)
        return task_refuse(&task, ERR(VALUE), "needs at least one axis");
    /* A vector stands for each row of a square matrix. */
    stride_array above =
        stride_subtract(task_positions(&task, view->axes[view->rank - 1].length, 1, 2),
                        task_positions(&task, view->axes[max_i64(view->rank - 2, 0)].length, 0, 2));
    return task_end(&task, stride_where(upper ? stride_greater_equal(above, diagonal)
                                              : stride_less_equal(above, diagonal),
                                        x, (bool)false));
}

stride_array stride_tril(stride_array x, int64_t diagonal)
{
    return triangle("tril", x, diagonal, false);
}

stride_array stride_triu(stride_array x, int64_t diagonal)
{
    return triangle("triu", x, diagonal, true);
}

stride_array stride_diff(stride_array x, int64_t axis, int64_t order)
{
    struct task task;
    int k;
    if (!task_begin(&task, "diff", &x, 1) || derive_axis(axis, task.views->rank, &k, &task.err))
        return task_fail(&task);
    if (order < 0)
        return task_refuse(&task, ERR(VALUE), "the order %lld is negative", (long long)order);
    x = stride_copy(x);
    for (int64_t done = 0; done < order && done < task.views->axes[k].length; done++) {
        stride_scope step = stride_begin(task.session);
        stride_array later = task_slice(x, k, 1, STRIDE_OPEN), earlier = task_slice(x, k, 0, -1);
        stride_free(x);
        x = stride_end_with(step, task.views->type == TYPE_BOOL ? stride_not_equal(later, earlier)
                                                                : stride_subtract(later, earlier));
    }
    return task_end(&task, x);
}

/* Where the elements of a padded axis come from. */
static stride_array pad_sources(const struct task *task, int axis, int64_t before, int64_t after,
                                stride_padding mode)
{
    int64_t length = task->views->axes[axis].length, total = before + length + after;
    int64_t period = mode == STRIDE_PAD_WRAP ? length : 2 * (length - (mode == STRIDE_PAD_REFLECT));
    stride_array at = stride_subtract(task_positions(task, total, 0, 1), before);
    if (mode == STRIDE_PAD_EDGE || length < 2)
        return stride_clip(at, 0, length - 1);
    /* Dividing is slow, and only a padding of several periods needs it. */
    at = before > period || after > period
             ? stride_remainder(at, period)
             : stride_add(at, stride_where(stride_less(at, 0), period,
                                           stride_where(stride_less(at, period), 0, -period)));
    return mode == STRIDE_PAD_WRAP
               ? at
               : stride_minimum(at, stride_subtract(period - (mode == STRIDE_PAD_SYMMETRIC), at));
}

static int spread_widths(stride_list *widths, int rank, struct error *err)
{
    if (widths->count != 1 && widths->count != rank)
        return fail(err, ERR(VALUE), "%d widths for %d axes", widths->count, rank);
    for (int k = 0; k < rank; k++) {
        widths->values[k] = widths->values[widths->count == 1 ? 0 : k];
        if ((uint64_t)widths->values[k] > MAX_ELEMENTS)
            return fail(err, ERR(VALUE), "cannot pad by %lld", (long long)widths->values[k]);
    }
    return 0;
}

/* Fills one side of an axis: all over on the axes before it, and within x on those after. */
static void pad_side(const struct task *task, stride_array result, const stride_slice *inner,
                     int axis, bool is_after, stride_array x, const stride_array *sources,
                     stride_operand value)
{
    stride_slice slices[MAX_RANK];
    stride_array indices[MAX_RANK];
    int rank = task->views->rank;
    for (int k = 0; k < rank; k++)
        slices[k] = k > axis ? inner[k] : (stride_slice){STRIDE_SLICE, 0, STRIDE_OPEN, 1};
    slices[axis].start = is_after ? inner[axis].stop : 0;
    slices[axis].stop = is_after ? STRIDE_OPEN : inner[axis].start;
    stride_array side = stride_index(result, slices, rank);
    if (!task_count(side))
        return;
    for (int k = 0; sources && k <= axis; k++) {
        indices[k] = task_slice(sources[k], 0, slices[k].start, slices[k].stop);
        for (int later = k; later < axis; later++)
            indices[k] = stride_expand_dims(indices[k], -1);
        slices[k].kind = STRIDE_ARRAY;
    }
    stride_assign(side,
                  sources ? stride_from_array(stride_gather(x, slices, axis + 1, indices)) : value);
}

stride_array(stride_pad)(stride_array x, stride_list before, stride_list after, stride_padding mode,
                         stride_operand value)
{
    struct task task;
    const struct view *view = task.views;
    stride_slice inner[MAX_RANK] = {};
    stride_array sources[MAX_RANK] = {};
    if (!task_begin(&task, "pad", &x, 1) || spread_widths(&before, view->rank, &task.err) ||
        spread_widths(&after, view->rank, &task.err) ||
        (!mode && !task_view(&task, task_array(&task, value, view->type), &task.views[1])))
        return task_fail(&task);
    if ((unsigned)mode > STRIDE_PAD_SYMMETRIC)
        return task_refuse(&task, ERR(VALUE), "unknown kind of padding %d", (int)mode);
    struct view padded = *view;
    for (int k = 0; k < view->rank; k++) {
        int64_t length = view->axes[k].length, start = before.values[k];
        padded.axes[k].length += start + after.values[k];
        inner[k] = (stride_slice){STRIDE_SLICE, start, start + length, 1};
        if (mode && !length && padded.axes[k].length)
            return task_refuse(&task, ERR(VALUE), "axis %d has no elements to pad with", k);
    }
    stride_array result = task_zeros_like(&task, padded, &padded, 1);
    if (!task_count(result))
        return task_end(&task, result);
    for (int k = 0; mode && k < view->rank; k++)
        sources[k] = pad_sources(&task, k, before.values[k], after.values[k], mode);
    /* In this order the planner sees that the zeros are all overwritten. */
    for (int side = 2 * view->rank - 1; side >= 0; side--)
        pad_side(&task, result, inner, side / 2, side % 2, x, mode ? sources : NULL, value);
    stride_assign(stride_index(result, inner, view->rank), x);
    return task_end(&task, result);
}
