/* ops/scan.c: scans, and reductions with a user's operator. The order in which elements meet
 * follows from the first input's layout, the axis, the types and the device. */
#include <inttypes.h>

#include "ops/lines.h"
#include "ops/state.h"
#include "proto/util.h"

static const char scan_h[] = {
#embed "kernels/scan.h"
    , 0};
static const char scan_cpu[] = {
#embed "kernels/scan_cpu.cl"
    , 0};
static const char scan_gpu[] = {
#embed "kernels/scan_gpu.cl"
    , 0};

enum {
    /* Fewer lines side by side do not fill a vector or a sector. */
    LEAST_ACROSS = 8,
    CPU_LEAST_GROUP = 1 << 15,
    /* A chunk stays in the second cache, with room for other operands of its producers. */
    CPU_CHUNK_BYTES = 1 << 17,
    CPU_LEAST_CHUNK = 64,
    GPU_THREAD_BYTES = 64,
    GPU_MOST_ITEMS = 16,
    GPU_ROW_WIDTH = 32,
    GPU_GROUPS_PER_UNIT = 8,
    /* Fewer tiles are done sooner in order than with a launch to prepare for looking back. */
    GPU_LEAST_TILES = 5,
};

struct scan {
    struct lines lines;
    const struct procedure *procedure;
    int count; /* of arrays */
    int64_t options;
    bool custom, proves;
    bool in_order; /* neither known to be associative, nor exact enough for a proof */
    int element_bytes, summary_bytes;
    int team, items; /* on a GPU */
    bool splits;     /* a line's chunks go to different groups */
};

/* The nodes that give the scanned arrays are neighbours. */
static const struct node *first_input(const struct formula *formula)
{
    const struct node *node = formula->nodes;
    while (node->kind != NODE_GIVE)
        node++;
    return node;
}

static void define_custom(FILE *out, const struct formula *formula, int count)
{
    const struct node *inputs = first_input(formula);
    (void)fputs("#define FIELDS(X)", out);
    for (int k = 0; k < count; k++)
        (void)fprintf(out, " X(%s, x%d)", type_info[inputs[k].type].code, k);
    (void)fputs("\n#define INITIAL", out);
    for (int k = 0; k < count && inputs[count].kind == NODE_INITIAL; k++) {
        (void)fputs(k ? ", " : " ", out);
        render_scalar(out, inputs[k].type, "job",
                      formula->operand_count + formula->nodes[inputs[count + k].arguments[0]].slot);
    }
    (void)fputs(inputs[count].kind == NODE_INITIAL ? "\n" : " 0\n", out);
}

/* The user's text is a list of arguments, so each part converts as an assignment would. */
static void define_operator(FILE *out, const struct node *inputs, int count,
                            const struct script *script)
{
    bool has_complex = false;
    for (int k = 0; k < count; k++)
        has_complex |= type_info[inputs[k].type].kind == KIND_COMPLEX;
    render_user_header(out, has_complex);
    (void)fputs("DEVICE struct state results(", out);
    for (int k = 0; k < count; k++)
        (void)fprintf(out, "%s%s x%d", k ? ", " : "", render_user_type(inputs[k].type), k);
    (void)fputs(")\n{\n    const struct state s = {", out);
    for (int k = 0; k < count; k++) {
        enum type type = inputs[k].type;
        (void)fprintf(out, "%s%s(x%d), ", type_info[type].kind == KIND_COMPLEX ? "stride_to_" : "",
                      type_info[type].kind == KIND_COMPLEX ? type_info[type].code
                      : type == TYPE_F16                   ? "round_half"
                                                           : "",
                      k);
    }
    (void)fputs(
        "};\n    return s;\n}\n"
        "DEVICE struct state combine(struct state stride_left, struct state stride_right)\n{\n",
        out);
    for (int k = 0; k < 2 * count; k++) {
        enum type type = inputs[k / 2].type;
        (void)fprintf(out, "    const %s %c%d = %s(stride_%s.x%d);\n", render_user_type(type),
                      "ab"[k % 2], k / 2, render_user_cast(type), k % 2 ? "right" : "left", k / 2);
    }
    if (count == 1)
        (void)fprintf(out, "    const %s a = a0, b = b0;\n", render_user_type(inputs->type));
    (void)fprintf(out, "    return results(\n#line 1 \"%s\"\n%s\n);\n}\n", script->name,
                  script->text);
}

