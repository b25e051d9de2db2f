/* ops/reduce.c: reductions. The order in which inexact elements meet follows from the operand's
 * layout, its axes and the device, and never from what is fused into the job. */
#include "ops/family.h"
#include "ops/packs.h"
#include "ops/record.h"
#include "ops/state.h"
#include "proto/util.h"

static const char reduce_results_h[] = {
#embed "kernels/reduce_results.h"
    , 0};
static const char reduce_cpu_h[] = {
#embed "kernels/reduce_cpu.h"
    , 0};
static const char reduce_search_cpu_h[] = {
#embed "kernels/reduce_search_cpu.h"
    , 0};
static const char reduce_along_cpu[] = {
#embed "kernels/reduce_along_cpu.cl"
    , 0};
static const char reduce_across_cpu[] = {
#embed "kernels/reduce_across_cpu.cl"
    , 0};
static const char reduce_gpu[] = {
#embed "kernels/reduce_gpu.cl"
    , 0};

enum {
    /* If an output's rows are shorter and lie apart, a CPU does better to gather across them. */
    CPU_LEAST_ROW = 32,
    /* Up to this length, an output has one state, and a vector holds several outputs. */
    CPU_LONGEST_UNROLLED = 16,
    /* Along a row: a small team is soon combined, and a large one hides the latency of a fold. */
    CPU_SMALL_TEAM = 16,
    CPU_LARGE_TEAM = 32,
    /* The turns that a row needs, to pay for starting and combining a team in the cache. */
    CPU_LEAST_TURNS = 16,
    CPU_STREAMS = 16,
    /* More outputs than this are cut into only so many chunks. */
    CPU_FEW_OUTPUTS = 64,
    CPU_CHUNKS_PER_UNIT = 8,
    /* Elements for each output in a chunk: at the least, and where the cores have work without. */
    CPU_LEAST_CHUNK = 64,
    CPU_SPARE_CHUNK = 1024,
    CPU_LEAST_GROUP = 1 << 16,
    GPU_GROUPS_PER_UNIT = 16,
    GPU_LEAST_STEPS = 16,
    GPU_TEAM_STEPS = 8,
    GPU_ROW_TEAM = 32,
    GPU_LEAST_WIDTH = 32,
    GPU_LEAST_GROUP = 8192,
};

static char *render_reduce(const void *recipe)
{
    const struct formula *formula = recipe;
    const struct node *emit = &formula->nodes[formula->node_count - 1];
    const char *result = type_info[formula->result_type].code;
    bool counts = op_find(formula->code)->yields == YIELDS_INDEX && emit->argument_count == 1;
    struct rendering rendering;
    FILE *out = render_begin(&rendering, formula, "reduce_plan");
    (void)fprintf(out, "#define STORED_RESULT stored_%s\n#define STORE_RESULT store_%s\n", result,
                  result);
    if (op_find(formula->code)->yields == YIELDS_INDEX)
        (void)fprintf(out, "#define %s_POSITIONS\n", counts ? "COUNTS" : "LOADS");
    state_define(out, formula->code, emit->type, true);
    (void)fputs(reduce_results_h, out);
    if (formula->gpu)
        (void)fputs(reduce_gpu, out);
    else if (formula->team)
        (void)fprintf(out,
                      "#define TEAM %d\n#define LENGTH %d\n#define STATES (2 * ALONG_STATES)\n"
                      "#define OUTPUTS_AT_ONCE (ALONG_STATES / TEAM)\n%s%s%s",
                      formula->team, formula->length, reduce_cpu_h,
                      counts ? reduce_search_cpu_h : "", reduce_along_cpu);
    else
        (void)fprintf(out,
                      "#define STATES ACROSS_STATES\n"
                      "#define OUTPUTS_AT_ONCE (job->plan.along ? 1 : STATES)\n%s%s",
                      reduce_cpu_h, reduce_across_cpu);
    render_evaluate(&rendering);
    return render_end(&rendering);
}

