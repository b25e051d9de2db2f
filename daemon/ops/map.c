/* ops/map.c: element-wise work. */
#include "ops/family.h"
#include "ops/packs.h"
#include "ops/render.h"
#include "ops/renew.h"
#include "proto/util.h"

static const char map_h[] = {
#embed "kernels/map.h"
    , 0};
static const char map_cpu[] = {
#embed "kernels/map_cpu.cl"
    , 0};
static const char map_gpu[] = {
#embed "kernels/map_gpu.cl"
    , 0};
static const char tile_cpu[] = {
#embed "kernels/tile_cpu.cl"
    , 0};
static const char tile_gpu[] = {
#embed "kernels/tile_gpu.cl"
    , 0};

enum {
    TILE = 64,
    SMALL_TILE = 32,
    /* Shorter axes leave most of a tile empty. */
    LEAST_TILED_LENGTH = 16,
    /* All the tiles of a group: within a GPU's shared memory, and a CPU's second cache. */
    GPU_TILE_BYTES = 40 << 10,
    CPU_TILE_BYTES = 256 << 10,
    /* A CPU's group is worth waking a core for. */
    CPU_LEAST_GROUP_COST = 1 << 17,
    CPU_CARRY_CHUNK = 1 << 16,
};

static char *render_map(const void *recipe)
{
    const struct formula *formula = recipe;
    struct rendering rendering;
    FILE *out = render_begin(&rendering, formula, "map_plan");
    if (formula->carried)
        (void)fprintf(out, "#define CARRIED u%d\n", 8 * formula->carried);
    if (formula->tile) {
        (void)fprintf(out, "#define TILE %d\n#define TILED(X)", formula->tile);
        for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
             node++)
            if (node->route == ROUTE_TILE)
                render_listed(out, node);
        (void)fputs("\n", out);
    }
    (void)fputs(map_h, out);
    if (formula->tile)
        (void)fputs(formula->gpu ? tile_gpu : tile_cpu, out);
    else
        (void)fputs(formula->gpu ? map_gpu : map_cpu, out);
    render_evaluate(&rendering);
    return render_end(&rendering);
}

/* The axis along which a walk is contiguous, if it is a long one that crosses the rows; or -1. */
static int crossing_axis(const struct view *walk)
{
    const struct axis *row = &walk->axes[walk->rank - 1];
    if (llabs(row->stride) < LEAST_TILED_LENGTH || row->length < LEAST_TILED_LENGTH)
        return -1;
    for (int k = 0; k < walk->rank - 1; k++)
        if (llabs(walk->axes[k].stride) == 1 && walk->axes[k].length >= LEAST_TILED_LENGTH)
            return k;
    return -1;
}

static int tile_area(int side)
{
    return side * (side + 1);
}

static void choose_tiles(struct formula *formula, struct space *space)
{
    int axis = -1, bytes = 0;
    int room =
        formula->gpu ? GPU_TILE_BYTES / tile_area(SMALL_TILE) : CPU_TILE_BYTES / tile_area(TILE);
    for (struct node *node = formula->nodes; node < formula->nodes + formula->node_count; node++) {
        int own = node->kind == NODE_LOAD ? crossing_axis(&space->views[node->walk]) : -1;
        if (own < 0 || (axis >= 0 && own != axis) || bytes + type_info[node->type].size > room)
            continue;
        axis = own;
        bytes += type_info[node->type].size;
        node->route = ROUTE_TILE;
    }
    if (!bytes)
        return;
    space_move_inward(space, axis);
    const struct axis *sides = &space_shape(space)->axes[space_shape(space)->rank - 2];
    bool cramped = bytes * tile_area(TILE) > GPU_TILE_BYTES ||
                   min_i64(sides[0].length, sides[1].length) < 2 * TILE;
    formula->tile = formula->gpu && cramped ? SMALL_TILE : TILE;
}

/* True if another operand has the same memory, which it then brings into the cache anyway. */
static bool is_shared(const struct flat *flat, const struct operand *output)
{
    bool renewed = flat->step->uses[output->use].kind == USE_RENEW;
    for (const struct operand *other = flat->operands;
         other < flat->operands + flat->formula.operand_count; other++)
        if (other != output && other->access.buffer == output->access.buffer &&
            (!renewed || flat->formula.nodes[other->node].kind == NODE_STORE))
            return true;
    return false;
}

