/* lib/scan.c: scans, and reductions with a user's operator. */
#include "lib/procedure.h"
#include "lib/values.h"
#include "proto/derive.h"
#include "proto/procedure.h"

static_assert(STRIDE_MAX_SCANNED == MAX_SCANNED);

struct scan {
    int code, count;
    const char *name;
    const stride_array *arrays;
    const stride_operator *op; /* of SCAN */
    stride_scan_options options;
    bool reduces, keepdims;

    stride_session *session;
    int axis;
    int64_t bits; /* ScanOption */
    struct view shape, views[MAX_SCANNED];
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
    view_copy(&scan->shape, scan->views);
    for (int i = 1; i < scan->count; i++)
        if (derive_common_shape(&scan->shape, &scan->views[i], err))
            return err->status;
    for (int i = 0; i < scan->count; i++)
        if (derive_broadcast(&scan->views[i], &scan->shape, err))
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

static stride_array make_result(const struct scan *scan, int i)
{
    struct view result;
    view_copy(&result, &scan->shape);
    result.type = scan->views[i].type;
    if (scan->code <= OP(CUMULATIVE_PROD) && !scan->options.keep_type &&
        !type_is_inexact(result.type))
        result.type = type_info[result.type].kind == KIND_UNSIGNED ? TYPE_U64 : TYPE_I64;
    int64_t *length = &result.axes[scan->axis].length;
    *length = scan->reduces ? 1 : *length + scan->options.include_initial;
    return procedure_result(scan->session, &result, scan->views, scan->count);
}

static stride_array cut(const struct scan *scan, stride_array x, stride_slice slice)
{
    stride_slice slices[MAX_RANK];
    for (int k = 0; k < scan->axis; k++)
        slices[k] = (stride_slice){STRIDE_SLICE, STRIDE_OPEN, STRIDE_OPEN, 1};
    slices[scan->axis] = slice;
    return stride_index(x, slices, scan->axis + 1);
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
        scan->session,
        &(struct request){
            .code = scan->code,
            .operands = operands,
            .operand_count = count,
            .parameter_count = 2,
            .parameters = (int64_t[]){scan->axis, bits},
            .outputs = (1U << scan->count) - 1,
            .script = scan->op
                          ? &(struct script){scan->name, scan->op->text ? scan->op->text : "", ""}
                          : NULL});
}

/* Writes the initial values to the start of the axis: they are the exclusive scan of anything. */
static struct failure *send_initial(const struct scan *scan, const stride_array *results)
{
    stride_array first[MAX_SCANNED], anything[MAX_SCANNED];
    stride_array zero = stride_zeros(scan->session, STRIDE_BOOL, stride_list_of(0, NULL));
    stride_list shape = values_shape(&scan->shape);
    shape.values[scan->axis] = 1;
    for (int i = 0; i < scan->count; i++) {
        first[i] = cut(scan, results[i], (stride_slice){STRIDE_SLICE, 0, 1, 1});
        anything[i] = stride_broadcast_to(zero, shape);
    }
    return send_scan(scan, (scan->bits & ~SCAN_IS(FINAL)) | SCAN_IS(EXCLUSIVE), first, anything);
}

static struct failure *compute(struct scan *scan, int64_t axis, stride_array *results)
{
    stride_array targets[MAX_SCANNED], inputs[MAX_SCANNED];
    struct error err;
    struct failure *failure =
        procedure_views(scan->session, scan->name, scan->arrays, scan->count, scan->views);
    if (failure)
        return failure;
    if (choose_options(scan, &err) || broadcast(scan, axis, &err))
        return session_raise(scan->session, scan->name, &err);
    for (int i = 0; i < scan->count; i++) {
        inputs[i] = stride_broadcast_to(scan->arrays[i], values_shape(&scan->shape));
        targets[i] = results[i] = make_result(scan, i);
        if (scan->options.include_initial)
            targets[i] = cut(scan, results[i], (stride_slice){STRIDE_SLICE, 1, STRIDE_OPEN, 1});
    }
    bool only_initial =
        scan->reduces && scan->bits & SCAN_IS(INITIAL) && !scan->shape.axes[scan->axis].length;
    if (only_initial || scan->options.include_initial)
        failure = send_initial(scan, results);
    if (!failure && !only_initial)
        failure = send_scan(scan, scan->bits, targets, inputs);
    for (int i = 0; !failure && scan->reduces && !scan->keepdims && i < scan->count; i++)
        results[i] = cut(scan, results[i], (stride_slice){STRIDE_INTEGER});
    return failure;
}

static stride_status run(struct scan *scan, int64_t axis, stride_array *results)
{
    stride_session *session = scan->session = procedure_session(scan->arrays, scan->count);
    stride_array made[MAX_SCANNED];
    struct error err;
    scan->name = scan->reduces ? "reduce" : op_find(scan->code)->name;
    stride_scope scope = stride_begin(session);
    struct failure *failure = procedure_check_scanned(scan->code, scan->count, &err)
                                  ? session_raise(session, scan->name, &err)
                                  : compute(scan, axis, made);
    for (int i = 0; i < scan->count; i++)
        results[i] = failure ? array_failed(session, failure, 0) : made[i];
    stride_status status = session_show(session, failure);
    array_end_scope(scope, results, scan->count);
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
