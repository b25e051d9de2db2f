/* session/sorting.c: a sort as the launches of ops/sort.h. */
#include "session/sorting.h"

#include "ops/sort.h"
#include "proto/routine.h"
#include "proto/util.h"

static struct procedure *add_launch(struct composer *composer, int code,
                                    const struct source *operands, int count, uint32_t outputs,
                                    const int64_t parameters[SORT_PARAMETERS])
{
    struct procedure *launch =
        compose_procedure(composer, FAMILY_SORT, code, NULL, operands, count, outputs);
    memcpy(launch->parameters, parameters, SORT_PARAMETERS * sizeof *parameters);
    return launch;
}

/* The passes take turns at two arrays of each kind. */
static void make_room(struct composer *composer, int code, const struct source *result, int passes,
                      struct source operands[SORT_OPERANDS])
{
    const struct view *keys = &operands[SORT_KEYS].view;
    int64_t rows = matrix_rows(keys).length, length = matrix_columns(keys).length;
    enum type narrow = length > UINT32_MAX ? TYPE_I64 : TYPE_U32;
    bool orders = code == OP(ARGSORT);
    operands[SORT_ORDER] = orders ? *result : compose_nothing(TYPE_I64, 2);
    for (int odd = 0; odd < 2; odd++) {
        bool is_used = passes > 2 - odd;
        operands[SORT_EVEN_KEYS + odd] = !orders && !odd ? *result
                                         : is_used
                                             ? compose_matrix(composer, keys->type, rows, length)
                                             : compose_nothing(keys->type, 2);
        operands[SORT_EVEN_POSITIONS + odd] = orders && is_used
                                                  ? compose_matrix(composer, narrow, rows, length)
                                                  : compose_nothing(narrow, 2);
    }
    operands[SORT_TALLIES] = compose_nothing(narrow, 2);
}

static void add_passes(struct composer *composer, int code, const struct source *result,
                       const struct source *keys, int64_t parameters[SORT_PARAMETERS])
{
    const struct pipeline *pipeline = composer->pipeline;
    enum type type = keys->view.type;
    int64_t rows = matrix_rows(&keys->view).length, length = matrix_columns(&keys->view).length;
    int64_t chunk = sort_chunk(&keys->view, pipeline->gpu_shape, pipeline->device->units);
    int passes = (int)parameters[SORT_PASSES];
    struct source operands[SORT_OPERANDS] = {[SORT_KEYS] = *keys};
    make_room(composer, code, result, passes, operands);
    /* Wide integers are mostly small, and their range tells the device which passes to skip. */
    bool ranged = type_is_integer(type) && passes >= 4 && passes == type_info[type].size;
    for (int high = 0; high < 2; high++)
        operands[SORT_LEAST + high] =
            ranged ? compose_reduction(composer, OP(MIN) + high, keys) : compose_nothing(type, 2);
    parameters[SORT_CHUNK] = chunk;
    if (chunk >= length && !pipeline->gpu_shape) {
        parameters[SORT_LAUNCH] = SORT_WHOLE;
        add_launch(composer, code, operands, SORT_OPERANDS, SORT_MOVED, parameters);
        return;
    }
    enum type narrow = operands[SORT_TALLIES].view.type;
    for (int pass = 0; pass < passes; pass++) {
        struct source counting[SORT_OPERANDS];
        memcpy(counting, operands, sizeof operands);
        for (int i = 0; i < SORT_TALLIES; i++)
            if (!pass || (i != SORT_EVEN_KEYS && i != SORT_ODD_KEYS))
                counting[i] = compose_nothing(operands[i].view.type, 2);
        counting[SORT_TALLIES] =
            compose_matrix(composer, narrow, rows, SORT_VALUES * ceil_div(length, chunk));
        parameters[SORT_PASS] = pass;
        parameters[SORT_LAUNCH] = SORT_COUNT;
        add_launch(composer, code, counting, SORT_OPERANDS, 1 << SORT_TALLIES, parameters);
        operands[SORT_TALLIES] = compose_starts(composer, &counting[SORT_TALLIES]);
        parameters[SORT_LAUNCH] = SORT_MOVE;
        add_launch(composer, code, operands, SORT_OPERANDS, SORT_MOVED, parameters)
            ->keeps_elements = pass;
    }
}

void sorting_add(struct composer *composer, int code, const struct source *result,
                 const struct source *keys, bool descending, int bits)
{
    bits = bits ? bits : 8 * type_info[keys->view.type].size;
    int64_t parameters[SORT_PARAMETERS] = {[SORT_LAUNCH] = SORT_SHORT,
                                           [SORT_DESCENDS] = descending,
                                           [SORT_PASSES] = ceil_div(bits, SORT_BITS)};
    if (matrix_columns(&keys->view).length <= sort_short_length(composer->pipeline->gpu_shape)) {
        add_launch(composer, code, SOURCES(*result, *keys), 1, parameters);
        return;
    }
    struct source from = *keys, to = *result;
    if (matrix_columns(&from.view).stride != 1)
        from = compose_copy(composer, keys, from.view.type, NULL);
    if (matrix_columns(&to.view).stride != 1)
        to = compose_temporary(composer, &to.view, NULL);
    add_passes(composer, code, &to, &from, parameters);
    if (to.buffer != result->buffer)
        compose_assign(composer, result, &to);
}
