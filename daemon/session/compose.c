/* session/compose.c: builds one operation from several instructions and temporaries. */
#include "session/compose.h"

#include "proto/derive.h"
#include "proto/util.h"
#include "session/translate.h"

void compose_end(struct composer *composer)
{
    for (int i = 0; i < composer->count; i++)
        window_add_free(&composer->pipeline->window, composer->temporaries[i]);
    free(composer->temporaries);
}

struct source compose_temporary(struct composer *composer, const struct view *shape,
                                const int *order)
{
    struct source temporary = {.as = shape->type,
                               .buffer = buffer_new(shape->type, view_count(shape))};
    view_copy(&temporary.view, shape);
    view_pack(&temporary.view, order);
    composer->temporaries =
        grow(composer->temporaries, composer->count, &composer->capacity, sizeof(struct buffer *));
    composer->temporaries[composer->count++] = temporary.buffer;
    return temporary;
}

struct source compose_matrix(struct composer *composer, enum type type, int64_t rows,
                             int64_t columns)
{
    return compose_temporary(composer, &(struct view){0, type, 2, {{rows}, {columns}}}, NULL);
}

struct source compose_nothing(enum type type, int rank)
{
    return (struct source){.as = type, .view = {0, type, rank, {{0, 1}, {0, 1}}}};
}

struct instruction *compose_into(struct composer *composer, const struct source *target, int code,
                                 const struct source *sources, int count)
{
    bool is_newest =
        composer->count && composer->temporaries[composer->count - 1] == target->buffer;
    struct instruction *instruction = translate_map(&composer->pipeline->window, composer->name,
                                                    target->buffer, &target->view, is_newest);
    instruction->code = code;
    instruction->source_count = count;
    memcpy(instruction->sources, sources, (size_t)count * sizeof *sources);
    return instruction;
}

void compose_assign(struct composer *composer, const struct source *to, const struct source *from)
{
    translate_copy(&composer->pipeline->window, composer->name, to->buffer, &to->view, from->buffer,
                   &from->view, false);
}

struct source compose_copy(struct composer *composer, const struct source *from, enum type type,
                           const int *order)
{
    struct view shape = from->view;
    shape.type = type;
    struct source copy = compose_temporary(composer, &shape, order);
    compose_into(composer, &copy, OP(ASTYPE), from, 1)->sources->as = type;
    return copy;
}

struct source compose_map(struct composer *composer, int code, enum type type,
                          const struct source *sources, int count)
{
    struct source own[MAX_OPERANDS];
    const struct view *views[MAX_OPERANDS];
    struct view shape = sources->view;
    struct error unused;
    int arrays = 0;
    shape.type = type;
    memcpy(own, sources, (size_t)count * sizeof *sources);
    for (int i = 0; i < count; i++)
        if (own[i].kind != SOURCE_SCALAR)
            views[arrays++] = &own[i].view;
    for (int k = 0; k < shape.rank; k++) {
        bool steps = false;
        for (int i = 0; i < arrays; i++)
            steps |= views[i]->axes[k].stride != 0;
        for (int i = 0; !steps && i < count; i++)
            shape.axes[k].length = own[i].view.axes[k].length = 1;
    }
    struct source result = compose_temporary(composer, &shape, NULL);
    check_lay_out(&result.view, views, arrays);
    compose_into(composer, &result, code, own, count);
    derive_broadcast(&result.view, &sources->view, &unused);
    return result;
}

struct source compose_packed(struct composer *composer, const struct source *from, enum type type)
{
    struct source cast = *from;
    cast.as = type;
    return compose_map(composer, OP(ASTYPE), type, &cast, 1);
}

struct source compose_reduction(struct composer *composer, int code, const struct source *from)
{
    struct source result = compose_matrix(composer, from->as, 1, 1);
    struct instruction *instruction = compose_into(composer, &result, code, from, 1);
    instruction->family = FAMILY_REDUCE;
    instruction->reduced = (1U << from->view.rank) - 1;
    return result;
}

struct source compose_starts(struct composer *composer, const struct source *counts)
{
    struct source starts = compose_temporary(composer, &counts->view, NULL);
    struct procedure *scan = compose_procedure(composer, FAMILY_SCAN, OP(CUMULATIVE_SUM), NULL,
                                               SOURCES(starts, *counts), 1);
    scan->parameters[0] = starts.view.rank - 1;
    scan->parameters[1] = SCAN_IS(EXCLUSIVE);
    return starts;
}

struct procedure *compose_procedure(struct composer *composer, enum family_id family, int code,
                                    const struct script *script, const struct source *operands,
                                    int count, uint32_t outputs)
{
    struct instruction *instruction =
        window_add_procedure(&composer->pipeline->window, count, script);
    struct procedure *procedure = instruction->procedure;
    instruction->family = family;
    instruction->code = code;
    instruction->name = script ? procedure->script.name : composer->name;
    procedure->outputs = outputs;
    memcpy(procedure->operands, operands, (size_t)count * sizeof *operands);
    /* A scan's first input has all its axes, even if its results do not. */
    view_copy(
        &instruction->view,
        &operands[family == FAMILY_SCAN ? __builtin_popcount(outputs) : __builtin_ctz(outputs)]
             .view);
    return procedure;
}
