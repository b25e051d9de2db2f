/* session/procedures.c: a checked procedure as instructions in a window. An operand that it cannot
 * take as it lies is *staged*: copied to a temporary first, and back again if it is written. */
#include "session/procedures.h"

#include "proto/overlap.h"
#include "session/indexing.h"
#include "session/routines.h"
#include "session/sorting.h"
#include "session/translate.h"

static enum family_id family_for(int code)
{
    switch (code) {
    case OP(CUMULATIVE_SUM)... OP(SCAN):
        return FAMILY_SCAN;
    case OP(SOLVE_TRIDIAGONAL):
        return FAMILY_TRIDIAGONAL;
    case OP(KERNEL):
    case OP(RAW_KERNEL):
        return FAMILY_KERNEL;
    case OP(TAKE)... OP(COMPRESS):
        return FAMILY_SELECT;
    case OP(SORT)... OP(SEARCHSORTED):
        return FAMILY_SORT;
    case OP(SUM_PRODUCTS):
        return FAMILY_PRODUCTS;
    case OP(MATMUL)... OP(SVD):
        return FAMILY_ROUTINE;
    default:
        return FAMILY_SPARSE;
    }
}

static bool overlaps_an_output(const struct call *call, const struct source *operands, int i)
{
    for (int other = 0; other < call->argument_count; other++)
        if (call->outputs >> other & 1 && operands[other].buffer == operands[i].buffer &&
            !overlap_none(&operands[other].view, &operands[i].view))
            return true;
    return false;
}

/* Makes the operand a copy of itself, if it must be one. */
static void stage(struct composer *composer, const struct call *call, const struct source *given,
                  int i, struct source *operand)
{
    enum family_id family = family_for(call->code);
    enum type type = operand->view.type, as = operand->as;
    bool written = call->outputs >> i & 1;
    bool overlaps = !written && overlaps_an_output(call, given, i);
    if (family == FAMILY_ROUTINE && routines_stage(composer, call, given, i, operand))
        return;
    if (call->code == OP(RAW_KERNEL)) {
        if (overlaps || !view_is_packed(&operand->view, NULL))
            *operand = compose_copy(composer, operand, type, NULL);
    } else if (overlaps) {
        *operand = compose_packed(composer, operand, type);
        operand->as = as;
    } else if (written && (family == FAMILY_KERNEL || family == FAMILY_SPARSE) &&
               (type == TYPE_F16 || type == TYPE_BOOL)) {
        /* A body assigns to its outputs as C does, and these two are stored otherwise. */
        *operand = compose_packed(composer, operand, type == TYPE_F16 ? TYPE_F32 : type);
    }
}

static bool has_work(const struct call *call, const struct source *operands)
{
    const int64_t *parameters = call->parameters;
    if (call->code == OP(RAW_KERNEL))
        return parameters[0] && parameters[1] && parameters[2];
    if (call->code == OP(KERNEL))
        return parameters[0];
    return operands[call->code == OP(PUT)].buffer;
}

static void add_plain(struct composer *composer, const struct call *call,
                      const struct source *operands)
{
    enum family_id family = family_for(call->code);
    bool scripted = call->code == OP(SCAN) || family == FAMILY_KERNEL;
    struct procedure *procedure =
        compose_procedure(composer, family, call->code, scripted ? call->script : NULL, operands,
                          call->argument_count, call->outputs);
    procedure->keeps_elements =
        family == FAMILY_KERNEL || call->code == OP(CSR_ADD) || call->code >= OP(CHOLESKY);
    for (size_t i = 0; i < call->parameter_count; i++)
        procedure->parameters[i] = call->parameters[i];
}

static void add(struct composer *composer, const struct call *call, const struct source *operands)
{
    switch (call->code) {
    case OP(TAKE):
        indexing_take(composer, call, operands);
        break;
    case OP(PUT):
        indexing_put(composer, call, operands);
        break;
    case OP(COMPRESS):
        indexing_compress(composer, operands, call->argument_count);
        break;
    case OP(SORT):
    case OP(ARGSORT):
        sorting_add(composer, call->code, operands, &operands[1], call->parameters[0],
                    (int)call->parameters[1]);
        break;
    case OP(FFT):
        routines_transform(composer, operands, call->parameters[0]);
        break;
    default:
        add_plain(composer, call, operands);
    }
}

void procedures_translate(struct pipeline *pipeline, const struct call *call,
                          const struct signature *signature, struct buffer *const *buffers)
{
    struct composer composer = {pipeline, op_find(call->code)->name};
    struct source given[MAX_ARGUMENTS], operands[MAX_ARGUMENTS];
    int count = call->argument_count;
    for (int i = 0; i < count; i++) {
        translate_argument(&given[i], call, signature, buffers, i);
        if (given[i].buffer && !view_count(&given[i].view))
            given[i].buffer = NULL;
        operands[i] = given[i];
    }
    if (count < 1 + (call->code == OP(PUT)) || !has_work(call, given))
        return;
    for (int i = 0; i < count; i++)
        if (given[i].buffer)
            stage(&composer, call, given, i, &operands[i]);
    add(&composer, call, operands);
    for (int i = 0; i < count; i++)
        if (call->outputs >> i & 1 && operands[i].buffer != given[i].buffer)
            compose_assign(&composer, &given[i], &operands[i]);
    compose_end(&composer);
}
