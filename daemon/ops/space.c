/* ops/space.c: a job's indices, put in running order, and the walks through them. */
#include "ops/space.h"

#include "proto/util.h"

/* A wrapped axis k has the stride TAG + k in the tag, so it merges with no other. */
enum { TAG = 1 << 20 };

static void add_walk(struct space *space, struct walk *walk)
{
    struct view *view = &space->views[space->walk_count];
    view_copy(view, &walk->path.hull);
    view->offset = 0;
    for (int k = 0; k < view->rank; k++) {
        view->axes[k].length = space->tag.axes[k].length;
        if (walk->path.wrapped >> k & 1)
            space->tag.axes[k].stride = TAG + k;
    }
    space->paths[space->walk_count] = &walk->path;
    walk->number = space->walk_count++;
}

void space_begin(struct space *space, struct flat *flat, const struct view *shape)
{
    view_copy(&space->tag, shape);
    for (int k = 0; k < shape->rank; k++)
        space->tag.axes[k].stride = 0;
    space->walk_count = 0;
    for (int i = 0; i < flat->formula.operand_count; i++) {
        struct walk *walk = flat->operands[i].access.walk;
        if (walk->number < 0 && walk->path.wrapped)
            add_walk(space, walk);
    }
    space->wrap_count = space->walk_count;
    for (int i = 0; i < flat->formula.operand_count; i++) {
        struct walk *walk = flat->operands[i].access.walk;
        if (walk->number < 0)
            add_walk(space, walk);
        flat->formula.nodes[flat->operands[i].node].walk = (uint8_t)walk->number;
    }
}

static int list_views(struct space *space, struct view **list)
{
    for (int walk = 0; walk < space->walk_count; walk++)
        list[walk] = &space->views[walk];
    list[space->walk_count] = &space->tag;
    return space->walk_count + 1;
}

/* A lone element gets the strides of a dense row, whose program is the likeliest to be cached. */
static void keep_one_axis(struct space *space)
{
    if (space->tag.rank)
        return;
    space->tag.axes[space->tag.rank++] = (struct axis){1, 0};
    for (struct view *view = space->views; view < space->views + space->walk_count; view++)
        view->axes[view->rank++] = (struct axis){1, 1};
}

void space_follow(struct space *space, int walk)
{
    struct view *list[MAX_WALKS + 1];
    int count = list_views(space, list);
    list[walk] = list[0];
    list[0] = &space->views[walk];
    view_simplify(list, count);
    keep_one_axis(space);
}

static void permute(struct view *const *list, int count, const int *order)
{
    for (int v = 0; v < count; v++) {
        struct view old;
        view_copy(&old, list[v]);
        for (int k = 0; k < old.rank; k++)
            list[v]->axes[k] = old.axes[order[k]];
    }
}

void space_arrange(struct space *space, const int *order)
{
    struct view *list[MAX_WALKS + 1];
    int count = list_views(space, list);
    permute(list, count, order);
    view_merge(list, count);
    keep_one_axis(space);
}

void space_move_inward(struct space *space, int axis)
{
    struct view *list[MAX_WALKS + 1];
    int order[MAX_RANK] = {0}, rank = space->tag.rank;
    for (int k = 0; k < rank; k++)
        order[k] = k == rank - 2 ? axis : k < axis || k == rank - 1 ? k : k + 1;
    permute(list, list_views(space, list), order);
}

int64_t space_wrap(const struct space *space, int walk, int axis, int64_t *at, int64_t *by)
{
    const struct path *path = space->paths[walk];
    struct axis tag = space->tag.axes[axis];
    int64_t original = llabs(tag.stride) - TAG;
    *at = tag.length;
    *by = 0;
    if (!tag.stride || !(path->wrapped >> original & 1))
        return 0;

    struct axis hull = path->hull.axes[original];
    int64_t shift = path->shift[original], before = hull.length - shift;
    int64_t jump = -hull.length * hull.stride;
    if (before >= tag.length)
        return shift * hull.stride;
    /* A flipped axis starts past the jump, and takes it backwards. */
    *at = tag.stride > 0 ? before : tag.length - before;
    *by = tag.stride > 0 ? jump : -jump;
    return shift * hull.stride + (tag.stride > 0 ? 0 : jump);
}

static int64_t reach(const struct space *space, int walk)
{
    const struct view *view = &space->views[walk];
    int64_t total = 0;
    for (int k = 0; k < view->rank; k++) {
        int64_t at, by;
        space_wrap(space, walk, k, &at, &by);
        total += llabs(view->axes[k].stride) * (view->axes[k].length - 1) + llabs(by);
    }
    return total;
}

