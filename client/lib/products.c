/* lib/products.c: products of matrices, tensors and vectors, and convolutions. */
#include <stdlib.h>

#include "lib/task.h"
#include "proto/routine.h"

/* In a batch of products that are no larger, a library's cost for each would outweigh the work. */
enum { MOST_SUMMED_TERMS = 128 };

/* float16 sums in float32, as it does in NumPy. */
static enum type working_type(enum type type)
{
    return type == TYPE_F16 ? TYPE_F32 : type;
}

static enum type common_type(const struct task *task)
{
    return type_promote(task->views[0].type, task->views[1].type);
}

static stride_array refuse_shapes(struct task *task, const char *why)
{
    return task_refuse(task, ERR(VALUE), "shapes %s and %s %s", view_shape_text(task->views).text,
                       view_shape_text(&task->views[1]).text, why);
}

/* Sums products along the last axis, by a reduction that they fuse into. */
static stride_array sum_along(stride_array a, stride_array b, enum type type)
{
    stride_array terms =
        stride_multiply(task_cast(a, working_type(type)), task_cast(b, working_type(type)));
    return task_cast(stride_sum(terms, STRIDE_AXES(-1), false), type);
}

stride_array stride_vecdot(stride_array a, stride_array b, int64_t axis)
{
    struct task task;
    const struct view *views = task.views;
    int k[2];
    if (!task_begin(&task, "vecdot", ARRAYS(a, b)) ||
        derive_axis(axis, views[0].rank, &k[0], &task.err) ||
        derive_axis(axis, views[1].rank, &k[1], &task.err))
        return task_fail(&task);
    if (views[0].axes[k[0]].length != views[1].axes[k[1]].length)
        return refuse_shapes(&task, "differ on the summed axis");
    a = task_move(type_info[views->type].kind == KIND_COMPLEX ? stride_conj(a) : a, k[0],
                  views->rank - 1);
    return task_end(&task, sum_along(a, task_move(b, k[1], views[1].rank - 1), common_type(&task)));
}

/* SUM_PRODUCTS into a dense result, with a and b as its views say. */
static stride_array sum_products(const struct task *task, stride_array result, stride_array a,
                                 const struct view *a_view, stride_array b,
                                 const struct view *b_view)
{
    const struct axis *axes = b_view->axes;
    stride_array rows = call_fill(
        (struct request){OP(SUM_PRODUCTS), task->name},
        ARRAYS(stride_reshape(result, STRIDE_SHAPE(axes[0].length, axes[1].length, axes[4].length)),
               task_viewed(a, a_view), task_viewed(b, b_view)));
    return task_count(rows) ? result : rows;
}

/* A copy, unless the last axis is dense already. */
static stride_array with_dense_rows(struct task *task, stride_array x, struct view *view)
{
    if (!task_view(task, x, view) || matrix_columns(view).stride == 1)
        return x;
    stride_array copy = task_zeros(task, view->type, view);
    if (task_view(task, copy, view))
        stride_assign(copy, x);
    return copy;
}

/* The factors have the product's leading axes. */
static stride_array multiply_exactly(struct task *task, stride_array product, stride_array a,
                                     stride_array b, int64_t m, int64_t k, int64_t n)
{
    struct view x, y;
    a = stride_reshape(a, STRIDE_SHAPE(-1, m, k));
    b = stride_reshape(b, STRIDE_SHAPE(-1, k, n));
    if (!task_view(task, a, &x) || !task_view(task, b, &y))
        return task_failed(task);
    return sum_products(
        task, product, a,
        &(struct view){x.offset, x.type, 4, {x.axes[0], x.axes[1], {1}, x.axes[2]}}, b,
        &(struct view){y.offset, y.type, 5, {y.axes[0], {m}, {1}, y.axes[1], y.axes[2]}});
}

static stride_array stretch(stride_array x, const struct view *batch, int64_t rows, int64_t columns)
{
    stride_list shape = values_shape(batch);
    shape.values[shape.count++] = rows;
    shape.values[shape.count++] = columns;
    return stride_broadcast_to(x, shape);
}

