/* lib/scan.c: scans, and reductions with a user's operator. */
#include "lib/task.h"

static_assert(STRIDE_MAX_SCANNED == MAX_SCANNED && (int)MAX_SCANNED <= TASK_VIEWS);

struct scan {
    int code, count;
    const stride_array *arrays;
    const stride_operator *op; /* of SCAN */
    stride_scan_options options;
    bool reduces, keepdims;

    struct task task;
    int axis;
    int64_t bits; /* ScanOption */
    struct view shape;
};

static bool is_given(stride_operand operand)
{
    return operand.is_scalar || operand.as.array.session;
}

static int choose_options(struct scan *scan, struct error *err)
{
    const stride_scan_options *options = &scan->options;
    int initials = 0;
    for (int i = 0; scan->op && i < MAX_SCANNED; i++)
        initials += is_given(scan->op->initial[i]);
    if (initials && initials != scan->count)
        return fail(err, ERR(VALUE), "%d initial values for %d arrays", initials, scan->count);
    bool segmented = options->flags.session || options->keys.session;
    if (options->include_initial && (options->exclusive || segmented || (scan->op && !initials)))
        return fail(
            err, ERR(VALUE),
            "include_initial needs an inclusive scan that has an initial value and no segments");
    scan->bits = (options->exclusive ? SCAN_IS(EXCLUSIVE) : 0) |
                 (segmented ? SCAN_IS(SEGMENTED) : 0) | (initials ? SCAN_IS(INITIAL) : 0) |
                 (scan->reduces ? SCAN_IS(FINAL) : 0) |
                 (scan->op && scan->op->associative ? SCAN_IS(ASSOCIATIVE) : 0);
    return 0;
}

static int broadcast(struct scan *scan, int64_t axis, struct error *err)
{
    view_copy(&scan->shape, scan->task.views);
    for (int i = 1; i < scan->count; i++)
        if (derive_common_shape(&scan->shape, &scan->task.views[i], err))
            return err->status;
    for (int i = 0; i < scan->count; i++)
        if (derive_broadcast(&scan->task.views[i], &scan->shape, err))
            return err->status;
    return derive_axis(axis, scan->shape.rank, &scan->axis, err);
}

static stride_array make_flags(const struct scan *scan)
{
    const stride_scan_options *options = &scan->options;
    if (!options->keys.session)
        return options->flags;
    stride_array keys = stride_broadcast_to(options->keys, values_shape(&scan->shape));
    stride_array changes =
        stride_not_equal(keys, stride_roll(keys, STRIDE_LIST(1), STRIDE_AXES(scan->axis)));
    return options->flags.session ? stride_logical_or(options->flags, changes) : changes;
}

static stride_array make_result(struct scan *scan, int i)
{
    struct view result;
    view_copy(&result, &scan->shape);
    result.type = scan->task.views[i].type;
    if (scan->code <= OP(CUMULATIVE_PROD) && !scan->options.keep_type &&
        !type_is_inexact(result.type))
        result.type = type_info[result.type].kind == KIND_UNSIGNED ? TYPE_U64 : TYPE_I64;
    int64_t *length = &result.axes[scan->axis].length;
    *length = scan->reduces ? 1 : *length + scan->options.include_initial;
    return task_zeros_like(&scan->task, result, scan->task.views, scan->count);
}

static struct failure *send_scan(const struct scan *scan, int64_t bits, const stride_array *results,
                                 const stride_array *inputs)
{
    stride_operand operands[3 * MAX_SCANNED + 1];
    int count = 0;
    for (int i = 0; i < 2 * scan->count; i++)
        operands[count++] =
            stride_from_array(i < scan->count ? results[i] : inputs[i - scan->count]);
    for (int i = 0; scan->op && bits & SCAN_IS(INITIAL) && i < scan->count; i++)
        operands[count++] = scan->op->initial[i];
    if (bits & SCAN_IS(SEGMENTED))
        operands[count++] = stride_from_array(make_flags(scan));
    return call_procedure(
        scan->task.session,
        &(struct request){.code = scan->code,
                          .operands = operands,
                          .operand_count = count,
                          .parameter_count = 2,
                          .parameters = (int64_t[]){scan->axis, bits},
                          .outputs = (1U << scan->count) - 1,
                          .script = scan->op
                                        ? &(struct script){scan->task.name,
                                                           scan->op->text ? scan->op->text : "", ""}
                                        : NULL});
}

