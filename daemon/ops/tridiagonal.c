/* ops/tridiagonal.c: batches of tridiagonal systems. */
#include <inttypes.h>

#include "ops/fault.h"
#include "ops/lines.h"
#include "proto/util.h"

static const char tridiagonal_h[] = {
#embed "kernels/tridiagonal.h"
    , 0};
static const char tridiagonal_cpu[] = {
#embed "kernels/tridiagonal_cpu.cl"
    , 0};
static const char tridiagonal_gpu[] = {
#embed "kernels/tridiagonal_gpu.cl"
    , 0};

enum {
    ROW_VALUES = 4,
    LEAST_ACROSS = 16,
    /* A row of a block is several vectors, which hide each other's divisions. Across systems it is
     * also a run of memory. */
    CPU_ALONG_BYTES = 192,
    CPU_ACROSS_BYTES = 1088,
    CPU_LEAST_GROUP = 1 << 13,
    CPU_MOST_GROUPS_PER_UNIT = 8,
    /* So that a thread loads a whole sector. */
    GPU_LANES = 4,
    GPU_MOST_UNROLLED_NODES = 64,
};

static char *render_tridiagonal(const void *recipe)
{
    const struct formula *formula = recipe;
    enum type type = formula->nodes[formula->node_count - 1].type;
    struct rendering rendering;
    struct script script;
    FILE *out = lines_render(&rendering, formula, &script);
    render_type_macros(out, type);
    (void)fprintf(out, "#define COMPLEX %d\n%s%s", type_info[type].kind == KIND_COMPLEX,
                  tridiagonal_h, formula->gpu ? tridiagonal_gpu : tridiagonal_cpu);
    render_evaluate(&rendering);
    return render_end(&rendering);
}

/* How systems are counted. */
struct numbering {
    struct view shape;
    int axis, order[MAX_RANK];
};

static int explain_singular(void *context, const int64_t *status, struct error *err)
{
    const struct numbering *numbering = context;
    struct fault fault = fault_read(status);
    struct view system = {.rank = numbering->shape.rank - 1};
    for (int place = system.rank; place >= 0; place--) {
        int k = numbering->order[place];
        if (k == numbering->axis)
            continue;
        system.axes[k - (k > numbering->axis)].length =
            fault.item % numbering->shape.axes[k].length;
        fault.item /= numbering->shape.axes[k].length;
    }
    return fail(err, ERR(VALUE), "the system%s%s is singular: the pivot of row %" PRId64 " is zero",
                system.rank ? " at " : "", system.rank ? view_shape_text(&system).text : "",
                fault.value);
}

static void lower_tridiagonal(struct job *job, const struct lowering *lowering)
{
    struct lines lines;
    struct lines_plan *plan = &lines.plan;
    struct formula *formula = &lines.flat.formula;
    int64_t size = type_info[job->root->view.type].size, groups;
    lines_begin(&lines, job, lowering, LEAST_ACROSS, false);
    if (lowering->gpu_shape) {
        formula->lanes = formula->node_count <= GPU_MOST_UNROLLED_NODES ? GPU_LANES : 1;
        groups = ceil_div(plan->lines, GROUP_THREADS);
        lines_add_scratch(&lines, ROW_VALUES * plan->length * plan->lines * size);
    } else {
        groups = record_cpu_groups(plan->lines * plan->length / CPU_LEAST_GROUP,
                                   lowering->device->units, CPU_MOST_GROUPS_PER_UNIT);
        plan->width = min_i64((lines.along ? CPU_ALONG_BYTES : CPU_ACROSS_BYTES) / size,
                              ceil_div(plan->lines, min_i64(groups, lowering->device->units)));
        plan->blocks = ceil_div(plan->lines, plan->width);
        plan->chunk = ceil_div(plan->blocks, groups);
        groups = ceil_div(plan->blocks, plan->chunk);
        lines_add_scratch(&lines, groups * ROW_VALUES * (plan->length + 2) * plan->width * size);
    }
    lines_describe(&lines, 1);

    struct numbering *numbering = ARENA_NEW(&lowering->batch->arena, struct numbering);
    view_copy(&numbering->shape, &job->root->view);
    numbering->axis = lines.axis;
    memcpy(numbering->order, lines.order, sizeof lines.order);
    lines_add_check(&lines, explain_singular, numbering);
    lines_launch(&lines, groups, render_tridiagonal, "", &job->root->procedure->script);
}

const struct family tridiagonal_family = {
    .fuses_inputs = true, .can_fail = true, .lower = lower_tridiagonal};
