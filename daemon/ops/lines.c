/* ops/lines.c: a job that runs along one axis, with its inputs fused in. */
#include "ops/lines.h"

#include "proto/util.h"

static const char lines_h[] = {
#embed "kernels/lines.h"
    , 0};
static const char lines_cpu_h[] = {
#embed "kernels/lines_cpu.h"
    , 0};

/* The order follows from the root's view alone, so fusion never changes it. */
static void choose_order(struct lines *lines, const struct view *view, int64_t least_across,
                         bool few_across)
{
    int in_memory[MAX_RANK], placed = 0;
    int64_t inner = 1;
    view_order(view, in_memory);
    for (int place = view->rank - 1; in_memory[place] != lines->axis; place--)
        inner *= view->axes[in_memory[place]].length;
    lines->plan.length = view->axes[lines->axis].length;
    lines->plan.lines = view_count(view) / lines->plan.length;
    lines->along = inner < least_across && !(few_across && inner > 1 && inner == lines->plan.lines);
    if (!lines->along)
        lines->order[placed++] = lines->axis;
    for (int place = 0; place < view->rank; place++)
        if (in_memory[place] != lines->axis)
            lines->order[placed++] = in_memory[place];
    if (lines->along)
        lines->order[placed] = lines->axis;
}

static void flatten_operands(struct flat *flat, const struct job *job)
{
    const struct procedure *procedure = job->root->procedure;
    int outputs = __builtin_popcount(procedure->outputs), given = 0;
    use_set sources = 0;
    for (int i = outputs; i < procedure->count; i++)
        sources |= flat->sources[flatten_term(flat, job->inputs[i])];
    for (int i = outputs; i < procedure->count; i++) {
        bool scalar = procedure->operands[i].kind == SOURCE_SCALAR;
        flatten_statement(flat, scalar ? NODE_INITIAL : NODE_GIVE, job->inputs[i]->number, -1)
            ->code = (uint8_t)given;
        given += !scalar;
    }
    for (int i = 0; i < outputs; i++) {
        const struct source *output = &procedure->operands[i];
        if (job->inputs[i])
            flatten_write(flat, NODE_TARGET, &job->inputs[i]->access, &output->view, sources)
                ->code = (uint8_t)i;
    }
}

void lines_begin(struct lines *lines, struct job *job, const struct lowering *lowering,
                 int64_t least_across, bool few_across)
{
    const struct instruction *root = job->root;
    lines->lowering = lowering;
    lines->plan = (struct lines_plan){0};
    lines->axis = (int)root->procedure->parameters[0];
    lines->scratch = lines->status = -1;
    choose_order(lines, &root->view, least_across, few_across);
    flatten_begin(&lines->flat, job, lowering->batch, MAX_SCANNED + 2);
    lines->flat.step->name = batch_keep_text(lowering->batch, root->name);
    flatten_operands(&lines->flat, job);
    lines->flat.formula.gpu = lowering->gpu_shape;
    lines->flat.formula.fetches = !lowering->gpu_shape;
    lines->flat.formula.code = (uint8_t)root->code;
    space_begin(&lines->space, &lines->flat, &root->view);
    space_arrange(&lines->space, lines->order);
}

void lines_describe(struct lines *lines, int64_t period)
{
    const struct formula *formula = &lines->flat.formula;
    space_describe(&lines->space, period, &lines->flat.formula);
    lines->streams = !formula->gpu;
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++)
        if (node->kind == NODE_TARGET)
            lines->streams &= node->type != TYPE_F16 &&
                              space_suits_streaming(&lines->space, formula, node,
                                                    lines->lowering->device->cache_size);
}

void lines_add_scratch(struct lines *lines, int64_t bytes)
{
    lines->scratch =
        step_add_use(lines->flat.step, batch_add_scratch(lines->lowering->batch, TYPE_U8, bytes),
                     USE_READ, false);
}

void lines_add_check(struct lines *lines,
                     int (*explain)(void *context, const int64_t *status, struct error *err),
                     void *context)
{
    const struct check *check =
        batch_add_check(lines->lowering->batch, lines->flat.step, (struct check){explain, context});
    lines->status = check->use;
    lines->status_offset = check->offset;
}

void lines_launch(struct lines *lines, int64_t groups, char *(*render)(const void *recipe),
                  const char *definitions, const struct script *script)
{
    struct launch *launch = &lines->flat.step->launch;
    struct arena *arena = &lines->lowering->batch->arena;
    char all[600];
    (void)snprintf(all, sizeof all, "#define ALONG %d\n#define STREAMS %d\n%s", lines->along,
                   lines->streams, definitions);
    record_begin(launch, arena, &lines->flat.formula, render, sizeof lines->plan, 1);
    record_append_script(&launch->recipe, arena, script, all);
    struct record record =
        record_add(launch, &lines->plan, sizeof lines->plan, space_shape(&lines->space), groups);
    struct lines_plan *written = record.plan;
    record_fill(&record, &lines->flat, &lines->space);
    if (lines->scratch >= 0)
        record_address(&record, &written->scratch, lines->scratch, 0);
    if (lines->status >= 0)
        record_address(&record, &written->status, lines->status, lines->status_offset);
}

void lines_continue(struct lines *lines)
{
    const struct step *last = lines->flat.step;
    struct step *step =
        batch_add_step(lines->lowering->batch, STEP_LAUNCH, last->name, last->use_count + 1);
    for (; step->use_count < last->use_count; step->use_count++) {
        step->uses[step->use_count] = last->uses[step->use_count];
        step->uses[step->use_count].whole = false;
    }
    step->prepared_by = last;
    lines->flat.step = step;
}

FILE *lines_render(struct rendering *rendering, const struct formula *formula,
                   struct script *script)
{
    const struct node *end = formula->nodes + formula->node_count;
    FILE *out = render_begin(rendering, formula, "lines_plan");
    const char *definitions;
    *script = record_script(end, &definitions);
    (void)fprintf(out, "%s#define INPUTS(X)", definitions);
    for (const struct node *node = formula->nodes; node < end; node++)
        if (node->kind == NODE_GIVE)
            (void)fprintf(out, " X(%s, x%d)", type_info[node->type].code, node->code);
    (void)fputs("\n#define TARGETS(X)", out);
    for (const struct node *node = formula->nodes; node < end; node++)
        if (node->kind == NODE_TARGET)
            (void)fprintf(out, " X(%s, x%d, %d, %d)", type_info[node->type].code, node->code,
                          node->slot, node->walk);
    (void)fprintf(out, "\n%s%s", lines_h, formula->gpu ? "" : lines_cpu_h);
    return out;
}