/* Writes the initial values to the start of the axis: they are the exclusive scan of anything. */
static struct failure *send_initial(const struct scan *scan, const stride_array *results)
{
    stride_array first[MAX_SCANNED], anything[MAX_SCANNED];
    stride_array zero = stride_zeros(scan->task.session, STRIDE_BOOL, stride_list_of(0, NULL));
    stride_list shape = values_shape(&scan->shape);
    shape.values[scan->axis] = 1;
    for (int i = 0; i < scan->count; i++) {
        first[i] = task_slice(results[i], scan->axis, 0, 1);
        anything[i] = stride_broadcast_to(zero, shape);
    }
    return send_scan(scan, (scan->bits & ~SCAN_IS(FINAL)) | SCAN_IS(EXCLUSIVE), first, anything);
}

/* False if it is refused. */
static bool compute(struct scan *scan, int64_t axis, stride_array *results)
{
    struct task *task = &scan->task;
    stride_array targets[MAX_SCANNED], inputs[MAX_SCANNED];
    if (procedure_check_scanned(scan->code, scan->count, &task->err) ||
        choose_options(scan, &task->err) || broadcast(scan, axis, &task->err))
        return false;
    for (int i = 0; i < scan->count; i++) {
        inputs[i] = stride_broadcast_to(scan->arrays[i], values_shape(&scan->shape));
        targets[i] = results[i] = make_result(scan, i);
        if (scan->options.include_initial)
            targets[i] = task_slice(results[i], scan->axis, 1, STRIDE_OPEN);
    }
    bool only_initial =
        scan->reduces && scan->bits & SCAN_IS(INITIAL) && !scan->shape.axes[scan->axis].length;
    if (only_initial || scan->options.include_initial)
        task->failure = send_initial(scan, results);
    if (!task->failure && !only_initial)
        task->failure = send_scan(scan, scan->bits, targets, inputs);
    for (int i = 0; scan->reduces && !scan->keepdims && i < scan->count; i++)
        results[i] = stride_squeeze(results[i], STRIDE_AXES(scan->axis));
    return !task->failure;
}

static stride_status run(struct scan *scan, int64_t axis, stride_array *results)
{
    struct task *task = &scan->task;
    stride_array made[MAX_SCANNED];
    const char *name = scan->reduces ? "reduce" : op_find(scan->code)->name;
    bool done = task_begin(task, name, scan->arrays, scan->count) && compute(scan, axis, made);
    struct failure *failure = done ? NULL : task_failure(task);
    for (int i = 0; i < scan->count; i++)
        results[i] = done ? made[i] : array_failed(task->session, failure, 0);
    stride_status status = session_show(task->session, failure);
    array_end_scope(task->scope, results, scan->count);
    return status;
}

static stride_array cumulate(int code, stride_array x, int64_t axis,
                             const stride_scan_options *options)
{
    stride_array result;
    run(&(struct scan){code, 1, .arrays = &x,
                       .options = options ? *options : (stride_scan_options){0}},
        axis, &result);
    return result;
}

#define CUMULATIVE(NAME, name)                                                \
    stride_array stride_cumulative_##name(stride_array x, int64_t axis,       \
                                          const stride_scan_options *options) \
    {                                                                         \
        return cumulate(OP(CUMULATIVE_##NAME), x, axis, options);             \
    }

CUMULATIVE(SUM, sum)
CUMULATIVE(PROD, prod)
CUMULATIVE(MIN, min)
CUMULATIVE(MAX, max)

stride_status stride_scan_many(const stride_array *arrays, int count, const stride_operator *op,
                               int64_t axis, const stride_scan_options *options,
                               stride_array *results)
{
    return run(&(struct scan){OP(SCAN), count, .arrays = arrays, .op = op,
                              .options = options ? *options : (stride_scan_options){0}},
               axis, results);
}

stride_array stride_scan(stride_array x, const stride_operator *op, int64_t axis,
                         const stride_scan_options *options)
{
    stride_array result;
    stride_scan_many(&x, 1, op, axis, options, &result);
    return result;
}

stride_status stride_reduce_many(const stride_array *arrays, int count, const stride_operator *op,
                                 int64_t axis, bool keepdims, stride_array *results)
{
    return run(&(struct scan){OP(SCAN), count, .arrays = arrays, .op = op, .reduces = true,
                              .keepdims = keepdims},
               axis, results);
}

stride_array stride_reduce(stride_array x, const stride_operator *op, int64_t axis, bool keepdims)
{
    stride_array result;
    stride_reduce_many(&x, 1, op, axis, keepdims, &result);
    return result;
}