/* Of operands with two axes or more. Leaves the task open. */
static stride_array multiply(struct task *task, stride_array a, stride_array b)
{
    struct view batch, other, unused;
    if (!task_view(task, a, &batch) || !task_view(task, b, &other))
        return task_failed(task);
    int64_t m = matrix_rows(&batch).length, k = matrix_columns(&batch).length,
            n = matrix_columns(&other).length;
    enum type type = common_type(task), working = working_type(type);
    batch.rank -= 2;
    other.rank -= 2;
    if (derive_common_shape(&batch, &other, &task->err))
        return task_failed(task);
    if (m == 1 && n == 1)
        return stride_expand_dims(sum_along(a, stride_matrix_transpose(b), type), -1);
    struct view shape = batch;
    shape.axes[shape.rank++].length = m;
    shape.axes[shape.rank++].length = n;
    stride_array product = task_zeros(task, working, &shape);
    if (!k || !task_count(product))
        return task_cast(product, type);
    if (view_count(&other) >= MANY_MATRICES && m * n <= MOST_SUMMED_TERMS / k &&
        shape.rank < MAX_RANK) {
        stride_assign(product,
                      sum_along(stride_expand_dims(a, -2),
                                stride_expand_dims(stride_matrix_transpose(b), -3), working));
        return task_cast(product, type);
    }
    a = stretch(task_cast(a, working), &batch, m, k);
    b = task_cast(b, working);
    if (!routine_takes(working))
        return multiply_exactly(task, product, a,
                                stretch(with_dense_rows(task, b, &unused), &batch, k, n), m, k, n);
    return task_cast(
        call_fill((struct request){OP(MATMUL)}, ARRAYS(product, a, stretch(b, &batch, k, n))),
        type);
}

stride_array stride_matmul(stride_array a, stride_array b)
{
    struct task task;
    const struct view *views = task.views;
    if (!task_begin(&task, "matmul", ARRAYS(a, b)))
        return task_fail(&task);
    if (!views[0].rank || !views[1].rank ||
        matrix_columns(views).length != views[1].axes[max_i64(views[1].rank - 2, 0)].length)
        return refuse_shapes(&task, "cannot be multiplied");
    stride_array product = multiply(&task, views[0].rank > 1 ? a : stride_expand_dims(a, 0),
                                    views[1].rank > 1 ? b : stride_expand_dims(b, 1));
    if (views[0].rank == 1)
        product = stride_squeeze(product, STRIDE_AXES(-2));
    return task_end(&task, views[1].rank > 1 ? product : stride_squeeze(product, STRIDE_AXES(-1)));
}

/* x as a matrix, with the summed axes as its columns. Appends the others to the shape. */
static stride_array as_matrix(stride_array x, const struct view *view, const stride_list *summed,
                              uint32_t mask, stride_list *shape)
{
    stride_list order = {};
    int64_t rows = 1, columns = 1;
    for (int k = 0; k < view->rank; k++) {
        *(mask >> k & 1 ? &columns : &rows) *= view->axes[k].length;
        if (mask >> k & 1)
            continue;
        order.values[order.count++] = k;
        if (shape->count++ < MAX_RANK)
            shape->values[shape->count - 1] = view->axes[k].length;
    }
    for (int i = 0; i < summed->count; i++)
        order.values[order.count++] = summed->values[i];
    return stride_reshape(stride_permute_dims(x, order), STRIDE_SHAPE(rows, columns));
}

stride_array stride_tensordot(stride_array a, stride_array b, stride_list a_axes,
                              stride_list b_axes)
{
    struct task task;
    const struct view *views = task.views;
    uint32_t masks[2];
    stride_list shape = {};
    if (!task_begin(&task, "tensordot", ARRAYS(a, b)) ||
        values_axes(&a_axes, views[0].rank, &masks[0], &task.err) ||
        values_axes(&b_axes, views[1].rank, &masks[1], &task.err))
        return task_fail(&task);
    bool fit = a_axes.count == b_axes.count && a_axes.count >= 0;
    for (int i = 0; fit && i < a_axes.count; i++)
        fit = views[0].axes[modulo(a_axes.values[i], views[0].rank)].length ==
              views[1].axes[modulo(b_axes.values[i], views[1].rank)].length;
    if (!fit)
        return refuse_shapes(&task, "differ on the summed axes");
    a = as_matrix(a, views, &a_axes, masks[0], &shape);
    b = stride_matrix_transpose(as_matrix(b, &views[1], &b_axes, masks[1], &shape));
    return task_end(&task, stride_reshape(multiply(&task, a, b), shape));
}

