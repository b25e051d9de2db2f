/* ops/packs.c: lets a GPU thread move narrow neighbours in one access. */
#include "ops/packs.h"

#include "ops/render.h"
#include "proto/util.h"

static const char packs_gpu_h[] = {
#embed "kernels/packs_gpu.h"
    , 0};

enum {
    PACK_BYTES = 16,
    WIDEST_PACKED = 2,
    /* A costlier formula is not bound by its accesses, and would be slow to compile twice. */
    MOST_PACKED_COST = 16,
};

static bool is_access(const struct node *node)
{
    return node->kind == NODE_LOAD || node->kind == NODE_STORE;
}

/* True if it repeats along rows, or if all its packs are aligned once the first one is. */
static bool walks_in_packs(const struct view *walk, int pack)
{
    const struct axis *row = &walk->axes[walk->rank - 1];
    bool even = llabs(row->stride) <= 1;
    for (const struct axis *axis = walk->axes; axis < row; axis++)
        even &= !row->stride || axis->stride % pack == 0;
    return even;
}

void packs_choose(struct formula *formula, const struct space *space, int64_t most)
{
    struct node *end = formula->nodes + formula->node_count;
    int widest = 1;
    for (const struct node *node = formula->nodes; node < end; node++)
        widest = (int)max_i64(widest, is_access(node) ? type_info[node->type].size : 1);
    int pack = PACK_BYTES / widest;
    const struct view *shape = space_shape(space);
    if (widest > WIDEST_PACKED || pack > most || space->wrap_count || view_count(shape) < LARGE ||
        (shape->rank > 1 && shape->axes[shape->rank - 1].length % pack) ||
        formula_cost(formula) > MOST_PACKED_COST)
        return;
    for (const struct node *node = formula->nodes; node < end; node++)
        if (node->kind == NODE_GATHER ||
            (is_access(node) && !walks_in_packs(&space->views[node->walk], pack)))
            return;
    formula->pack = (uint8_t)pack;
    for (struct node *node = formula->nodes; node < end; node++)
        if (node->kind == NODE_STORE)
            node->route = ROUTE_STREAM;
}

void packs_define(FILE *out, const struct formula *formula)
{
    if (!formula->pack)
        return;
    (void)fputs("#define PACKED(X)", out);
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++)
        if (is_access(node) && formula->inner[node->walk])
            render_listed(out, node);
    (void)fprintf(out, "\n%s", packs_gpu_h);
}