/* The elements on the operand's innermost axes, as far as those are all reduced, or all kept. */
static int64_t inner_run(const struct instruction *root, bool reduced)
{
    const struct view *operand = &root->sources[0].view;
    int order[MAX_RANK];
    int64_t run = 1;
    view_order(operand, order);
    for (int place = operand->rank - 1;
         place >= 0 && (root->reduced >> order[place] & 1) == reduced; place--)
        run *= operand->axes[order[place]].length;
    return run;
}

/* Sets the plan's sizes and direction, and lists the axes in running order: the reduced ones as
 * they lie in the operand, and the others as they lie in the result. */
static void choose_order(const struct instruction *root, bool gpu, struct reduce_plan *plan,
                         int *order)
{
    const struct view *operand = &root->sources[0].view;
    int in_operand[MAX_RANK], in_result[MAX_RANK], rank = operand->rank, placed = 0;
    view_order(operand, in_operand);
    view_order(&root->view, in_result);
    plan->outputs = view_count(&root->view);
    plan->total = plan->length = view_count(operand) / plan->outputs;

    int64_t row = inner_run(root, true);
    bool any_row = gpu || plan->outputs < row || row == plan->length;
    plan->along = plan->outputs == 1 || row >= (any_row ? 2 : CPU_LEAST_ROW);

    for (int part = 0; part < 2; part++) {
        bool reduced = part == plan->along;
        const int *axes = reduced ? in_operand : in_result;
        for (int place = 0; place < rank; place++)
            if ((root->reduced >> axes[place] & 1) == reduced)
                order[placed++] = axes[place];
    }
}

/* True if each output's elements come in C order, so that counting them gives their positions. */
static bool counts_positions(const struct instruction *root, const int *order)
{
    const struct view *operand = &root->sources[0].view;
    for (int place = 0, previous = -1; place < operand->rank; place++) {
        int axis = order[place];
        if (!(root->reduced >> axis & 1) || operand->axes[axis].length == 1)
            continue;
        if (axis < previous)
            return false;
        previous = axis;
    }
    return true;
}

static void split_length(struct reduce_plan *plan, int64_t chunks, int64_t unit)
{
    plan->chunk = round_up(ceil_div(plan->length, plan->combines ? 1 : max_i64(chunks, 1)), unit);
    plan->chunks = ceil_div(plan->length, plan->chunk);
}

static void shape_for_gpu(struct reduce_plan *plan, int units)
{
    int64_t groups = (int64_t)units * GPU_GROUPS_PER_UNIT;
    plan->team = min_i64(power_above(ceil_div(plan->length, GPU_TEAM_STEPS)), GROUP_THREADS);
    if (plan->along) {
        /* Where the outputs alone fill the device, a warp's shuffles can do all the combining. */
        int64_t filling = power_above(ceil_div(groups * GROUP_THREADS, plan->outputs));
        plan->team = min_i64(plan->team, max_i64(filling, GPU_ROW_TEAM));
    } else {
        int64_t width =
            clamp_i64(power_above(plan->outputs / groups), GPU_LEAST_WIDTH, GROUP_THREADS);
        plan->team =
            min_i64(plan->team, GROUP_THREADS / min_i64(width, power_above(plan->outputs)));
    }
    int64_t columns = GROUP_THREADS / plan->team;
    int64_t rounds =
        min_i64(GPU_LEAST_GROUP / (columns * plan->length), plan->outputs / (columns * groups));
    plan->width = columns * max_i64(rounds, 1);
    split_length(plan,
                 min_i64(groups / ceil_div(plan->outputs, plan->width),
                         plan->length / (plan->team * GPU_LEAST_STEPS)),
                 plan->team);
}

