/* session/procedures.c: a checked procedure as instructions in a window. An operand that it cannot
 * take as it lies is *staged*: copied to a temporary first, and back again if it is written. */
#include "session/procedures.h"

#include "ops/sort.h"
#include "proto/overlap.h"
#include "proto/util.h"
#include "session/translate.h"

static enum family_id family_for(int code)
{
    switch (code) {
    case OP(SOLVE_TRIDIAGONAL):
        return FAMILY_TRIDIAGONAL;
    case OP(KERNEL):
    case OP(RAW_KERNEL):
        return FAMILY_KERNEL;
    case OP(SORT_ORDER):
    case OP(TAKE):
        return FAMILY_SORT;
    default:
        return code <= OP(SCAN) ? FAMILY_SCAN : FAMILY_SPARSE;
    }
}

/* Takes the operands from `operands`, and gives the rest as zeros. */
static struct procedure *add(struct window *window, int code, const struct script *script,
                             const struct source *operands, int count, uint32_t outputs)
{
    struct instruction *instruction = window_add_procedure(window, count, script);
    struct procedure *procedure = instruction->procedure;
    instruction->family = family_for(code);
    instruction->code = code;
    instruction->name = script ? procedure->script.name : op_find(code)->name;
    procedure->outputs = outputs;
    memcpy(procedure->operands, operands, (size_t)count * sizeof *operands);
    /* A scan's first input has all its axes, even if its results do not. */
    view_copy(&instruction->view,
              &operands[instruction->family == FAMILY_SCAN ? __builtin_popcount(outputs)
                                                           : __builtin_ctz(outputs)]
                   .view);
    return procedure;
}

static struct source new_vector(int64_t length)
{
    return (struct source){.as = TYPE_I64,
                           .buffer = buffer_new(TYPE_I64, length),
                           .view = {.type = TYPE_I64, .rank = 1, .axes = {{length, 1}}}};
}

/* Each pass counts a digit's values, sums the counts, and moves the keys. See ops/sort.h. */
static void add_sort(struct pipeline *pipeline, const struct source *order, struct source keys,
                     int bits)
{
    struct window *window = &pipeline->window;
    int64_t length = view_count(&keys.view);
    struct sort_shape shape =
        sort_shape(length, bits, pipeline->gpu_shape, pipeline->device->units);
    struct source none = {.as = TYPE_I64, .view = {.type = TYPE_I64, .rank = 1}}, positions = none;
    for (int shift = 0; shift < bits; shift += shape.digit_bits) {
        bool last = shift + shape.digit_bits >= bits;
        int64_t parameters[] = {SORT_COUNT, shift, min_i64(shape.digit_bits, bits - shift),
                                shape.chunk};
        struct source counts = new_vector(ceil_div(length, shape.chunk) << parameters[2]);
        struct source starts = new_vector(counts.buffer->count);
        struct source counting[] = {counts, none, none, keys, none};
        struct source moving[] = {last ? *order : new_vector(length),
                                  last ? none : new_vector(length), starts, keys, positions};
        memcpy(add(window, OP(SORT_ORDER), NULL, counting, COUNT_OF(counting), 1)->parameters,
               parameters, sizeof parameters);
        add(window, OP(CUMULATIVE_SUM), NULL, (struct source[]){starts, counts}, 2, 1)
            ->parameters[1] = SCAN_IS(EXCLUSIVE);
        parameters[0] = SORT_MOVE;
        memcpy(
            add(window, OP(SORT_ORDER), NULL, moving, COUNT_OF(moving), last ? 1 : 3)->parameters,
            parameters, sizeof parameters);

        window_add_free(window, counts.buffer);
        window_add_free(window, starts.buffer);
        if (shift) {
            window_add_free(window, keys.buffer);
            window_add_free(window, positions.buffer);
        }
        positions = moving[0];
        keys = moving[1];
    }
}

static bool is_contiguous(const struct view *view)
{
    struct view dense;
    view_copy(&dense, view);
    view_pack(&dense, NULL);
    dense.offset = view->offset;
    return view_equal(&dense, view);
}

