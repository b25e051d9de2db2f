/* proto/procedure.c: validates the operations that write some of their operands. */
#include "proto/procedure.h"

#include <inttypes.h>
#include <stdckdint.h>

#include "proto/derive.h"
#include "proto/indexing.h"
#include "proto/overlap.h"
#include "proto/routine.h"
#include "proto/script.h"

enum {
    /* With these, a kernel's record fits within CUDA's 4 KiB of arguments. */
    MAX_KERNEL_AXES = 200,
    MAX_LOCAL_BYTES = 1 << 24,
};

int procedure_check_form(const struct call *call, size_t parameters, uint32_t outputs,
                         uint32_t scalars, struct error *err)
{
    if (call->parameter_count != parameters || call->outputs != outputs)
        return fail(err, ERR(VALUE), "needs %zu parameters, and %#x as its outputs", parameters,
                    outputs);
    for (int i = 0; i < call->argument_count; i++)
        if (call->arguments[i].is_scalar != (scalars >> i & 1))
            return fail(err, ERR(TYPE), "operand %d must be %s", i,
                        scalars >> i & 1 ? "a scalar" : "an array");
    return 0;
}

int procedure_check_shapes(const struct view *a, const struct view *b, struct error *err)
{
    return view_same_shape(a, b) ? 0
                                 : fail(err, ERR(VALUE), "shapes %s and %s differ",
                                        view_shape_text(a).text, view_shape_text(b).text);
}

static int check_axis(const struct call *call, const struct view *view, struct error *err)
{
    int64_t axis = call->parameters[0];
    return axis >= 0 && axis < view->rank
               ? 0
               : fail(err, ERR(INDEX), "axis %" PRId64 " is not one of shape %s", axis,
                      view_shape_text(view).text);
}

int procedure_check_scanned(int code, int count, struct error *err)
{
    int most = code == OP(SCAN) ? MAX_SCANNED : 1;
    return count >= 1 && count <= most
               ? 0
               : fail(err, ERR(RANGE), "takes 1 to %d arrays, not %d", most, count);
}

static int check_scan_form(const struct call *call, int count, struct error *err)
{
    bool custom = call->code == OP(SCAN);
    int64_t options = call->parameter_count == 2 ? call->parameters[1] : 0;
    int initials = options & SCAN_IS(INITIAL) ? count : 0;
    if (procedure_check_scanned(call->code, count, err))
        return err->status;
    if (options < 0 || options >= (custom ? 2 * SCAN_IS(FINAL) : SCAN_IS(INITIAL)) ||
        call->argument_count != 2 * count + initials + !!(options & SCAN_IS(SEGMENTED)))
        return fail(err, ERR(VALUE), "%d operands do not suit the options %" PRId64,
                    call->argument_count, options);
    if (custom && options & SCAN_IS(EXCLUSIVE) && !initials)
        return fail(err, ERR(VALUE), "an exclusive scan needs an initial value");
    if (custom && script_check(call->script, err))
        return err->status;
    return procedure_check_form(call, 2, (1U << count) - 1, ((1U << initials) - 1) << 2 * count,
                                err);
}

static int check_scan(const struct call *call, struct signature *out, struct error *err)
{
    int count = __builtin_popcount(call->outputs);
    const struct view *shape = &out->views[count % MAX_ARGUMENTS];
    if (check_scan_form(call, count, err) || check_axis(call, shape, err))
        return err->status;
    int64_t axis = call->parameters[0], options = call->parameters[1];
    view_copy(&out->result, shape);
    if (options & SCAN_IS(FINAL)) {
        if (!shape->axes[axis].length)
            return fail(err, ERR(VALUE), "shape %s has no elements to reduce, and no initial value",
                        view_shape_text(shape).text);
        out->result.axes[axis].length = 1;
    }
    for (int i = 0; i < count; i++) {
        enum type type = out->types[count + i] = out->types[i];
        if (type == TYPE_BOOL &&
            (call->code == OP(CUMULATIVE_SUM) || call->code == OP(CUMULATIVE_PROD)))
            return fail(err, ERR(TYPE), "the result cannot be bool");
        if (procedure_check_shapes(shape, &out->views[count + i], err) ||
            procedure_check_shapes(&out->result, &out->views[i], err))
            return err->status;
        if (!(options & SCAN_IS(INITIAL)))
            continue;
        out->types[2 * count + i] = type;
        if (check_storable(&call->arguments[2 * count + i], type, err))
            return err->status;
    }
    if (!(options & SCAN_IS(SEGMENTED)))
        return 0;
    out->types[call->argument_count - 1] = TYPE_BOOL;
    return derive_broadcast(&out->views[call->argument_count - 1], shape, err);
}