/* Lanes past the end of a short row would be wasted. */
static int gpu_lanes(const struct formula *formula, const struct reduce_plan *plan)
{
    bool tailored = plan->outputs * plan->length >= LARGE;
    return (int)min_i64(record_gpu_lanes(formula),
                        tailored ? power_above(plan->chunk / plan->team) : UINT8_MAX);
}

/* The states that a turn should cover, where they lie in the cache. */
static int64_t cpu_cached_states(const struct instruction *root)
{
    return CPU_PIECE * clamp_i64(8 / type_info[root->sources[0].as].size, 1, 8);
}

static bool is_unrolled(const struct reduce_plan *plan)
{
    return plan->length <= CPU_LONGEST_UNROLLED && plan->outputs * plan->length >= LARGE;
}

/* A team of CPU_PIECE or more lies in the cache, and a smaller one in registers. */
static int64_t cpu_row_team(const struct reduce_plan *plan, const struct instruction *root)
{
    enum type type = root->sources[0].as;
    bool adds = root->code == OP(SUM) || root->code == OP(MEAN);
    bool chooses = root->code == OP(MIN) || root->code == OP(MAX) || root->view.type == TYPE_BOOL;
    int64_t cached = cpu_cached_states(root);
    if (is_unrolled(plan))
        return 1;
    /* Other states are too large to load and store for each element. */
    if ((adds || chooses) && plan->length >= CPU_LEAST_TURNS * cached)
        return cached;
    bool fits_registers = adds ? type < TYPE_F64 : chooses || type == TYPE_BOOL;
    return plan->length > CPU_PIECE && fits_registers ? CPU_LARGE_TEAM : CPU_SMALL_TEAM;
}

/* The outputs that lie side by side in the operand; or all, if none do. */
static int64_t output_run(const struct reduce_plan *plan, const struct instruction *root)
{
    int64_t run = inner_run(root, false);
    return run > 1 ? run : plan->outputs;
}

/* Each run of outputs is a stream of its own through memory, so a group has few. A long run is cut
 * into blocks that the cores share evenly. */
static int64_t cpu_across_width(const struct reduce_plan *plan, const struct instruction *root,
                                int units)
{
    int64_t run = output_run(plan, root), runs = min_i64(ceil_div(CPU_PIECE, run), CPU_STREAMS);
    if (run < ACROSS_STATES)
        return min_i64(runs * run, plan->outputs);
    int64_t blocks = round_up(ceil_div(plan->outputs, round_up(plan->width, ACROSS_STATES)), units);
    return round_up(ceil_div(plan->outputs, blocks), CPU_PIECE);
}

static void shape_for_cpu(struct reduce_plan *plan, const struct instruction *root, int units)
{
    int64_t worthwhile = plan->outputs * plan->length / CPU_LEAST_GROUP;
    int64_t groups = record_cpu_groups(worthwhile, units, CPU_GROUPS_PER_UNIT);
    plan->width = ceil_div(plan->outputs, groups);
    if (plan->along) {
        plan->team = cpu_row_team(plan, root);
    } else {
        plan->team =
            power_below(clamp_i64(cpu_cached_states(root) / plan->outputs, 1, plan->length));
        plan->width = plan->team > 1 ? plan->outputs : cpu_across_width(plan, root, units);
    }
    /* Each chunk leaves a state for every output, so it must be long enough to pay for that. */
    if (plan->outputs > CPU_FEW_OUTPUTS)
        groups = record_cpu_groups(worthwhile, units, CPU_CHUNKS_PER_UNIT);
    int64_t blocks = ceil_div(plan->outputs, plan->width);
    int64_t least = !plan->along && blocks % units == 0 ? CPU_SPARE_CHUNK : CPU_LEAST_CHUNK;
    split_length(plan, min_i64(groups / blocks, plan->length / least),
                 plan->along ? CPU_PIECE : plan->team);
}