static bool overlaps_an_output(const struct call *call, const struct source *operands, int i)
{
    for (int other = 0; other < call->argument_count; other++)
        if (call->outputs >> other & 1 && operands[other].buffer == operands[i].buffer &&
            !overlap_none(&operands[other].view, &operands[i].view))
            return true;
    return false;
}

static bool needs_staging(const struct call *call, const struct source *operands, int i)
{
    const struct view *view = &operands[i].view;
    if (call->code == OP(RAW_KERNEL) && !is_contiguous(view))
        return true;
    if (!(call->outputs >> i & 1))
        return overlaps_an_output(call, operands, i);
    /* A body assigns to its outputs as C does, and these two are stored otherwise. */
    return family_for(call->code) >= FAMILY_KERNEL && call->code != OP(RAW_KERNEL) &&
           (view->type == TYPE_F16 || view->type == TYPE_BOOL);
}

/* Makes the operand a copy of itself. */
static void stage(struct window *window, const struct call *call, struct source *operand,
                  bool written)
{
    bool raw = call->code == OP(RAW_KERNEL);
    struct view from, to;
    int order[MAX_RANK];
    view_copy(&from, &operand->view);
    for (int k = 0; !raw && k < from.rank; k++)
        from.axes[k].length = from.axes[k].stride ? from.axes[k].length : 1;
    view_copy(&to, &from);
    view_order(&from, order);
    view_pack(&to, raw ? NULL : order);
    if (written && !raw && to.type == TYPE_F16)
        operand->as = to.type = TYPE_F32;

    struct buffer *copy = buffer_new(to.type, view_count(&to));
    translate_copy(window, op_find(call->code)->name, copy, &to, operand->buffer, &from, true);
    for (int k = 0; k < from.rank; k++)
        if (to.axes[k].length != operand->view.axes[k].length)
            to.axes[k] = operand->view.axes[k];
    translate_source(operand, copy, &to, operand->as);
}

static bool has_work(const struct call *call, const struct source *operands)
{
    const int64_t *parameters = call->parameters;
    if (call->code == OP(RAW_KERNEL))
        return parameters[0] && parameters[1] && parameters[2];
    if (call->code == OP(KERNEL))
        return parameters[0];
    return operands[0].buffer;
}

void procedures_translate(struct pipeline *pipeline, const struct call *call,
                          const struct signature *signature, struct buffer *const *buffers)
{
    struct window *window = &pipeline->window;
    struct source operands[MAX_ARGUMENTS];
    int count = call->argument_count;
    uint32_t staged = 0;
    for (int i = 0; i < count; i++) {
        translate_argument(&operands[i], call, signature, buffers, i);
        if (operands[i].buffer && !view_count(&operands[i].view))
            operands[i].buffer = NULL;
    }
    if (count < 1 || !has_work(call, operands))
        return;
    for (int i = 0; i < count; i++)
        staged |= (uint32_t)(operands[i].buffer && needs_staging(call, operands, i)) << i;
    for (int i = 0; i < count; i++)
        if (staged >> i & 1)
            stage(window, call, &operands[i], call->outputs >> i & 1);

    if (call->code == OP(SORT_ORDER)) {
        add_sort(pipeline, &operands[0], operands[1], (int)call->parameters[0]);
    } else {
        bool scripted = call->code == OP(SCAN) || family_for(call->code) == FAMILY_KERNEL;
        struct procedure *procedure =
            add(window, call->code, scripted ? call->script : NULL, operands, count, call->outputs);
        procedure->keeps_elements =
            family_for(call->code) == FAMILY_KERNEL || call->code == OP(CSR_ADD);
        for (size_t i = 0; i < call->parameter_count; i++)
            procedure->parameters[i] = call->parameters[i];
    }

    for (int i = 0; i < count; i++) {
        if ((staged & call->outputs) >> i & 1)
            translate_copy(window, op_find(call->code)->name, buffers[i], &signature->views[i],
                           operands[i].buffer, &operands[i].view, false);
        if (staged >> i & 1)
            window_add_free(window, operands[i].buffer);
    }
}
