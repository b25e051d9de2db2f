/* session/translate.c: a checked operation as instructions in a window. */
#include "session/translate.h"

#include <math.h>

#include "proto/overlap.h"
#include "proto/util.h"

struct instruction *translate_map(struct window *window, const char *name, struct buffer *target,
                                  const struct view *view, bool creates)
{
    struct instruction *instruction = window_add(window);
    instruction->family = FAMILY_MAP;
    instruction->code = OP(ASTYPE);
    instruction->name = name;
    instruction->creates = creates;
    instruction->source_count = 1;
    instruction->target = target;
    view_copy(&instruction->view, view);
    return instruction;
}

void translate_source(struct source *source, struct buffer *buffer, const struct view *view,
                      enum type as)
{
    source->kind = buffer ? SOURCE_ARRAY : SOURCE_INDEX;
    source->buffer = buffer;
    source->as = as;
    view_copy(&source->view, view);
}

/* An integer that does not fit saturates, which suits the bounds of clip. */
static void set_scalar(const struct scalar *scalar, enum type type, struct source *out)
{
    const double parts[] = {scalar_real(scalar), scalar_imaginary(scalar)};
    out->kind = SOURCE_SCALAR;
    out->buffer = NULL;
    out->as = type;
    /* The kernel rounds to float16, which C lacks. */
    out->view.type = type == TYPE_F16 ? TYPE_F64 : type;
    out->number = 0;
    out->bits[1] = 0;
    if (type == TYPE_BOOL)
        out->bits[0] = parts[0] != 0 || parts[1] != 0;
    else if (type_is_integer(type))
        out->bits[0] = scalar_saturate(scalar, type);
    else if (type_component(type) == TYPE_F32)
        memcpy(out->bits, (const float[]){(float)parts[0], (float)parts[1]}, 2 * sizeof(float));
    else
        memcpy(out->bits, parts, sizeof parts);
}

void translate_argument(struct source *source, const struct call *call,
                        const struct signature *signature, struct buffer *const *buffers, int i)
{
    if (call->arguments[i].is_scalar)
        set_scalar(&call->arguments[i].scalar, signature->types[i], source);
    else
        translate_source(source, buffers[i], &signature->views[i], signature->types[i]);
}

void translate_copy(struct window *window, const char *name, struct buffer *target,
                    const struct view *to, struct buffer *source, const struct view *from,
                    bool creates)
{
    translate_source(translate_map(window, name, target, to, creates)->sources, source, from,
                     to->type);
}

static void translate_assign(struct window *window, const struct call *call,
                             const struct signature *signature, struct buffer *const *buffers,
                             const char *name)
{
    const struct view *to = &signature->result, *from = &signature->views[1];
    if (buffers[1] != buffers[0] || overlap_none(to, from)) {
        translate_argument(translate_map(window, name, buffers[0], to, false)->sources, call,
                           signature, buffers, 1);
        return;
    }
    if (view_equal(to, from))
        return;

    /* The planner removes this temporary where it can. */
    struct view between;
    int order[MAX_RANK];
    view_copy(&between, to);
    view_order(to, order);
    view_pack(&between, order);
    struct buffer *temporary = buffer_new(to->type, view_count(to));
    translate_copy(window, name, temporary, &between, buffers[1], from, true);
    translate_copy(window, name, buffers[0], to, temporary, &between, false);
    window_add_free(window, temporary);
}

static void set_shifts(struct instruction *instruction, const int64_t *places)
{
    for (int k = 0; k < instruction->view.rank; k++) {
        int64_t length = instruction->view.axes[k].length;
        instruction->shift[k] = modulo(-(places[k] % length), length);
        instruction->rolls |= instruction->shift[k] != 0;
    }
}

/* Takes NumPy's short cuts, which are exact where pow need not be. */
static void refine_power(struct instruction *instruction, const struct argument *exponent)
{
    enum type type = instruction->view.type;
    if (!exponent->is_scalar) {
        if (type_info[type].kind == KIND_SIGNED &&
            type_info[exponent->view.type].kind == KIND_SIGNED)
            instruction->family = FAMILY_CHECKED_MAP;
        return;
    }
    if (exponent->scalar.type == TYPE_C128)
        return;
    double value = scalar_real(&exponent->scalar);
    instruction->code = value == 2     ? OP(SQUARE)
                        : value == 1   ? OP(ASTYPE)
                        : value == 0.5 ? OP(SQRT)
                        : value == -1  ? OP(RECIPROCAL)
                                       : OP(POW);
    instruction->source_count = instruction->code == OP(POW) ? 2 : 1;
}

static void fill_with_empty_reduction(struct instruction *instruction, int code)
{
    struct scalar value = {.type = TYPE_BOOL, .integer = code == OP(PROD) || code == OP(ALL)};
    if (op_find(code)->promotion == PROMOTE_DOUBLE)
        value = (struct scalar){.type = TYPE_C128, .real = {NAN, NAN}};
    set_scalar(&value, instruction->view.type, instruction->sources);
}

static void translate_reduction(struct instruction *instruction, const struct call *call)
{
    instruction->family = FAMILY_REDUCE;
    instruction->code = call->code;
    instruction->reduced = (uint32_t)call->parameters[0];
    if (call->argument_count == 2)
        instruction->correction = scalar_real(&call->arguments[1].scalar);
    if (op_find(call->code)->yields != YIELDS_INDEX)
        return;

    struct source *positions = &instruction->sources[instruction->source_count++];
    struct view *view = &positions->view;
    translate_source(positions, NULL, &instruction->sources[0].view, TYPE_I64);
    view->type = TYPE_I64;
    view->offset = 0;
    int64_t stride = 1;
    for (int k = view->rank - 1; k >= 0; k--) {
        bool reduced = instruction->reduced >> k & 1;
        view->axes[k].stride = reduced ? stride : 0;
        stride *= reduced ? view->axes[k].length : 1;
    }
}

void translate(struct window *window, const struct call *call, const struct signature *signature,
               struct buffer *const *buffers, struct buffer *target)
{
    const struct op_info *op = op_find(call->code);
    if (!view_count(&signature->result))
        return;
    if (call->code == OP(ASSIGN)) {
        translate_assign(window, call, signature, buffers, op->name);
        return;
    }

    struct instruction *instruction =
        translate_map(window, op->name, target, &signature->result, true);
    if (op->class == CLASS_ELEMENTWISE) {
        instruction->code = call->code;
        instruction->source_count = op->arity;
    }
    if (call->code == OP(IOTA))
        translate_source(instruction->sources, NULL, &signature->result, TYPE_I64);
    for (int i = 0; i < instruction->source_count && i < op->arity; i++)
        translate_argument(&instruction->sources[i], call, signature, buffers, i);

    if (call->code == OP(ROLL))
        set_shifts(instruction, call->parameters);
    else if (call->code == OP(POW))
        refine_power(instruction, &call->arguments[1]);
    else if (op->class == CLASS_REDUCTION && !view_count(&signature->views[0]))
        fill_with_empty_reduction(instruction, call->code);
    else if (op->class == CLASS_REDUCTION)
        translate_reduction(instruction, call);
}