static int8_t constant_stride(int64_t stride, int least, int most)
{
    return (int8_t)(least <= stride && stride <= most ? stride : ANY_STRIDE);
}

/* Each element of a short row gets its own copy of the expression, with no room for a jump. */
static bool has_short_rows(const struct space *space, int64_t period, const struct formula *formula)
{
    enum { MOST_UNROLLED_NODES = 256 };
    struct axis row = space->tag.axes[space->tag.rank - 1];
    return space->tag.rank > 1 && row.length <= SHORT && CPU_PIECE % row.length == 0 &&
           period % row.length == 0 && !row.stride &&
           row.length * formula->node_count <= MOST_UNROLLED_NODES;
}

/* Rows that are too long to unroll, and too short to pay for placing the lanes or to fill a staged
 * function's vectors. A gather does better to find each row's place outside its loop. */
static bool suits_stacking(const struct space *space, const struct formula *formula)
{
    /* Too short to be streamed, in any type. */
    enum { LONGEST_STACKED = 100 };
    struct axis row = space->tag.axes[space->tag.rank - 1];
    for (int n = 0; n < formula->node_count; n++)
        if (formula->nodes[n].kind == NODE_GATHER)
            return false;
    return space->tag.rank > 1 && row.length <= LONGEST_STACKED && !row.stride;
}

/* What a row leaves over after its whole vectors goes one element at a time. Returns a narrower
 * width that saves a fair share of the steps, or 0. A full vector is two registers. */
static int choose_width(const struct space *space, int full)
{
    enum { LEAST_WIDTH = 4 };
    int last = space->tag.rank - 1, best = 0;
    int64_t run = space->tag.axes[last].length, at, by;
    for (int walk = 0; walk < space->wrap_count; walk++) {
        space_wrap(space, walk, last, &at, &by);
        run = min_i64(run, max_i64(at, space->tag.axes[last].length - at));
    }
    int64_t fewest = (run / full * 2 + run % full) * 3 / 4;
    for (int width = full / 2; width >= LEAST_WIDTH; width /= 2)
        if (run / width + run % width < fewest) {
            fewest = run / width + run % width;
            best = width;
        }
    return best;
}

void space_describe(const struct space *space, int64_t period, struct formula *formula)
{
    int last = space->tag.rank - 1;
    bool tailored = !formula->gpu && !formula->tile && view_count(&space->tag) >= LARGE;
    formula->rank = (uint8_t)space->tag.rank;
    formula->walks = (uint8_t)(space->walk_count + !space->walk_count);
    formula->wraps = (uint8_t)space->wrap_count;
    formula->wide |= !formula->gpu || view_count(&space->tag) > NARROW_LIMIT;
    if (tailored && has_short_rows(space, period, formula))
        formula->row = (uint8_t)space->tag.axes[last].length;
    else if (tailored)
        formula->width = (uint8_t)choose_width(space, CPU_VECTOR_BYTES / formula_widest(formula));
    formula->stacks = tailored && !formula->row && suits_stacking(space, formula);
    for (int walk = 0; walk < space->walk_count; walk++) {
        const struct axis *axes = space->views[walk].axes;
        /* Backwards and with gaps, a constant would only make LLVM gather. */
        formula->inner[walk] = constant_stride(axes[last].stride, -1, tailored ? SHORT : 1);
        if (formula->row)
            formula->outer[walk] = constant_stride(axes[last - 1].stride, -SHORT, SHORT);
        formula->wide = formula->wide || reach(space, walk) > NARROW_LIMIT;
    }
}

/* A plain store reads the line that it overwrites, which is wasted if the cache cannot keep it. */
bool space_suits_streaming(const struct space *space, const struct formula *formula,
                           const struct node *store, uint64_t cache_size)
{
    /* The lines at the ends of a row cannot be streamed. */
    enum { LEAST_STREAMED_ROW_BYTES = 2048 };
    const struct view *shape = space_shape(space);
    int64_t run = shape->axes[shape->rank - 1].length, size = type_info[store->type].size;
    if (formula->row)
        run *= shape->axes[shape->rank - 2].length;
    return formula->inner[store->walk] == 1 &&
           formula->outer[store->walk] == (int8_t)formula->row &&
           run * size >= LEAST_STREAMED_ROW_BYTES &&
           (uint64_t)(view_count(shape) * size) >= cache_size;
}