static void choose_shape(struct reduce_plan *plan, const struct instruction *root,
                         const struct lowering *lowering)
{
    if (lowering->gpu_shape)
        shape_for_gpu(plan, lowering->device->units);
    else
        shape_for_cpu(plan, root, lowering->device->units);
}

static struct record add_record(struct step *step, const struct lowering *lowering,
                                struct formula *formula, const struct reduce_plan *plan,
                                const struct view *shape)
{
    record_begin(&step->launch, &lowering->batch->arena, formula, render_reduce, sizeof *plan, 1);
    return record_add(&step->launch, plan, sizeof *plan, shape,
                      ceil_div(plan->outputs, plan->width) * plan->chunks);
}

static int add_write(struct step *step, struct buffer *buffer, use_set sources)
{
    int use = step_add_use(step, buffer, USE_WRITE, true);
    step->uses[use].sources = sources;
    return use;
}

static void lower_reduce(struct job *job, const struct lowering *lowering)
{
    const struct instruction *root = job->root;
    struct reduce_plan plan = {0};
    int order[MAX_RANK] = {0};
    memcpy(&plan.correction, &root->correction, sizeof plan.correction);
    choose_order(root, lowering->gpu_shape, &plan, order);
    choose_shape(&plan, root, lowering);

    struct flat flat;
    struct formula *formula = &flat.formula;
    flatten_begin(&flat, job, lowering->batch, 1);
    int value = flatten_term(&flat, job->inputs[0]);
    int position = root->source_count > 1 && !counts_positions(root, order)
                       ? flatten_term(&flat, job->inputs[1])
                       : -1;
    flatten_outputs(&flat, job);
    flatten_statement(&flat, NODE_EMIT, value, position);
    formula->gpu = lowering->gpu_shape;
    formula->lanes = (uint8_t)(formula->gpu ? gpu_lanes(formula, &plan) : 0);
    formula->code = (uint8_t)root->code;
    formula->result_type = (uint8_t)root->view.type;
    if (!formula->gpu && plan.along && plan.team < CPU_PIECE)
        formula->team = (uint8_t)(root->source_count > 1 && position < 0 ? 1 : plan.team);
    formula->fetches =
        !formula->gpu && (uint64_t)(plan.outputs * plan.length * formula_loaded_bytes(formula)) >=
                             lowering->device->cache_size;
    formula->length = (uint8_t)(formula->team && is_unrolled(&plan) ? plan.length : 0);

    struct space space;
    space_begin(&space, &flat, &root->sources[0].view);
    space_arrange(&space, order);
    space_describe(&space, plan.along ? plan.length : output_run(&plan, root), formula);
    /* Packs change the order in which elements meet, which only exact types allow. */
    if (formula->gpu && plan.along && !type_is_inexact(root->sources[0].as))
        packs_choose(formula, &space, plan.chunk / plan.team);

    struct step *step = flat.step;
    use_set sources = flat.sources[value];
    struct record record = add_record(step, lowering, formula, &plan, space_shape(&space));
    struct reduce_plan *written = record.plan;
    record_fill(&record, &flat, &space);
    if (plan.chunks > 1) {
        struct buffer *partials = batch_add_scratch(
            lowering->batch, TYPE_U8, plan.chunks * plan.outputs * REDUCE_STATE_BYTES);
        record_address(&record, &written->partials, add_write(step, partials, sources), 0);

        plan.combines = true;
        plan.length = plan.chunks;
        choose_shape(&plan, root, lowering);
        step = batch_add_step(lowering->batch, STEP_LAUNCH, root->name, 2);
        record = add_record(step, lowering, formula, &plan, space_shape(&space));
        written = record.plan;
        int use = step_add_use(step, partials, USE_READ, false);
        record_address(&record, &written->partials, use, 0);
        sources = use_bit(use);
    }
    record_address(&record, &written->result, add_write(step, root->target, sources), 0);
}

const struct family reduce_family = {.takes_outputs = true, .lower = lower_reduce};