static int check_tridiagonal(const struct call *call, struct signature *out, struct error *err)
{
    enum type type = out->types[0];
    if (procedure_check_form(call, 1, 1, 0, err) || check_axis(call, out->views, err))
        return err->status;
    if (!type_is_inexact(type) || type == TYPE_F16)
        return fail(err, ERR(TYPE), "the solution cannot be %s", type_info[type].name);
    for (int i = 1; i < call->argument_count; i++) {
        out->types[i] = type;
        if (procedure_check_shapes(out->views, &out->views[i], err))
            return err->status;
    }
    return 0;
}

static int check_declared(const struct declaration *declared, const struct argument *given,
                          bool raw, enum type *type, struct error *err)
{
    bool array = declared->role == ROLE_IN || declared->role == ROLE_OUT;
    bool typed = declared->type != TYPE_COUNT;
    if (given->is_scalar == array)
        return fail(err, ERR(TYPE),
                    array ? "it is an array, and was given a scalar"
                          : "it is a scalar, and was given an array; declare an "
                            "array with in or out");
    if (!raw && ((declared->length == 1 && *declared->name == 'i') ||
                 !strncmp(declared->name, "stride_", strlen("stride_"))))
        return fail(err, ERR(VALUE), "the name i and names that start with stride_ are taken");
    if (raw && !typed && declared->role != ROLE_LOCAL)
        return fail(err, ERR(TYPE), "a raw kernel's parameter needs a type");
    if (array && typed && declared->type != *type)
        return fail(err, ERR(TYPE), "it is %s, and was given %s", type_info[declared->type].name,
                    type_info[*type].name);
    if (array)
        return 0;
    if (declared->role == ROLE_LOCAL)
        return raw && type_is_integer(*type) && given->scalar.bits[0] - 1 < MAX_LOCAL_BYTES
                   ? 0
                   : fail(err, ERR(VALUE),
                          "local memory is for raw kernels, and takes 1 to %d bytes",
                          MAX_LOCAL_BYTES);
    if (raw && declared->type == TYPE_F16)
        return fail(err, ERR(TYPE), "a raw kernel's scalar cannot be float16");
    *type = typed ? declared->type : *type;
    return check_storable(given, *type, err);
}

static int check_geometry(const struct call *call, struct error *err)
{
    bool raw = call->code == OP(RAW_KERNEL);
    for (size_t i = 0; i < call->parameter_count; i++) {
        int64_t value = call->parameters[i], least = raw && i >= 3;
        int64_t most = raw ? INT32_MAX : i ? 1 : MAX_ELEMENTS;
        if (value < least || value > most)
            return fail(err, ERR(RANGE), "%" PRId64 " %s; the range is %" PRId64 " to %" PRId64,
                        value,
                        !raw    ? "items"
                        : least ? "threads"
                                : "groups",
                        least, most);
    }
    return 0;
}

static int check_kernel(const struct call *call, struct signature *out, struct error *err)
{
    bool raw = call->code == OP(RAW_KERNEL);
    struct declarations declared;
    uint32_t scalars = 0;
    int axes = 0;
    if (script_check(call->script, err) ||
        script_declarations(call->script->parameters, &declared, err))
        return err->status;
    if (declared.count != call->argument_count)
        return fail(err, ERR(VALUE), "takes %d operands, not %d", declared.count,
                    call->argument_count);
    if (!declared.outputs)
        return fail(err, ERR(VALUE), "no parameter is declared as out");
    for (int i = 0; i < declared.count; i++) {
        const struct declaration *one = &declared.list[i];
        if (check_declared(one, &call->arguments[i], raw, &out->types[i], err)) {
            struct error cause = *err;
            return fail(err, cause.status, "parameter %.*s: %s", one->length, one->name,
                        cause.message);
        }
        scalars |= (uint32_t)call->arguments[i].is_scalar << i;
        axes += call->arguments[i].is_scalar ? 0 : out->views[i].rank;
    }
    if (axes > MAX_KERNEL_AXES)
        return fail(err, ERR(RANGE), "the operands have %d axes in all; the limit is %d", axes,
                    MAX_KERNEL_AXES);
    if (procedure_check_form(call, raw ? MAX_PROCEDURE_PARAMETERS : 2, declared.outputs, scalars,
                             err))
        return err->status;
    return check_geometry(call, err);
}

int procedure_check_vector(const struct view *view, const char *name, enum type type,
                           int64_t length, struct error *err)
{
    if (view->rank != 1)
        return fail(err, ERR(VALUE), "%s must be a vector, not of shape %s", name,
                    view_shape_text(view).text);
    if (type == TYPE_COUNT ? !type_is_integer(view->type) : view->type != type)
        return fail(err, ERR(TYPE), "%s must hold %s, not %s", name,
                    type == TYPE_COUNT ? "integers" : type_info[type].name,
                    type_info[view->type].name);
    if (length != ANY_LENGTH && view_count(view) != length)
        return fail(err, ERR(VALUE), "%s must have %" PRId64 " elements, not %" PRId64, name,
                    length, view_count(view));
    return 0;
}

