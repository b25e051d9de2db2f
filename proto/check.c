/* proto/check.c: validates an operation and works out its result. */
#include "proto/check.h"

#include <inttypes.h>
#include <stdlib.h>

#include "proto/derive.h"
#include "proto/overlap.h"
#include "proto/procedure.h"
#include "proto/script.h"

static int argument_range(const struct argument *argument, enum type type)
{
    return argument->is_scalar ? scalar_range(&argument->scalar, type) : 0;
}

static int check_fits(const struct argument *argument, enum type type, struct error *err)
{
    int side = argument_range(argument, type);
    uint64_t bits = argument->scalar.bits[0];
    if (side)
        return fail(err, ERR(RANGE), "the scalar %s%" PRIu64 " is out of range for %s",
                    side < 0 ? "-" : "", side < 0 ? -bits : bits, type_info[type].name);
    return 0;
}

static enum type own_type(const struct argument *argument)
{
    return argument->is_scalar ? argument->scalar.type : argument->view.type;
}

/* Promotes the arguments from first on, together with an array of type least. */
static enum type common_type(const struct call *call, int first, enum type least)
{
    enum type type = least;
    for (int i = first; i < call->argument_count; i++)
        if (!call->arguments[i].is_scalar)
            type = type_promote(type, call->arguments[i].view.type);
    for (int i = first; i < call->argument_count; i++)
        if (call->arguments[i].is_scalar)
            type = type_promote_weak(type, call->arguments[i].scalar.type);
    return type;
}

static enum type promoted_type(const struct op_info *op, const struct call *call, enum type common)
{
    switch (op->promotion) {
    case PROMOTE_INT8:
        return common == TYPE_BOOL ? TYPE_I8 : common;
    case PROMOTE_FLOAT:
        if (op_expression(op, common))
            return common;
        /* A Python integer beside a bool array counts as int64. */
        return common_type(call, 0, common == TYPE_I64 ? TYPE_F64 : TYPE_F16);
    case PROMOTE_DOUBLE:
        return type_is_inexact(common) ? common : TYPE_F64;
    case PROMOTE_WIDE:
        if (type_is_inexact(common))
            return common;
        return type_info[common].kind == KIND_UNSIGNED ? TYPE_U64 : TYPE_I64;
    case PROMOTE_BITS:
        return TYPE_U64;
    case PROMOTE_TRUTH:
        return TYPE_BOOL;
    default:
        return common;
    }
}

static enum type result_type(const struct op_info *op, enum type type)
{
    switch (op->yields) {
    case YIELDS_BOOL:
        return TYPE_BOOL;
    case YIELDS_COMPONENT:
        return type_component(type);
    case YIELDS_INDEX:
        return TYPE_I64;
    default:
        return type;
    }
}

/* Where no one integer type holds both sides, each is widened within its own kind. */
static void widen_comparison(const struct call *call, enum type *types)
{
    const struct argument *a = &call->arguments[0], *b = &call->arguments[1];
    if (type_is_inexact(own_type(a)) || type_is_inexact(own_type(b)))
        return;
    if (!type_is_inexact(types[0]) && !argument_range(a, types[0]) && !argument_range(b, types[0]))
        return;
    types[0] = own_type(a) == TYPE_U64 ? TYPE_U64 : TYPE_I64;
    types[1] = own_type(b) == TYPE_U64 ? TYPE_U64 : TYPE_I64;
}

static int check_elementwise_types(const struct op_info *op, const struct call *call,
                                   struct signature *out, struct error *err)
{
    int first = op->promotion == PROMOTE_CHOICE;
    enum type type = promoted_type(op, call, common_type(call, first, TYPE_BOOL));
    if (!op_expression(op, type) && op->arity == 2)
        return fail(err, ERR(TYPE), "not defined for %s and %s",
                    type_info[own_type(&call->arguments[0])].name,
                    type_info[own_type(&call->arguments[1])].name);
    if (!op_expression(op, type))
        return fail(err, ERR(TYPE), "not defined for %s", type_info[type].name);
    out->result.type = result_type(op, type);
    for (int i = 0; i < op->arity; i++)
        out->types[i] = i < first ? TYPE_BOOL : type;
    if (op->promotion == PROMOTE_COMPARE)
        widen_comparison(call, out->types);