static char *render_scan(const void *recipe)
{
    static const int reductions[] = {OP(SUM), OP(PROD), OP(MIN), OP(MAX)};
    const struct formula *formula = recipe;
    struct rendering rendering;
    struct script script;
    FILE *out = lines_render(&rendering, formula, &script);
    if (formula->scanned)
        define_custom(out, formula, formula->scanned);
    else
        state_define(out, reductions[formula->code - OP(CUMULATIVE_SUM)],
                     first_input(formula)->type, false);
    (void)fprintf(out, "%s%s", scan_h, formula->gpu ? scan_gpu : scan_cpu);
    render_evaluate(&rendering);
    if (formula->scanned)
        define_operator(out, first_input(formula), formula->scanned, &script);
    return render_end(&rendering);
}

static void survey(struct scan *scan, const struct instruction *root)
{
    const struct procedure *procedure = scan->procedure = root->procedure;
    int widest = 8;
    bool exact = true;
    scan->count = __builtin_popcount(procedure->outputs);
    scan->options = procedure->parameters[1];
    scan->custom = root->code == OP(SCAN);
    scan->element_bytes = 0;
    for (int k = 0; k < scan->count; k++) {
        enum type type = procedure->operands[k].view.type;
        exact &= !type_is_inexact(type);
        scan->element_bytes += type == TYPE_F16 ? 4 : type_info[type].size;
        widest = (int)max_i64(widest, type_info[type].size);
        if (!scan->custom && type_info[type].kind == KIND_COMPLEX)
            widest = 16;
    }
    bool doubtful = scan->custom && !(scan->options & SCAN_IS(ASSOCIATIVE));
    scan->proves = doubtful && exact;
    scan->in_order = doubtful && !exact;
    int fields =
        scan->count + (root->code == OP(CUMULATIVE_PROD)) + !!(scan->options & SCAN_IS(SEGMENTED));
    scan->summary_bytes = widest * fields;
    scan->team = scan->items = 1;
}

/* These return whether the lines alone are too few to fill the device. */
static bool shape_for_cpu(struct scan *scan, int units)
{
    struct lines_plan *plan = &scan->lines.plan;
    int64_t worthwhile = plan->lines * plan->length / CPU_LEAST_GROUP;
    int64_t groups = record_cpu_groups(worthwhile, units, CPU_GROUPS_PER_UNIT);
    plan->width = ceil_div(plan->lines, groups);
    if (!scan->lines.along)
        plan->width =
            min_i64(round_up(ceil_div(plan->lines, min_i64(groups, units)), CPU_PIECE), SCAN_WIDTH);
    plan->blocks = ceil_div(plan->lines, plan->width);
    bool few = plan->blocks < units && groups > units;
    plan->chunk = plan->length;
    if (few && !scan->in_order) {
        plan->width = scan->lines.along ? 1 : min_i64(plan->width, plan->lines);
        plan->blocks = ceil_div(plan->lines, plan->width);
        plan->chunk = round_up(ceil_div(CPU_CHUNK_BYTES, scan->element_bytes * plan->width),
                               scan->lines.along ? CPU_PIECE : CPU_LEAST_CHUNK);
    }
    plan->chunks = ceil_div(plan->length, plan->chunk);
    scan->splits = plan->chunks > 1;
    scan->proves &= scan->splits;
    return few;
}

static bool shape_for_gpu(struct scan *scan, const struct device_info *device)
{
    struct lines_plan *plan = &scan->lines.plan;
    int64_t groups = (int64_t)device->units * GPU_GROUPS_PER_UNIT;
    bool few = plan->lines < groups * GROUP_THREADS / 2;
    int64_t items = power_below(min_i64(GPU_THREAD_BYTES / scan->element_bytes, GPU_MOST_ITEMS));
    if (plan->lines * plan->length >= LARGE)
        items = min_i64(items, power_above(plan->length));
    int64_t team = min_i64(
        power_above(ceil_div(plan->length, items)),
        GROUP_THREADS / (scan->lines.along ? 1 : min_i64(power_above(plan->lines), GPU_ROW_WIDTH)));
    if (scan->in_order || (!few && (scan->proves || !scan->lines.along)))
        team = 1;
    scan->items = (int)items;
    scan->team = (int)team;
    plan->width = GROUP_THREADS / team;
    plan->blocks = ceil_div(plan->lines, plan->width);
    plan->chunk = team * items;
    plan->chunks = ceil_div(plan->length, plan->chunk);
    scan->splits = team > 1 && plan->chunks >= GPU_LEAST_TILES && plan->blocks < groups &&
                   device->makes_progress;
    scan->proves &= team > 1;
    struct formula *formula = &scan->lines.flat.formula;
    formula->lanes = (uint8_t)min_i64(record_gpu_lanes(formula), items);
    return few && plan->length > GROUP_THREADS;
}