static int check_sparse_shape(const int64_t shape[2], struct error *err)
{
    int64_t cells;
    if (shape[0] < 0 || shape[1] < 0 || shape[0] > MAX_ELEMENTS || shape[1] > MAX_ELEMENTS ||
        ckd_mul(&cells, shape[0], shape[1]))
        return fail(err, ERR(RANGE),
                    "shape (%" PRId64 ", %" PRId64
                    ") needs sides from 0 to 2^48, and fewer than 2^63 cells",
                    shape[0], shape[1]);
    return 0;
}

int procedure_check_sparse(const struct view *data, const struct view *first,
                           const struct view *second, bool compressed, const int64_t shape[2],
                           struct error *err)
{
    if (check_sparse_shape(shape, err) ||
        procedure_check_vector(data, "data", data->type, ANY_LENGTH, err) ||
        procedure_check_vector(first, compressed ? "indices" : "row", TYPE_COUNT, view_count(data),
                               err))
        return err->status;
    return procedure_check_vector(second, compressed ? "indptr" : "col", TYPE_COUNT,
                                  compressed ? shape[0] + 1 : view_count(data), err);
}

static int check_conversion(const struct call *call, const struct view *views, struct error *err)
{
    const int64_t *shape = call->parameters;
    if (procedure_check_form(call, 2, 1, 0, err) || check_sparse_shape(shape, err) ||
        procedure_check_vector(&views[call->code == OP(CSR_STARTS)], "keys", TYPE_I64, ANY_LENGTH,
                               err))
        return err->status;
    if (call->code == OP(CSR_STARTS))
        return procedure_check_vector(views, "indptr", TYPE_COUNT, shape[0] + 1, err);
    bool compressed = call->code == OP(CSR_KEYS);
    if (procedure_check_sparse(&views[1], &views[1], &views[2], compressed, shape, err))
        return err->status;
    return procedure_check_vector(views, "keys", TYPE_I64, view_count(&views[1]) + compressed, err);
}

static int check_with_dense(const struct call *call, const struct view *views, struct error *err)
{
    const struct view *result = views, *x = call->code == OP(CSR_PRODUCT) ? &views[4] : result;
    if (procedure_check_form(call, 0, 1, 0, err))
        return err->status;
    if (result->rank != 2 || x->rank != 2 || x->axes[1].length != result->axes[1].length ||
        x->type != result->type || views[1].type != result->type)
        return fail(err, ERR(VALUE),
                    "the dense operands must be matrices of one width, and have "
                    "the values' type");
    const int64_t shape[] = {result->axes[0].length, x->axes[x == result].length};
    return procedure_check_sparse(&views[1], &views[2], &views[3], true, shape, err);
}

static int check_own(const struct call *call, struct signature *out, struct error *err)
{
    switch (call->code) {
    case OP(SOLVE_TRIDIAGONAL):
        return check_tridiagonal(call, out, err);
    case OP(KERNEL):
    case OP(RAW_KERNEL):
        return check_kernel(call, out, err);
    case OP(TAKE)... OP(SUM_PRODUCTS):
        return indexing_check(call, out, err);
    case OP(MATMUL)... OP(SVD):
        return routine_check(call, out->views, err);
    case OP(COO_KEYS):
    case OP(CSR_KEYS):
    case OP(CSR_STARTS):
        return check_conversion(call, out->views, err);
    case OP(CSR_ADD):
    case OP(CSR_PRODUCT):
        return check_with_dense(call, out->views, err);
    default:
        return check_scan(call, out, err);
    }
}

static int check_outputs(const struct call *call, const struct view *views, struct error *err)
{
    for (int i = 0; i < call->argument_count; i++) {
        if (!(call->outputs >> i & 1) || !view_count(&views[i]))
            continue;
        if (overlap_check_self(&views[i], err))
            return err->status;
        for (int other = 0; other < i; other++)
            if (call->outputs >> other & 1 && view_count(&views[other]) &&
                call->arguments[other].base == call->arguments[i].base &&
                !overlap_none(&views[other], &views[i]))
                return fail(err, ERR(VALUE),
                            "operands %d and %d are both written, and may overlap: %s and %s",
                            other, i, view_text(&views[other]).text, view_text(&views[i]).text);
    }
    return 0;
}

int procedure_check(const struct call *call, struct signature *out, struct error *err)
{
    for (int i = 0; i < call->argument_count; i++)
        out->types[i] =
            call->arguments[i].is_scalar ? call->arguments[i].scalar.type : out->views[i].type;
    int rc = check_own(call, out, err);
    return rc ? rc : check_outputs(call, out->views, err);
}