/* Of matrices, giving a part of the full convolution. */
static stride_array convolve(struct task *task, stride_array x, stride_array kernel,
                             const int64_t start[2], const int64_t shape[2])
{
    struct view signal, weights;
    stride_list before = {2}, after = {2};
    kernel = stride_flip(kernel, STRIDE_ALL_AXES);
    if (!task_view(task, x, &signal) || !task_view(task, kernel, &weights))
        return task_failed(task);
    for (int k = 0; k < 2; k++) {
        int64_t lead = weights.axes[k].length - 1 - start[k];
        x = lead < 0 ? task_slice(x, k, -lead, STRIDE_OPEN) : x;
        before.values[k] = max_i64(lead, 0);
        after.values[k] = max_i64(start[k] + shape[k] - signal.axes[k].length, 0);
    }
    if (before.values[0] || before.values[1] || after.values[0] || after.values[1])
        x = stride_pad(x, before, after, STRIDE_PAD_CONSTANT, 0);
    x = with_dense_rows(task, x, &signal);
    const struct axis *w = weights.axes, *s = signal.axes;
    return sum_products(
        task,
        stride_zeros(task->session, (stride_type)weights.type, STRIDE_SHAPE(shape[0], shape[1])),
        kernel, &(struct view){weights.offset, weights.type, 4, {{1}, {shape[0]}, w[0], w[1]}}, x,
        &(struct view){signal.offset,
                       signal.type,
                       5,
                       {{1},
                        {shape[0], s[0].stride},
                        {w[0].length, s[0].stride},
                        {w[1].length, 1},
                        {shape[1], 1}}});
}

stride_array stride_convolve(stride_array x, stride_array kernel, stride_convolution mode)
{
    struct task task;
    const struct view *views = task.views;
    int64_t start[2] = {}, shape[2] = {1, 1};
    bool holds = true, fits = true;
    if (!task_begin(&task, "convolve", ARRAYS(x, kernel)))
        return task_fail(&task);
    int rank = views->rank;
    if ((unsigned)mode > STRIDE_VALID)
        return task_refuse(&task, ERR(VALUE), "unknown mode %d", (int)mode);
    if (rank < 1 || rank > 2 || views[1].rank != rank || !view_count(views) ||
        !view_count(views + 1))
        return refuse_shapes(&task, "must be two vectors or two matrices, and not empty");
    for (int k = 0; k < rank; k++) {
        int64_t n = views[0].axes[k].length, m = views[1].axes[k].length;
        holds &= n >= m;
        fits &= n <= m;
        start[k + 2 - rank] = mode == STRIDE_FULL   ? 0
                              : mode == STRIDE_SAME ? (m - 1) / 2
                                                    : min_i64(n, m) - 1;
        shape[k + 2 - rank] = mode == STRIDE_FULL   ? n + m - 1
                              : mode == STRIDE_SAME ? n
                                                    : llabs(n - m) + 1;
    }
    if (mode == STRIDE_VALID && !holds && !fits)
        return refuse_shapes(&task, "have no valid part, since neither holds the other");
    enum type type = common_type(&task);
    stride_array operands[] = {x, kernel};
    for (int i = 0; i < 2; i++)
        operands[i] = task_cast(rank > 1 ? operands[i] : stride_expand_dims(operands[i], 0),
                                working_type(type));
    /* The work goes with the size of the second operand. */
    bool swaps = view_count(views) < view_count(views + 1);
    stride_array result =
        task_cast(convolve(&task, operands[swaps], operands[!swaps], start, shape), type);
    return task_end(&task, rank > 1 ? result : stride_squeeze(result, STRIDE_AXES(0)));
}
