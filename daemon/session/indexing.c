/* session/indexing.c: gathers, scatters and selections as instructions.
 *
 * Indices become *places* by element-wise instructions, which fuse like any others. A place counts
 * elements from the lowest that the indices could reach. */
#include "session/indexing.h"

#include "ops/direct.h"
#include "ops/select.h"
#include "proto/derive.h"
#include "proto/indexing.h"
#include "proto/routine.h"
#include "proto/util.h"
#include "session/sorting.h"

enum { FIRST_INDEX = 2 };

struct reach {
    struct source places;
    int64_t last;     /* the highest place there could be */
    struct view rest; /* where places count from, along the axes that take no indices */
};

static struct source combine(struct composer *composer, int code, struct source a, struct source b)
{
    return compose_map(composer, code, TYPE_I64, SOURCES(a, b));
}

static struct source bound(struct composer *composer, const struct source *index, int64_t length,
                           int64_t axis)
{
    struct source position = combine(composer, OP_BOUND, *index, direct_number(length));
    struct window *window = &composer->pipeline->window;
    struct instruction *instruction = &window->instructions[window->count - 1];
    instruction->family = FAMILY_CHECKED_MAP;
    instruction->name = op_find(OP_BOUND)->name;
    instruction->reduced = (uint32_t)axis;
    return position;
}

static void find_reach(struct composer *composer, const struct view *values,
                       const struct view *shape, const int64_t *ways, const struct source *indices,
                       struct reach *out)
{
    int64_t lowest = 0;
    *out = (struct reach){.rest = {values->offset, values->type, shape->rank}};
    for (int k = 0; k < shape->rank; k++)
        out->rest.axes[k].length = shape->axes[k].length;
    for (int k = 0; k < values->rank; k++) {
        struct axis axis = values->axes[k];
        axis.stride = axis.length > 1 ? axis.stride : 0;
        if (ways[k] >= 0) {
            out->rest.axes[ways[k]] = axis;
            continue;
        }
        struct source step = bound(composer, indices++, axis.length, ~ways[k]);
        if (axis.stride != 1)
            step = combine(composer, OP(MULTIPLY), step, direct_number(axis.stride));
        out->places = out->places.buffer ? combine(composer, OP(ADD), out->places, step) : step;
        out->last += llabs(axis.stride) * (axis.length - 1);
        lowest += min_i64(axis.stride, 0) * (axis.length - 1);
    }
    if (lowest)
        out->places = combine(composer, OP(SUBTRACT), out->places, direct_number(lowest));
    out->rest.offset += lowest;
}

static void gather(struct composer *composer, const struct source *result, struct buffer *values,
                   const struct reach *reach)
{
    struct source table = {SOURCE_TABLE, reach->rest.type, values, .view = reach->rest};
    compose_into(composer, result, OP(TAKE),
                 SOURCES(reach->places, direct_number(reach->last), table));
}

void indexing_take(struct composer *composer, const struct call *call,
                   const struct source *operands)
{
    struct reach reach;
    find_reach(composer, &operands[1].view, &operands->view, call->parameters,
               operands + FIRST_INDEX, &reach);
    gather(composer, operands, operands[1].buffer, &reach);
}

/* The rows of a matrix, in the order that a column of positions gives. */
static struct source reorder(struct composer *composer, const struct source *matrix,
                             struct source positions)
{
    struct reach reach;
    struct error unused;
    derive_broadcast(&positions.view, &matrix->view, &unused);
    find_reach(composer, &matrix->view, &matrix->view, (int64_t[]){-1, 1}, &positions, &reach);
    struct source result = compose_temporary(composer, &matrix->view, NULL);
    gather(composer, &result, matrix->buffer, &reach);
    return result;
}

/* Moves the longest axis along which the places repeat to the end, adding one if there is none. */
static void make_rows(struct view *const views[3])
{
    view_merge(views, 3);
    const struct view *places = views[0];
    int rank = places->rank, best = rank;
    for (int k = 0; k < rank; k++)
        if (!places->axes[k].stride && views[1]->axes[k].stride &&
            (best == rank || places->axes[k].length >= places->axes[best].length))
            best = k;
    for (int v = 0; rank < MAX_RANK && v < 3; v++)
        views[v]->axes[views[v]->rank++] = (struct axis){1, 1};
    for (int v = 0; best < rank && v < 3; v++) {
        struct axis *axes = views[v]->axes, row = axes[best];
        memmove(axes + best, axes + best + 1, (size_t)(views[v]->rank - 1 - best) * sizeof row);
        axes[views[v]->rank - 1] = row;
    }
}