    for (int i = 0; i < op->arity; i++) {
        const struct argument *argument = &call->arguments[i];
        if (op->promotion == PROMOTE_BOUNDS && i && argument_range(argument, type) == 2 * i - 3)
            continue;
        int rc = check_fits(argument, out->types[i], err);
        if (rc)
            return rc;
    }
    const struct argument *exponent = &call->arguments[1];
    if (call->code == OP(POW) && type_is_integer(type) && argument_range(exponent, TYPE_U64))
        return fail(err, ERR(VALUE), "integers cannot be raised to the negative power %" PRId64,
                    exponent->scalar.integer);
    return 0;
}

static bool steps_everywhere(const struct view *view)
{
    for (int k = 0; k < view->rank; k++)
        if (view->axes[k].length > 1 && !view->axes[k].stride)
            return false;
    return true;
}

static bool follows_order(const struct view *view, const int *order)
{
    int64_t outer = INT64_MAX;
    for (int place = 0; place < view->rank; place++) {
        const struct axis *axis = &view->axes[order[place]];
        if (axis->length <= 1 || !axis->stride)
            continue;
        if (llabs(axis->stride) > outer)
            return false;
        outer = llabs(axis->stride);
    }
    return true;
}

void check_lay_out(struct view *result, const struct view *const *views, int count)
{
    int order[MAX_RANK] = {0};
    bool common = false;
    for (int i = 0; !common && result->rank > 1 && i < count; i++) {
        common = steps_everywhere(views[i]);
        if (common)
            view_order(views[i], order);
    }
    for (int i = 0; common && i < count; i++)
        common = follows_order(views[i], order);
    view_pack(result, common ? order : NULL);
}

static void lay_out(const struct call *call, struct signature *out)
{
    const struct view *views[MAX_OPERANDS];
    int count = 0;
    for (int i = 0; i < call->argument_count; i++)
        if (!call->arguments[i].is_scalar)
            views[count++] = &out->views[i];
    check_lay_out(&out->result, views, count);
}

static int check_elementwise(const struct op_info *op, const struct call *call,
                             struct signature *out, struct error *err)
{
    int rc = check_elementwise_types(op, call, out, err), arrays = 0;
    out->result.rank = 0;
    for (int i = 0; !rc && i < op->arity; i++)
        if (!call->arguments[i].is_scalar)
            rc = derive_common_shape(&out->result, &out->views[i], err);
    for (int i = 0; !rc && i < op->arity; i++)
        if (!call->arguments[i].is_scalar) {
            rc = derive_broadcast(&out->views[i], &out->result, err);
            arrays++;
        }
    if (rc)
        return rc;
    if (!arrays)
        return fail(err, ERR(TYPE), "at least one operand must be an array");
    lay_out(call, out);
    return 0;
}

static int check_reduction(const struct op_info *op, const struct call *call, struct signature *out,
                           struct error *err)
{
    const struct view *view = &out->views[0];
    if (call->parameter_count != 1 || (uint64_t)call->parameters[0] >> view->rank)
        return fail(err, ERR(VALUE), "needs one parameter, a mask over %d axes", view->rank);
    if (op->arity == 2) {
        const struct argument *correction = &call->arguments[1];
        if (!correction->is_scalar || correction->scalar.type == TYPE_C128)
            return fail(err, ERR(TYPE), "the correction must be a real scalar");
        if (type_info[view->type].kind == KIND_COMPLEX)
            return fail(err, ERR(TYPE), "not defined for %s", type_info[view->type].name);
        out->types[1] = TYPE_F64;
    }

    view_copy(&out->result, view);
    for (int k = 0; k < view->rank; k++) {
        if (!(call->parameters[0] >> k & 1))
            continue;
        if (op->needs_elements && !view->axes[k].length)
            return fail(err, ERR(VALUE), "axis %d of shape %s has no elements to choose from", k,
                        view_shape_text(view).text);
        out->result.axes[k].length = 1;
    }
    out->types[0] = promoted_type(op, call, view->type);
    out->result.type = result_type(op, out->types[0]);
    lay_out(call, out);
    return 0;
}

