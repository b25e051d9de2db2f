/* lib/counting.c: distinct values, and how many fall in each bin. */
#include "lib/order.h"

static stride_array first_of_runs(struct task *task, stride_array sorted, bool equal_nan)
{
    stride_array firsts = stride_ones(task->session, STRIDE_BOOL, STRIDE_SHAPE(task_count(sorted)));
    stride_array before = stride_at(sorted, ":-1"),
                 differs = stride_not_equal(stride_at(sorted, "1:"), before);
    stride_assign(stride_at(firsts, "1:"),
                  equal_nan ? stride_logical_and(differs, stride_logical_not(stride_isnan(before)))
                            : differs);
    return firsts;
}

stride_unique stride_unique_with(stride_array x, stride_unique_options options)
{
    struct task task;
    stride_array results[4] = {}, order = {};
    int64_t count;
    if (!task_begin(&task, "unique", &x, 1)) {
        results[0] = task_failed(&task);
        task_end_many(&task, results, COUNT_OF(results));
        return (stride_unique){results[0], results[1], results[2], results[3]};
    }
    int64_t length = view_count(task.views);
    stride_array flat = stride_reshape(x, STRIDE_SHAPE(length));
    if (options.indices || options.inverse_indices)
        order = stride_argsort(flat, 0, false);
    stride_array sorted = order.session ? stride_take(flat, order, 0) : stride_sort(flat, 0, false);
    stride_array firsts = first_of_runs(&task, sorted, options.equal_nan);
    results[0] = order_compress(&task, firsts, sorted);
    count = task_count(results[0]);
    if (options.indices)
        results[1] = order_select(&task, firsts, order, count);
    if (options.inverse_indices) {
        stride_array inverse = stride_zeros(task.session, STRIDE_I64, STRIDE_SHAPE(length));
        stride_set(inverse, "@", &order, stride_subtract(stride_cumulative_sum(firsts, 0, NULL), 1),
                   STRIDE_SET);
        results[2] = stride_reshape(inverse, values_shape(task.views));
    }
    if (options.counts)
        results[3] = stride_diff(
            stride_concat(ARRAYS(order_select(&task, firsts, (stride_array){}, count),
                                 stride_full(task.session, STRIDE_I64, STRIDE_SHAPE(1), length)),
                          0),
            0, 1);
    task_end_many(&task, results, COUNT_OF(results));
    return (stride_unique){results[0], results[1], results[2], results[3]};
}

stride_array stride_unique_values(stride_array x)
{
    return stride_unique_with(x, (stride_unique_options){}).values;
}

stride_unique stride_unique_counts(stride_array x)
{
    return stride_unique_with(x, (stride_unique_options){.counts = true});
}

stride_unique stride_unique_inverse(stride_array x)
{
    return stride_unique_with(x, (stride_unique_options){.inverse_indices = true});
}

stride_unique stride_unique_all(stride_array x)
{
    return stride_unique_with(x, (stride_unique_options){true, true, true});
}

/* The weights, if there are any, are the task's last view. */
static bool begin_counting(struct task *task, const char *name, const stride_array *arrays,
                           int count)
{
    bool weighted = arrays[count - 1].session;
    return task_begin(task, name, arrays, count - !weighted) &&
           !(weighted && procedure_check_shapes(task->views, &task->views[count - 1], &task->err));
}

static stride_array add_up(const struct task *task, stride_array bins, int64_t count,
                           stride_array weights, enum type type)
{
    stride_array sums = stride_zeros(task->session, (stride_type)type, STRIDE_SHAPE(count));
    if (task_count(sums))
        stride_set(sums, "@", &bins,
                   weights.session ? stride_from_array(weights) : stride_from_int(1), STRIDE_ADD);
    return sums;
}

/* Without its sign, a negative element is the highest, so one pass finds that too. */
static stride_array highest_bits(stride_array x, enum type type)
{
    stride_scope scope = stride_begin(x.session);
    stride_array bits = task_cast(x, type_find(KIND_UNSIGNED, type_info[type].size));
    return stride_end_with(
        scope, task_cast(task_cast(stride_max(bits, STRIDE_ALL_AXES, false), type), TYPE_I64));
}

stride_array stride_bincount(stride_array x, stride_array weights, int64_t least_length)
{
    struct task task;
    int64_t highest = -1;
    if (!begin_counting(&task, "bincount", ARRAYS(x, weights)) ||
        procedure_check_vector(task.views, "x",
                               task.views->type == TYPE_BOOL ? TYPE_BOOL : TYPE_COUNT, ANY_LENGTH,
                               &task.err))
        return task_fail(&task);
    if (weights.session && type_info[task.views[1].type].kind == KIND_COMPLEX)
        return task_refuse(&task, ERR(TYPE), "the weights cannot be complex");
    enum type type = task.views->type == TYPE_BOOL ? TYPE_U8 : task.views->type;
    x = task_cast(x, type);
    bool any = view_count(task.views);
    if (any && !task_read(&task, highest_bits(x, type), &highest, 1))
        return task_fail(&task);
    bool negative = any && highest < 0 && type != TYPE_U64;
    if (negative || least_length < 0)
        return task_refuse(&task, ERR(VALUE), "%s is negative: %lld",
                           negative ? "an element" : "the least length",
                           (long long)(negative ? highest : least_length));
    if (any && (uint64_t)highest >= MAX_ELEMENTS)
        return task_refuse(&task, ERR(RANGE), "there is no room to count up to %llu",
                           (unsigned long long)highest);
    return task_end(&task, add_up(&task, x, max_i64(highest + 1, least_length), weights,
                                  weights.session ? TYPE_F64 : TYPE_I64));
}

stride_array stride_histogram(stride_array x, stride_array edges, stride_array weights)
{
    struct task task;
    const struct view *bounds = &task.views[1];
    int64_t falls;
    if (!begin_counting(&task, "histogram", ARRAYS(x, edges, weights)) ||
        procedure_check_vector(bounds, "the edges", bounds->type, ANY_LENGTH, &task.err) ||
        !task_read(&task,
                   stride_sum(stride_logical_not(stride_less_equal(stride_at(edges, ":-1"),
                                                                   stride_at(edges, "1:"))),
                              STRIDE_ALL_AXES, false),
                   &falls, 1))
        return task_fail(&task);
    if (falls || view_count(bounds) < 2)
        return task_refuse(&task, ERR(VALUE), "needs two or more edges, which must not fall");
    /* The first and the last bin take what lies outside. */
    stride_array bins = stride_subtract(stride_searchsorted(edges, x, true),
                                        stride_equal(x, stride_at(edges, "-1")));
    stride_array sums = add_up(&task, bins, view_count(bounds) + 1, weights,
                               weights.session ? task.views[2].type : TYPE_I64);
    return task_end(&task, stride_copy(stride_at(sums, "1:-1")));
}