/* As a matrix of the given type with so many columns; a copy if it must be. */
static struct source as_matrix(struct composer *composer, struct source x, enum type type,
                               int64_t columns)
{
    struct view matrix = {0, type, 2, {{view_count(&x.view) / columns}, {columns}}};
    if (x.view.type != type)
        x = compose_packed(composer, &x, type);
    if (!derive_reshape(&x.view, &matrix)) {
        x = compose_copy(composer, &x, type, NULL);
        view_pack(&matrix, NULL);
    }
    x.view = matrix;
    x.as = type;
    return x;
}

void indexing_put(struct composer *composer, const struct call *call, const struct source *operands)
{
    struct source target = operands[0], updates = operands[1];
    const int64_t *options = call->parameters + target.view.rank;
    struct reach reach;
    find_reach(composer, &target.view, &updates.view, call->parameters, operands + FIRST_INDEX,
               &reach);
    struct view *rest = &reach.rest, *places = &reach.places.view;
    make_rows((struct view *[]){places, rest, &updates.view});
    struct axis row = {1, 1};
    if (!matrix_columns(places).stride && matrix_columns(rest).stride) {
        row = matrix_columns(rest);
        places->axes[places->rank - 1].length = rest->axes[rest->rank - 1].length = 1;
    }

    /* The other axes that take no indices become part of the places. */
    int64_t low, high;
    view_span(rest, &low, &high);
    if (high > low) {
        struct source steps = {SOURCE_INDEX, TYPE_I64, .view = *rest};
        steps.view.type = TYPE_I64;
        steps.view.offset -= low;
        reach.places = combine(composer, OP(ADD), reach.places, steps);
    }
    int64_t extent = reach.last + high - low + 1;
    target.view = (struct view){low, target.view.type, 2, {{extent, 1}, row}};
    struct source list =
        as_matrix(composer, reach.places, extent > UINT32_MAX ? TYPE_I64 : TYPE_U32, 1);
    updates = as_matrix(composer, updates, target.view.type, row.length);

    int code = (int)options[PUT_OPERATION];
    enum put_way way =
        select_put_way(code, &updates.view, options[PUT_IS_UNIQUE], composer->pipeline->gpu_shape);
    if (way == PUT_RUNS) {
        struct source keys = list,
                      order = compose_matrix(composer, TYPE_I64, 1, view_count(&list.view));
        keys.view = (struct view){list.view.offset, list.view.type, 2, {{1, 0}, list.view.axes[0]}};
        sorting_add(composer, OP(ARGSORT), &order, &keys, false, ceil_log2(extent + 1));
        order.view = (struct view){0, TYPE_I64, 2, {order.view.axes[1], {1, 0}}};
        list = reorder(composer, &list, order);
        updates = reorder(composer, &updates, order);
    }
    struct procedure *put = compose_procedure(composer, FAMILY_SELECT, OP(PUT), NULL,
                                              SOURCES(target, list, updates), 1);
    put->keeps_elements = true;
    put->parameters[0] = code;
    put->parameters[1] = way;
}

void indexing_compress(struct composer *composer, const struct source *operands, int count)
{
    const struct pipeline *pipeline = composer->pipeline;
    const struct source *mask = &operands[1];
    struct source values = count > 2 ? operands[2] : compose_nothing(TYPE_I64, 1);
    struct source starts = compose_nothing(TYPE_I64, 2);
    int64_t length = view_count(&mask->view);
    int64_t chunk = select_chunk(length, pipeline->gpu_shape, pipeline->device->units);
    if (length > chunk) {
        struct source counts = compose_matrix(composer, TYPE_I64, 1, ceil_div(length, chunk));
        compose_procedure(composer, FAMILY_SELECT, OP(COMPRESS), NULL, SOURCES(counts, *mask), 1)
            ->parameters[0] = chunk;
        starts = compose_starts(composer, &counts);
    }
    compose_procedure(composer, FAMILY_SELECT, OP(COMPRESS), NULL,
                      SOURCES(operands[0], *mask, values, starts), 1)
        ->parameters[0] = chunk;
}