/* NumPy stores a Python number only where its value survives, but for truncation. */
int check_storable(const struct argument *value, enum type type, struct error *err)
{
    const struct scalar *scalar = &value->scalar;
    if (scalar->type == TYPE_C128 && type != TYPE_BOOL && type_info[type].kind != KIND_COMPLEX)
        return fail(err, ERR(TYPE), "a complex scalar cannot be stored as %s",
                    type_info[type].name);
    if (scalar->type == TYPE_F64 && type_is_integer(type)) {
        double real = scalar->real[0];
        struct scalar whole = {.type = real < 0 ? TYPE_I64 : TYPE_U64};
        bool fits = real >= -0x1p63 && real < 0x1p64;
        if (fits)
            whole.bits[0] = scalar_saturate(scalar, type);
        if (!fits || scalar_range(&whole, type))
            return fail(err, ERR(RANGE), "the scalar %g is out of range for %s", real,
                        type_info[type].name);
    }
    return check_fits(value, type, err);
}

static int check_assign(const struct call *call, struct signature *out, struct error *err)
{
    struct view *value = &out->views[1];
    view_copy(&out->result, &out->views[0]);
    out->types[0] = out->types[1] = out->result.type;
    int rc = view_count(&out->result) ? overlap_check_self(&out->result, err) : 0;
    if (rc)
        return rc;
    if (call->arguments[1].is_scalar)
        return check_storable(&call->arguments[1], out->result.type, err);

    /* Unlike broadcasting, assignment ignores extra leading axes of length 1. */
    while (value->rank > out->result.rank && value->axes[0].length == 1)
        memmove(value->axes, value->axes + 1, (size_t)--value->rank * sizeof value->axes[0]);
    return derive_broadcast(value, &out->result, err);
}

static int check_creation(const struct call *call, struct signature *out, struct error *err)
{
    bool full = call->code == OP(FULL);
    if (full ? !call->arguments[0].is_scalar : call->parameter_count != 1)
        return fail(err, ERR(VALUE), full ? "the value must be a scalar" : "needs one length");
    out->types[0] = full ? call->type : TYPE_I64;
    int rc = view_make(&out->result, out->types[0], (int64_t)call->parameter_count,
                       call->parameters, err);
    return rc || !full ? rc : check_storable(&call->arguments[0], call->type, err);
}

static int check_copy(const struct call *call, struct signature *out, struct error *err)
{
    view_copy(&out->result, &out->views[0]);
    if (call->code == OP(ASTYPE))
        out->result.type = call->type;
    else if (call->parameter_count != (size_t)out->result.rank)
        return fail(err, ERR(VALUE), "%zu shifts for shape %s", call->parameter_count,
                    view_shape_text(&out->result).text);
    out->types[0] = out->result.type;
    lay_out(call, out);
    return view_check_shape(&out->result, err);
}

static int check_known(const struct op_info *op, const struct call *call, struct signature *out,
                       struct error *err)
{
    if (call->argument_count != op->arity && (op->arity || op->class != CLASS_PROCEDURE))
        return fail(err, ERR(VALUE), "takes %d operands, not %d", op->arity, call->argument_count);
    for (int i = 0; i < call->argument_count; i++)
        if (!call->arguments[i].is_scalar)
            view_copy(&out->views[i], &call->arguments[i].view);

    if (op->class == CLASS_PROCEDURE)
        return procedure_check(call, out, err);
    if (op->class == CLASS_ELEMENTWISE)
        return check_elementwise(op, call, out, err);
    if (call->code == OP(FULL) || call->code == OP(IOTA))
        return check_creation(call, out, err);
    if (call->arguments[0].is_scalar)
        return fail(err, ERR(TYPE), "the first operand must be an array");
    if (op->class == CLASS_REDUCTION)
        return check_reduction(op, call, out, err);
    return call->code == OP(ASSIGN) ? check_assign(call, out, err) : check_copy(call, out, err);
}

int check_call(const struct call *call, struct signature *out, struct error *err)
{
    const struct op_info *op = op_find(call->code);
    if (!op || op->class == CLASS_UNKNOWN)
        return fail(err, ERR(VALUE), "unknown operation %d", call->code);
    return check_known(op, call, out, err);
}

const char *check_name(const struct call *call)
{
    const struct op_info *op = op_find(call->code);
    if (call->script && script_is_name(call->script->name))
        return call->script->name;
    return op ? op->name : NULL;
}
