/* proto/indexing.c: validates the procedures that gather, scatter, select, sort and sum products.
 */
#include "proto/indexing.h"

#include <inttypes.h>

#include "proto/derive.h"
#include "proto/procedure.h"

enum { FIRST_INDEX = 2 };

static int check_index(struct signature *out, int i, const struct view *shape, int64_t length,
                       int64_t axis, struct error *err)
{
    struct view *index = &out->views[i];
    if (!type_is_integer(index->type))
        return fail(err, ERR(INDEX), "indices must be integers, not %s",
                    type_info[index->type].name);
    if (!length && view_count(shape))
        return fail(err, ERR(INDEX),
                    "every index is out of bounds for axis %" PRId64 " with size 0", axis);
    out->types[i] = TYPE_I64;
    return derive_broadcast(index, shape, err);
}

/* shape is that of TAKE's result, or of PUT's updates. */
static int check_axes(const struct call *call, struct signature *out, const struct view *values,
                      const struct view *shape, struct error *err)
{
    uint32_t followed = 0;
    int next = FIRST_INDEX;
    for (int k = 0; k < values->rank; k++) {
        int64_t way = call->parameters[k], length = values->axes[k].length;
        if (way >= 0
                ? way >= shape->rank || followed >> way & 1 || shape->axes[way].length != length
                : way < -MAX_RANK || next == call->argument_count)
            return fail(err, ERR(VALUE), "axis %d of shape %s has no indices, nor a match in %s", k,
                        view_shape_text(values).text, view_shape_text(shape).text);
        if (way >= 0)
            followed |= 1U << way;
        else if (check_index(out, next++, shape, length, ~way, err))
            return err->status;
    }
    return next == call->argument_count
               ? 0
               : fail(err, ERR(VALUE), "there are more indices than axes that take them");
}

static int check_take(const struct call *call, struct signature *out, struct error *err)
{
    const struct view *values = &out->views[1];
    if (procedure_check_form(call, call->arguments[1].is_scalar ? 0 : (size_t)values->rank, 1, 0,
                             err))
        return err->status;
    if (values->type != out->types[0])
        return fail(err, ERR(TYPE), "the result must have the values' type");
    return check_axes(call, out, values, out->views, err);
}

static int check_put(const struct call *call, struct signature *out, struct error *err)
{
    const struct view *values = out->views;
    if (procedure_check_form(
            call, call->arguments[0].is_scalar ? 0 : (size_t)values->rank + PUT_PARAMETERS, 1, 0,
            err))
        return err->status;
    int64_t code = call->parameters[values->rank + PUT_OPERATION];
    if (code != OP(ASSIGN) && code != OP(ADD) && code != OP(MINIMUM) && code != OP(MAXIMUM))
        return fail(err, ERR(VALUE), "cannot apply operation %" PRId64, code);
    if (type_info[values->type].kind == KIND_COMPLEX && code != OP(ASSIGN) && code != OP(ADD))
        return fail(err, ERR(TYPE), "%s is not defined for %s", op_find((int)code)->name,
                    type_info[values->type].name);
    out->types[1] = values->type;
    return check_axes(call, out, values, &out->views[1], err);
}

static int check_compress(const struct call *call, const struct view *views, struct error *err)
{
    bool has_values = call->argument_count > 2;
    if (procedure_check_form(call, 0, 1, 0, err) ||
        procedure_check_vector(&views[1], "the mask", TYPE_BOOL, ANY_LENGTH, err) ||
        procedure_check_vector(views, "the result", has_values ? views[2].type : TYPE_I64,
                               ANY_LENGTH, err))
        return err->status;
    return has_values ? procedure_check_vector(&views[2], "the values", views->type,
                                               view_count(&views[1]), err)
                      : 0;
}

static int check_ordered(enum type type, struct error *err)
{
    return type_info[type].kind == KIND_COMPLEX
               ? fail(err, ERR(TYPE), "not defined for %s", type_info[type].name)
               : 0;
}

static int check_sort(const struct call *call, const struct view *views, struct error *err)
{
    const struct view *keys = &views[1];
    if (procedure_check_form(call, 2, 1, 0, err) || check_ordered(keys->type, err) ||
        procedure_check_shapes(views, keys, err))
        return err->status;
    if (keys->rank != 2 || views->type != (call->code == OP(SORT) ? keys->type : TYPE_I64))
        return fail(err, ERR(VALUE), "needs matrices, and a result of the right type");
    int most = type_is_integer(keys->type) ? 8 * type_info[keys->type].size : 0;
    return (uint64_t)call->parameters[1] <= (uint64_t)most
               ? 0
               : fail(err, ERR(RANGE), "the keys have at most %d bits that count", most);
}

static int check_search(const struct call *call, const struct view *views, struct error *err)
{
    return procedure_check_form(call, 1, 1, 0, err) || check_ordered(views[1].type, err) ||
                   procedure_check_vector(&views[1], "the keys", views[1].type, ANY_LENGTH, err) ||
                   procedure_check_vector(&views[2], "the values", views[1].type, ANY_LENGTH,
                                          err) ||
                   procedure_check_vector(views, "the result", TYPE_I64, view_count(&views[2]), err)
               ? err->status
               : 0;
}

static int check_products(const struct call *call, const struct view *views, struct error *err)
{
    const struct view *result = views, *a = &views[1], *b = &views[2];
    if (procedure_check_form(call, 0, 1, 0, err))
        return err->status;
    bool fits = result->rank == 3 && a->rank == 4 && b->rank == 5 &&
                result->axes[2].length == b->axes[4].length;
    for (int k = 0; fits && k < a->rank; k++)
        fits = a->axes[k].length == b->axes[k].length &&
               (k > 1 || a->axes[k].length == result->axes[k].length);
    return fits && result->type != TYPE_F16 && a->type == result->type && b->type == result->type
               ? 0
               : fail(err, ERR(VALUE), "the operands' shapes or types do not match");
}

int indexing_check(const struct call *call, struct signature *out, struct error *err)
{
    if (call->argument_count < 2 + (call->code <= OP(PUT)) ||
        (call->code == OP(COMPRESS) && call->argument_count > 3))
        return fail(err, ERR(VALUE), "cannot take %d operands", call->argument_count);
    switch (call->code) {
    case OP(TAKE):
        return check_take(call, out, err);
    case OP(PUT):
        return check_put(call, out, err);
    case OP(COMPRESS):
        return check_compress(call, out->views, err);
    case OP(SEARCHSORTED):
        return check_search(call, out->views, err);
    case OP(SUM_PRODUCTS):
        return check_products(call, out->views, err);
    default:
        return check_sort(call, out->views, err);
    }
}
