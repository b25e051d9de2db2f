/* lib/task.c: a call that is made of other calls. */
#include "lib/task.h"

void task_begin_on(struct task *task, const char *name, stride_session *session)
{
    task->session = session_of(session);
    task->scope = stride_begin(task->session);
    task->name = name;
    task->failure = NULL;
}

bool task_begin(struct task *task, const char *name, const stride_array *arrays, int count)
{
    struct view unkept;
    task_begin_on(task, name, array_session(arrays, count));
    for (int i = 0; i < count; i++)
        task->failure = failure_earlier(task->failure, array_failure(task->session, arrays[i]));
    for (int i = 0; i < count; i++)
        if (task->failure ||
            !task_view(task, arrays[i], i < TASK_VIEWS ? &task->views[i] : &unkept))
            return false;
    return true;
}

stride_array task_end(struct task *task, stride_array result)
{
    return stride_end_with(task->scope, result);
}

struct failure *task_failure(struct task *task)
{
    return task->failure ? task->failure : session_raise(task->session, task->name, &task->err);
}

stride_array task_failed(struct task *task)
{
    return array_failed(task->session, task_failure(task), 0);
}

stride_array task_fail(struct task *task)
{
    return task_end(task, task_failed(task));
}

stride_status task_end_many(struct task *task, stride_array *results, int count)
{
    struct view view;
    bool failed = false;
    for (int i = 0; !failed && i < count; i++)
        failed = results[i].session && !task_view(task, results[i], &view);
    for (int i = 0; failed && i < count; i++)
        results[i] = task_failed(task);
    array_end_scope(task->scope, results, count);
    return failed ? session_report(task->session, task->failure) : STRIDE_OK;
}

stride_status task_fail_write(struct task *task, stride_array target)
{
    stride_status status =
        array_fail_write(task->session, array_get(task->session, target), task_failure(task));
    stride_end(task->scope);
    return status;
}

bool task_view(struct task *task, stride_array x, struct view *out)
{
    const struct array *array;
    struct failure *failure = array_find(task->session, x, task->name, &array);
    if (failure)
        task->failure = failure;
    else
        view_copy(out, &array->view);
    return !failure;
}

bool task_read(struct task *task, stride_array x, int64_t *out, int count)
{
    stride_session *session = task->session;
    if (!stride_read(x, out, (size_t)count * sizeof *out))
        return true;
    task->failure = session_death(session) ? &session->death : session->latest;
    return false;
}

int64_t task_count(stride_array x)
{
    const struct array *array = array_get(session_of(x.session), x);
    return array && !array->failure ? view_count(&array->view) : 0;
}

stride_array task_viewed(stride_array x, const struct view *view)
{
    const struct array *array = array_get(session_of(x.session), x);
    return array && !array->failure ? array_new(x.session, array->base, view) : x;
}

stride_array task_zeros(const struct task *task, enum type type, const struct view *shape)
{
    return stride_zeros(task->session, (stride_type)type, values_shape(shape));
}

stride_array task_zeros_like(struct task *task, struct view result, const struct view *views,
                             int count)
{
    const struct view *list[TASK_VIEWS];
    if (view_check_shape(&result, &task->err))
        return task_failed(task);
    for (int i = 0; i < count; i++)
        list[i] = &views[i];
    check_lay_out(&result, list, count);
    return task_viewed(
        stride_zeros(task->session, (stride_type)result.type, STRIDE_SHAPE(view_count(&result))),
        &result);
}

stride_array task_cast(stride_array x, enum type type)
{
    const struct array *array = array_get(session_of(x.session), x);
    return array && (array->failure || array->view.type == type)
               ? x
               : stride_astype(x, (stride_type)type);
}

stride_array task_array(const struct task *task, stride_operand value, enum type type)
{
    return value.is_scalar ? stride_full(task->session, (stride_type)type, STRIDE_SHAPE(), value)
                           : task_cast(value.as.array, type);
}

stride_array task_slice(stride_array x, int axis, int64_t start, int64_t stop)
{
    stride_slice slices[MAX_RANK];
    for (int k = 0; k < axis; k++)
        slices[k] = (stride_slice){STRIDE_SLICE, 0, STRIDE_OPEN, 1};
    slices[axis] = (stride_slice){STRIDE_SLICE, start, stop, 1};
    return stride_index(x, slices, axis + 1);
}

stride_array task_move(stride_array x, int from, int to)
{
    const struct array *array = array_get(session_of(x.session), x);
    stride_list order = {array && !array->failure ? array->view.rank : 0};
    for (int k = 0, next = 0; k < order.count; k++) {
        next += next == from;
        order.values[k] = k == to ? from : next++;
    }
    return stride_permute_dims(x, order);
}

stride_array task_positions(const struct task *task, int64_t length, int axis, int rank)
{
    stride_list shape = {rank};
    for (int k = 0; k < rank; k++)
        shape.values[k] = k == axis ? length : 1;
    return stride_reshape(call_create(task->session, &(struct request){.code = OP(IOTA),
                                                                       .parameter_count = 1,
                                                                       .parameters = &length}),
                          shape);
}