static void launch(struct scan *scan, int phase, int64_t groups)
{
    int64_t options = scan->options;
    bool gpu = scan->lines.lowering->gpu_shape, repairs = gpu && phase == SCAN_REPAIR;
    char flag[16] = "false", definitions[500];
    if (options & SCAN_IS(SEGMENTED))
        (void)snprintf(flag, sizeof flag, "(x).x%d", scan->count);
    (void)snprintf(
        definitions, sizeof definitions,
        "#define CUSTOM %d\n#define HAS_ORIGIN %d\n#define EXCLUSIVE %d\n#define FINAL %d\n"
        "#define SEGMENTED %d\n#define FLAG(x) %s\n#define PROVES %d\n#define SUMMARY_BYTES %d\n"
        "#define TEAM %d\n#define ITEMS %d\n#define LOOKS_BACK %d\n#define REPAIRS %d\n",
        scan->custom, !scan->custom || options & SCAN_IS(INITIAL), !!(options & SCAN_IS(EXCLUSIVE)),
        !!(options & SCAN_IS(FINAL)), !!(options & SCAN_IS(SEGMENTED)), flag, scan->proves,
        scan->summary_bytes, scan->team, scan->items, gpu && scan->splits && !repairs, repairs);
    scan->lines.plan.phase = phase;
    lines_launch(&scan->lines, groups, render_scan, definitions, &scan->procedure->script);
}

struct repair_note {
    char *text;
    const char *name;
    int64_t chunks;
};

static int note_repairs(void *context, const int64_t *status, struct error *err)
{
    const struct repair_note *note = context;
    (void)err;
    (void)snprintf(note->text, NOTE_SIZE,
                   "sequential: %s is not associative here, so %" PRId64 " of %" PRId64
                   " chunks ran again in order",
                   note->name, -*status, note->chunks);
    return 0;
}

static void launch_in_phases(struct scan *scan)
{
    struct lines *lines = &scan->lines;
    const struct lines_plan *plan = &lines->plan;
    struct batch *batch = lines->lowering->batch;
    /* The slots of scan_gpu.cl or scan_cpu.cl: those that start as zeros, and those of a proof. */
    bool gpu = lines->lowering->gpu_shape;
    int64_t slot = scan->summary_bytes / 4,
            each = plan->chunks * (gpu ? plan->blocks * plan->width : plan->lines);
    int64_t clearing = ceil_div((plan->blocks + (gpu ? 2 : 1) * each) * slot, SCAN_CLEARED);
    lines_add_scratch(lines, 8 * (clearing * SCAN_CLEARED + scan->proves * 2 * each * slot));
    launch(scan, SCAN_PREPARE, clearing);
    lines_continue(lines);
    launch(scan, SCAN_RUN, plan->blocks * (gpu ? plan->chunks : lines->lowering->device->units));
    if (!scan->proves)
        return;
    lines_continue(lines);
    if (lines->lowering->explain) {
        struct repair_note *note = ARENA_NEW(&batch->arena, struct repair_note);
        *note = (struct repair_note){batch_add_note(batch, NOTE_SIZE), lines->flat.step->name,
                                     plan->chunks};
        lines_add_check(lines, note_repairs, note);
    }
    launch(scan, SCAN_REPAIR, plan->blocks);
}

static void lower_scan(struct job *job, const struct lowering *lowering)
{
    struct scan scan;
    const struct lines_plan *plan = &scan.lines.plan;
    survey(&scan, job->root);
    lines_begin(&scan.lines, job, lowering, LEAST_ACROSS, true);
    scan.lines.flat.formula.scanned = (uint8_t)(scan.custom ? scan.count : 0);
    bool few = lowering->gpu_shape ? shape_for_gpu(&scan, lowering->device)
                                   : shape_for_cpu(&scan, lowering->device->units);
    lines_describe(&scan.lines, scan.lines.along ? plan->length : plan->lines);
    if (lowering->explain && few && scan.in_order)
        (void)snprintf(batch_add_note(lowering->batch, NOTE_SIZE), NOTE_SIZE,
                       "sequential: %s is on floating-point numbers and not declared associative, "
                       "so each line runs in order",
                       job->root->name);
    if (scan.splits)
        launch_in_phases(&scan);
    else
        launch(&scan, SCAN_RUN, plan->blocks);
}

const struct family scan_family = {.fuses_inputs = true, .lower = lower_scan};
