/* lib/copies.c: casts, rolls and concatenation. */
#include "lib/task.h"

stride_array stride_astype(stride_array x, stride_type type)
{
    const stride_operand operand = stride_from_array(x);
    return call_create(x.session,
                       &(struct request){.code = OP(ASTYPE), .operands = &operand, .type = type});
}

stride_array stride_copy(stride_array x)
{
    stride_session *session = session_of(x.session);
    const struct array *array;
    struct failure *failure = array_find(session, x, "copy", &array);
    return failure ? array_failed(session, failure, 0)
                   : stride_astype(x, (stride_type)array->view.type);
}

/* As in NumPy, an axis that is named twice gets both shifts. */
static int gather_shifts(const struct view *view, const stride_list *shifts,
                         const stride_list *axes, int64_t *places, struct error *err)
{
    if (axes->count < 0 || axes->count > MAX_RANK ||
        (shifts->count != axes->count && shifts->count != 1))
        return fail(err, ERR(VALUE), "%d shifts for %d axes", shifts->count, axes->count);
    for (int i = 0; i < axes->count; i++) {
        int k;
        if (derive_axis(axes->values[i], view->rank, &k, err))
            return err->status;
        places[k] += shifts->values[shifts->count == 1 ? 0 : i] % max_i64(view->axes[k].length, 1);
    }
    return 0;
}

stride_array stride_roll(stride_array x, stride_list shifts, stride_list axes)
{
    stride_session *session = session_of(x.session);
    const struct array *array;
    struct failure *failure = array_find(session, x, "roll", &array);
    if (failure)
        return array_failed(session, failure, 0);
    if (values_all_axes(&axes)) {
        stride_scope scope = stride_begin(session);
        stride_array flat =
            stride_roll(stride_reshape(x, STRIDE_SHAPE(-1)), shifts, STRIDE_AXES(0));
        return stride_end_with(scope, stride_reshape(flat, values_shape(&array->view)));
    }

    int64_t places[MAX_RANK] = {0};
    struct error err;
    if (gather_shifts(&array->view, &shifts, &axes, places, &err))
        return array_refuse(session, "roll", &err);
    const stride_operand operand = stride_from_array(x);
    return call_create(session, &(struct request){.code = OP(ROLL),
                                                  .operands = &operand,
                                                  .parameter_count = array->view.rank,
                                                  .parameters = places});
}

/* Extends whole by part number i along an axis. */
static int append_part(struct view *whole, const struct view *part, int i, int axis,
                       struct error *err)
{
    bool fits = part->rank == whole->rank;
    for (int k = 0; fits && k < whole->rank; k++)
        fits = k == axis || part->axes[k].length == whole->axes[k].length;
    if (!fits)
        return fail(err, ERR(VALUE),
                    "array %d has shape %s, which does not continue %s along axis %d", i,
                    view_shape_text(part).text, view_shape_text(whole).text, axis);
    whole->type = type_promote(whole->type, part->type);
    whole->axes[axis].length += part->axes[axis].length;
    return view_check_shape(whole, err);
}

stride_array stride_concat(const stride_array *arrays, int count, int64_t axis)
{
    struct task task;
    struct view *whole = task.views, part;
    int k;
    if (count < 1)
        return (stride_array){};
    if (!task_begin(&task, "concat", arrays, count) ||
        derive_axis(axis, whole->rank, &k, &task.err))
        return task_fail(&task);
    for (int i = 1; i < count; i++)
        if (!task_view(&task, arrays[i], &part) || append_part(whole, &part, i, k, &task.err))
            return task_fail(&task);
    /* The result lies as the first array does. An axis that is new goes just outside the next. */
    if (!whole->axes[k].stride)
        whole->axes[k].stride = k + 1 < whole->rank ? whole->axes[k + 1].stride : 1;
    stride_array result = task_zeros_like(&task, *whole, whole, 1);
    int64_t start = 0;
    for (int i = 0; i < count && task_view(&task, arrays[i], &part); i++) {
        stride_array place = task_slice(result, k, start, start + part.axes[k].length);
        stride_assign(place, arrays[i]);
        stride_free(place);
        start += part.axes[k].length;
    }
    return task_end(&task, result);
}
