/* lib/linalg.c: the linear algebra that is made of other calls. */
#include <float.h>
#include <math.h>

#include "lib/matrices.h"
#include "proto/routine.h"

stride_array stride_diagonal(stride_array x, int64_t offset)
{
    struct matrices m;
    if (!matrices_begin(&m, "diagonal", &x, 1, false))
        return task_fail(&m.task);
    struct view view = *m.task.views;
    struct axis rows = matrix_rows(&view), columns = matrix_columns(&view);
    offset = clamp_i64(offset, -m.rows, m.columns);
    int64_t length = min_i64(m.rows + min_i64(offset, 0), m.columns - max_i64(offset, 0));
    if (length && offset && view_count(&view))
        view.offset += offset > 0 ? offset * columns.stride : -offset * rows.stride;
    view.axes[--view.rank - 1] =
        (struct axis){length, length > 1 ? rows.stride + columns.stride : 1};
    return task_end(&m.task, task_viewed(x, &view));
}

stride_array stride_trace(stride_array x, int64_t offset)
{
    stride_scope scope = stride_begin(x.session);
    return stride_end_with(scope, stride_sum(stride_diagonal(x, offset), STRIDE_AXES(-1), false));
}

stride_array stride_outer(stride_array a, stride_array b)
{
    struct task task;
    if (!task_begin(&task, "outer", ARRAYS(a, b)))
        return task_fail(&task);
    if (task.views[0].rank != 1 || task.views[1].rank != 1)
        return task_refuse(&task, ERR(VALUE), "needs two vectors");
    return task_end(&task, stride_multiply(stride_expand_dims(a, 1), b));
}

stride_array stride_cross(stride_array a, stride_array b, int64_t axis)
{
    struct task task;
    stride_array x[] = {a, b}, parts[3];
    int k;
    if (!task_begin(&task, "cross", x, 2))
        return task_fail(&task);
    for (int i = 0; i < 2; i++) {
        if (derive_axis(axis, task.views[i].rank, &k, &task.err))
            return task_fail(&task);
        if (task.views[i].axes[k].length != 3)
            return task_refuse(&task, ERR(VALUE), "axis %d of shape %s must have 3 elements", k,
                               view_shape_text(&task.views[i]).text);
        x[i] = task_move(x[i], k, task.views[i].rank - 1);
    }
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        parts[i] = stride_subtract(
            stride_multiply(stride_at(x[0], "..., %d", next), stride_at(x[1], "..., %d", last)),
            stride_multiply(stride_at(x[0], "..., %d", last), stride_at(x[1], "..., %d", next)));
    }
    return task_end(&task, stride_stack(parts, 3, axis));
}

/* The largest of numbers that are not negative, or 0 if there are none. */
static stride_array largest(stride_array x, stride_list axes, bool keepdims)
{
    return (task_count(x) ? stride_max : stride_sum)(x, axes, keepdims);
}

stride_array stride_vector_norm(stride_array x, double order, stride_list axes, bool keepdims)
{
    struct task task;
    uint32_t mask;
    if (!task_begin(&task, "vector_norm", &x, 1) ||
        values_axes(&axes, task.views->rank, &mask, &task.err))
        return task_fail(&task);
    enum type type = type_is_inexact(task.views->type) ? task.views->type : TYPE_F64;
    x = task_cast(x, type_promote(type, TYPE_F32));
    stride_array sizes = stride_abs(x), norm;
    if (isinf(order))
        norm = (order > 0 ? largest : stride_min)(sizes, axes, keepdims);
    else if (order == 0)
        norm = stride_sum(stride_not_equal(x, 0), axes, keepdims);
    else if (order == 2 && type_info[type].kind == KIND_COMPLEX)
        norm = stride_sqrt(
            stride_sum(stride_real(stride_multiply(stride_conj(x), x)), axes, keepdims));
    else
        norm = stride_pow(stride_sum(stride_pow(sizes, order), axes, keepdims), 1 / order);
    return task_end(&task, task_cast(norm, type_component(type)));
}

stride_array stride_matrix_norm(stride_array x, double order, bool keepdims)
{
    struct matrices m;
    stride_array norm;
    if (!matrices_begin(&m, "matrix_norm", &x, 1, false))
        return task_fail(&m.task);
    if (order == STRIDE_FROBENIUS)
        return task_end(&m.task, stride_vector_norm(x, 2, STRIDE_AXES(-2, -1), keepdims));
    if (order == STRIDE_NUCLEAR || fabs(order) == 2)
        norm = stride_svdvals(x);
    else if (fabs(order) == 1 || isinf(order))
        norm = stride_vector_norm(x, 1, STRIDE_AXES(isinf(order) ? -1 : -2), false);
    else
        return task_refuse(&m.task, ERR(VALUE), "a matrix has no norm of order %g", order);
    norm = (order == STRIDE_NUCLEAR ? stride_sum
            : order > 0             ? largest
                                    : stride_min)(norm, STRIDE_AXES(-1), keepdims);
    return task_end(&m.task, keepdims ? stride_expand_dims(norm, -1) : norm);
}

/* Which singular values count. */
static stride_array significant(const struct matrices *m, stride_array values, stride_operand rtol)
{
    double epsilon = type_component(m->type) == TYPE_F32 ? FLT_EPSILON : DBL_EPSILON;
    stride_array share = task_array(&m->task, rtol, type_component(m->type));
    share =
        stride_where(stride_less(share, 0), epsilon * (double)max_i64(m->rows, m->columns), share);
    return stride_greater(values, stride_multiply(stride_expand_dims(share, -1),
                                                  largest(values, STRIDE_AXES(-1), true)));
}

stride_array(stride_matrix_rank)(stride_array x, stride_operand rtol)
{
    struct matrices m;
    if (!matrices_begin(&m, "matrix_rank", &x, 1, false))
        return task_fail(&m.task);
    return task_end(&m.task,
                    stride_sum(significant(&m, stride_svdvals(x), rtol), STRIDE_AXES(-1), false));
}

stride_array(stride_pinv)(stride_array x, stride_operand rtol)
{
    struct matrices m;
    if (!matrices_begin(&m, "pinv", &x, 1, false))
        return task_fail(&m.task);
    stride_svd_result svd = stride_svd(stride_conj(task_cast(x, m.type)), false);
    stride_array inverses = stride_where(significant(&m, svd.s, rtol), stride_reciprocal(svd.s), 0);
    return task_end(&m.task, stride_matmul(stride_matrix_transpose(svd.vh),
                                           stride_multiply(stride_expand_dims(inverses, -1),
                                                           stride_matrix_transpose(svd.u))));
}

stride_array stride_matrix_power(stride_array x, int64_t n)
{
    struct matrices m;
    stride_array power = {};
    if (!matrices_begin(&m, "matrix_power", &x, 1, true))
        return task_fail(&m.task);
    if (!n)
        x = stride_broadcast_to(
            stride_eye(m.task.session, (stride_type)m.task.views->type, m.rows, m.rows, 0),
            values_shape(m.task.views));
    x = n < 0 ? stride_inv(x) : stride_copy(x);
    for (uint64_t left = n < 0 ? -(uint64_t)n : (uint64_t)n; left > 1; left /= 2) {
        stride_array root = x, before = power;
        if (left % 2)
            power = before.session ? stride_matmul(before, x) : stride_index(x, NULL, 0);
        x = stride_matmul(root, root);
        stride_free(root);
        if (left % 2)
            stride_free(before);
    }
    return task_end(&m.task, power.session ? stride_matmul(power, x) : x);
}