static void choose_streams(struct flat *flat, const struct space *space, uint64_t cache_size)
{
    struct formula *formula = &flat->formula;
    for (int slot = 0; slot < formula->operand_count; slot++) {
        struct node *node = &formula->nodes[flat->operands[slot].node];
        if (node->kind == NODE_STORE && space_suits_streaming(space, formula, node, cache_size) &&
            !is_shared(flat, &flat->operands[slot]))
            node->route = ROUTE_STREAM;
    }
}

static struct map_plan choose_plan(const struct formula *formula, const struct view *shape,
                                   int units)
{
    struct map_plan plan = {.count = 1};
    for (int k = 0; k < shape->rank; k++)
        plan.count *= ceil_div(shape->axes[k].length,
                               formula->tile && k >= shape->rank - 2 ? formula->tile : 1);
    if (formula->gpu) {
        plan.chunk = formula->tile ? 1 : GROUP_THREADS * max_i64(formula->lanes, formula->pack);
        return plan;
    }
    int64_t groups =
        record_cpu_groups(view_count(shape) * formula_cost(formula) / CPU_LEAST_GROUP_COST, units,
                          CPU_GROUPS_PER_UNIT);
    plan.chunk = round_up(ceil_div(plan.count, groups), formula->tile ? 1 : CPU_PIECE);
    return plan;
}

/* Elements that are only moved are taken as bits. float16 then needs no converting, and types of
 * one size share a program. A bool must still become 0 or 1. */
static void move_as_bits(struct formula *formula)
{
    bool computed_with[MAX_NODES] = {};
    for (int n = 0; n < formula->node_count; n++) {
        const struct node *node = &formula->nodes[n];
        for (int i = 0; node->kind != NODE_STORE && i < node->argument_count; i++)
            computed_with[node->arguments[i]] = true;
    }
    for (int n = 0; n < formula->node_count; n++) {
        struct node *node = &formula->nodes[n];
        int value = node->kind == NODE_STORE ? node->arguments[0] : n;
        enum node_kind kind = formula->nodes[value].kind;
        if ((kind == NODE_LOAD || kind == NODE_GATHER) && !computed_with[value] &&
            node->type != TYPE_BOOL && node->type != TYPE_C128)
            node->type = (uint8_t)type_find(KIND_UNSIGNED, type_info[node->type].size);
    }
}

static void lower_map(struct job *job, const struct lowering *lowering)
{
    struct flat flat;
    struct space space;
    struct formula *formula = &flat.formula;
    flatten_begin(&flat, job, lowering->batch, 0);
    flatten_outputs(&flat, job);
    move_as_bits(formula);
    formula->gpu = lowering->gpu_shape;
    int carries = renew_choose(&flat, job);

    space_begin(&space, &flat, &job->root->view);
    space_follow(&space, job->outputs[0].access.walk->number);
    if (!space.wrap_count)
        choose_tiles(formula, &space);
    space_describe(&space, CPU_PIECE, formula);
    if (!formula->gpu && !formula->tile)
        choose_streams(&flat, &space, lowering->device->cache_size);
    if (formula->gpu)
        formula->lanes = (uint8_t)min_i64(
            record_gpu_lanes(formula),
            formula->tile ? formula->tile * formula->tile / GROUP_THREADS : UINT8_MAX);
    if (formula->gpu && !formula->tile)
        packs_choose(formula, &space, INT64_MAX);

    struct launch *launch = &flat.step->launch;
    struct map_plan plan = choose_plan(formula, space_shape(&space), lowering->device->units);
    record_begin(launch, &lowering->batch->arena, formula, render_map, sizeof plan, 1 + carries);
    struct record record = record_add(launch, &plan, sizeof plan, space_shape(&space),
                                      ceil_div(plan.count, plan.chunk));
    record_fill(&record, &flat, &space);
    renew_carry(&flat, job, formula->gpu ? 4 * GROUP_THREADS : CPU_CARRY_CHUNK);
}

#define MAPS                                                                                       \
    .elementwise = true, .inlines = true, .takes_outputs = true, .can_renew = renew_is_worthwhile, \
    .lower = lower_map

const struct family map_family = {MAPS};
const struct family checked_map_family = {MAPS, .can_fail = true};
