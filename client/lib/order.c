/* lib/order.c: sorting, searching and selecting. */
#include "lib/order.h"

static stride_array flat(stride_array x)
{
    return stride_reshape(x, STRIDE_SHAPE(task_count(x)));
}

stride_array order_sort(struct task *task, int code, stride_array keys, int axis, bool descending,
                        int bits)
{
    struct view view;
    if (!task_view(task, keys, &view))
        return keys;
    int last = view.rank - 1;
    enum type type = code == OP(SORT) ? view.type : TYPE_I64;
    if (!view_count(&view))
        return task_zeros(task, type, &view);
    stride_list rows =
        STRIDE_SHAPE(view_count(&view) / view.axes[axis].length, view.axes[axis].length);
    stride_array moved = task_move(keys, axis, last);
    stride_array result = call_fill(
        (struct request){code, task->name, PARAMETERS(descending, bits)},
        ARRAYS(stride_zeros(task->session, (stride_type)type, rows), stride_reshape(moved, rows)));
    return task_view(task, moved, &view)
               ? task_move(stride_reshape(result, values_shape(&view)), last, axis)
               : moved;
}

/* Each key refines the order of those before it, and counts for more. */
static stride_array refine(struct task *task, stride_array order, stride_array keys, int axis,
                           bool descending)
{
    struct view view;
    if (!task_view(task, keys, &view))
        return keys;
    if (type_info[view.type].kind == KIND_COMPLEX) {
        stride_array real = stride_real(keys), imaginary = stride_imag(keys);
        stride_array class =
            stride_add(stride_multiply(stride_astype(stride_isnan(real), STRIDE_U8), 2),
                       stride_isnan(imaginary));
        order = refine(task, order, imaginary, axis, descending);
        return refine(task, refine(task, order, real, axis, descending), class, axis, false);
    }
    if (!order.session)
        return order_sort(task, OP(ARGSORT), keys, axis, descending, 0);
    keys = stride_take_along_axis(keys, order, axis);
    return stride_take_along_axis(order, order_sort(task, OP(ARGSORT), keys, axis, descending, 0),
                                  axis);
}

stride_array stride_argsort(stride_array x, int64_t axis, bool descending)
{
    struct task task;
    int k;
    if (!task_begin(&task, "argsort", &x, 1) || derive_axis(axis, task.views->rank, &k, &task.err))
        return task_fail(&task);
    return task_end(&task, refine(&task, (stride_array){}, x, k, descending));
}

stride_array stride_sort(stride_array x, int64_t axis, bool descending)
{
    struct task task;
    int k;
    if (!task_begin(&task, "sort", &x, 1) || derive_axis(axis, task.views->rank, &k, &task.err))
        return task_fail(&task);
    return task_end(&task, type_info[task.views->type].kind == KIND_COMPLEX
                               ? stride_sort_by_key(x, x, k, descending)
                               : order_sort(&task, OP(SORT), x, k, descending, 0));
}

stride_array stride_sort_by_key(stride_array keys, stride_array values, int64_t axis,
                                bool descending)
{
    struct task task;
    const struct view *views = task.views;
    int k;
    if (!task_begin(&task, "sort_by_key", ARRAYS(keys, values)) ||
        derive_axis(axis, views->rank, &k, &task.err))
        return task_fail(&task);
    if (views[1].rank != views->rank || views[1].axes[k].length != views->axes[k].length)
        return task_refuse(&task, ERR(VALUE), "keys of shape %s do not match values of shape %s",
                           view_shape_text(views).text, view_shape_text(&views[1]).text);
    return task_end(&task, stride_take_along_axis(
                               values, refine(&task, (stride_array){}, keys, k, descending), k));
}

stride_array stride_lexsort(const stride_array *keys, int count, int64_t axis)
{
    struct task task;
    stride_array order = {};
    int k;
    if (count < 1)
        return order;
    if (!task_begin(&task, "lexsort", keys, count) ||
        derive_axis(axis, task.views->rank, &k, &task.err))
        return task_fail(&task);
    for (int i = 0; i < count; i++) {
        if (!task_view(&task, keys[i], &task.views[1]) ||
            procedure_check_shapes(task.views, &task.views[1], &task.err))
            return task_fail(&task);
        order = refine(&task, order, keys[i], k, false);
    }
    return task_end(&task, order);
}

stride_array(stride_searchsorted)(stride_array sorted, stride_operand values, bool right)
{
    struct task task;
    struct view *keys = task.views, *wanted = keys + 1;
    if (!task_begin(&task, "searchsorted", &sorted, 1))
        return task_fail(&task);
    /* As in NumPy, a number keeps its own type here, so that it is not rounded. */
    stride_array x =
        values.is_scalar ? task_array(&task, values, (enum type)values.type) : values.as.array;
    if (!task_view(&task, x, wanted))
        return task_fail(&task);
    enum type type = type_promote(keys->type, wanted->type);
    stride_array places =
        call_fill((struct request){OP(SEARCHSORTED), PARAMETERS(right)},
                  ARRAYS(stride_zeros(task.session, STRIDE_I64, STRIDE_SHAPE(view_count(wanted))),
                         task_cast(sorted, type), flat(task_cast(x, type))));
    return task_end(&task, stride_reshape(places, values_shape(wanted)));
}

stride_array order_select(struct task *task, stride_array mask, stride_array values, int64_t count)
{
    struct view view = {.type = TYPE_I64};
    if (values.session && !task_view(task, values, &view))
        return values;
    stride_array arrays[] = {
        stride_zeros(task->session, (stride_type)view.type, STRIDE_SHAPE(count)), flat(mask),
        values.session ? flat(values) : values};
    return call_fill((struct request){OP(COMPRESS), task->name}, arrays,
                     2 + (values.session != NULL));
}

stride_array order_compress(struct task *task, stride_array mask, stride_array values)
{
    int64_t count;
    mask = flat(task_cast(mask, TYPE_BOOL));
    return task_read(task, stride_sum(mask, STRIDE_ALL_AXES, false), &count, 1)
               ? order_select(task, mask, values, count)
               : task_failed(task);
}

stride_array stride_flatnonzero(stride_array x)
{
    struct task task;
    if (!task_begin(&task, "nonzero", &x, 1))
        return task_fail(&task);
    return task_end(&task, order_compress(&task, x, (stride_array){}));
}

void order_unravel(stride_array positions, const struct view *shape, stride_array *indices)
{
    for (int k = shape->rank - 1; k; k--) {
        stride_array outer = stride_floor_divide(positions, shape->axes[k].length);
        indices[k] = stride_subtract(positions, stride_multiply(outer, shape->axes[k].length));
        positions = outer;
    }
    *indices = positions;
}

stride_status stride_nonzero(stride_array x, stride_array *indices)
{
    struct task task;
    if (!task_begin(&task, "nonzero", &x, 1))
        return stride_check(*indices = task_fail(&task));
    if (!task.views->rank)
        return stride_check(*indices = task_refuse(&task, ERR(VALUE), "needs at least one axis"));
    order_unravel(order_compress(&task, x, (stride_array){}), task.views, indices);
    return task_end_many(&task, indices, task.views->rank);
}
