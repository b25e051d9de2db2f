/* ops/sort.c: the launches that sort rows, and search a sorted one. */
#include "ops/sort.h"

#include "ops/direct.h"
#include "ops/record.h"
#include "proto/routine.h"
#include "proto/util.h"

static const char sort_h[] = {
#embed "kernels/group.h" suffix(, )
#embed "kernels/sort.h" suffix(, )
    0};
static const char short_cpu[] = {
#embed "kernels/sort_short_cpu.cl"
    , 0};
static const char short_gpu[] = {
#embed "kernels/sort_short_gpu.cl"
    , 0};
static const char pass_cpu[] = {
#embed "kernels/sort_pass_cpu.cl"
    , 0};
static const char pass_gpu[] = {
#embed "kernels/sort_pass_gpu.cl"
    , 0};
static const char search[] = {
#embed "kernels/search.cl"
    , 0};

enum {
    CPU_LEAST_GROUP = 1 << 15,
    CPU_CHUNKS_PER_UNIT = 4,
    /* Comparisons and moves, for each key in a launch. */
    KEY_WORK = 40,
    WARPS = GROUP_THREADS / 32,
};

/* A GPU's chunk must fit in shared memory, beside the counts. */
static int gpu_lanes(enum type type)
{
    return type_info[type].size > 4 ? 8 : 16;
}

int64_t sort_chunk(const struct view *keys, bool gpu, int units)
{
    int64_t length = matrix_columns(keys).length;
    if (gpu)
        return (int64_t)gpu_lanes(keys->type) * GROUP_THREADS;
    int64_t groups = record_cpu_groups(length / CPU_LEAST_GROUP, units, CPU_CHUNKS_PER_UNIT);
    return ceil_div(length, ceil_div(groups, matrix_rows(keys).length));
}

static void launch(const struct instruction *root, const struct lowering *lowering,
                   enum type key_type, struct direct direct, int64_t keys)
{
    const struct type_info *info = &type_info[key_type];
    char definitions[sizeof sort_h + 300];
    enum sort_launch which = (enum sort_launch)root->procedure->parameters[SORT_LAUNCH];
    (void)snprintf(definitions, sizeof definitions,
                   "#define KEY_BITS %d\n#define KEY_IS_%s\n#define ORDERS %d\n#define COUNTS %d\n"
                   "#define WHOLE %d\n#define LANES %d\n%s",
                   8 * info->size,
                   (const char *[]){"BOOL", "UNSIGNED", "SIGNED", "REAL"}[info->kind],
                   root->code == OP(ARGSORT) && which != SORT_COUNT, which == SORT_COUNT,
                   which == SORT_WHOLE, gpu_lanes(key_type), sort_h);
    direct.definitions = definitions;
    direct.outputs = root->procedure->outputs;
    direct.keeps_elements = root->procedure->keeps_elements;
    direct_launch(&direct, root->name, lowering)->work = KEY_WORK * keys;
}

static void lower_short(const struct instruction *root, const struct lowering *lowering)
{
    const struct source *given = root->procedure->operands;
    const struct view *keys = &given[1].view;
    int64_t rows = matrix_rows(keys).length, length = matrix_columns(keys).length;
    int bits = ceil_log2(length);
    bool gpu = lowering->gpu_shape;
    launch(root, lowering, keys->type,
           (struct direct){
               BODY(gpu ? short_gpu : short_cpu, "result, keys, descends, bits",
                    direct_bits(given[0]), direct_bits(given[1]),
                    direct_number(root->procedure->parameters[SORT_DESCENDS]), direct_number(bits)),
               .room = gpu ? SORT_SHORT_GPU * (sizeof(uint64_t) + sizeof(uint16_t)) : 0,
               .items = gpu ? ceil_div(rows, SORT_SHORT_GPU >> bits) * GROUP_THREADS : rows,
               .least_chunk = CPU_LEAST_GROUP / 8 / length},
           rows * length);
}

static void lower_pass(const struct instruction *root, const struct lowering *lowering)
{
    const struct procedure *procedure = root->procedure;
    const struct view *keys = &procedure->operands[SORT_KEYS].view;
    const int64_t *parameters = procedure->parameters;
    int64_t chunk = parameters[SORT_CHUNK];
    bool gpu = lowering->gpu_shape;
    struct source operands[SORT_OPERANDS + SORT_PARAMETERS - 1];
    for (int i = 0; i < COUNT_OF(operands); i++)
        operands[i] = i < SORT_OPERANDS ? direct_bits(procedure->operands[i])
                                        : direct_number(parameters[i - SORT_OPERANDS + 1]);
    /* As sort_pass_gpu.cl lays it out. */
    size_t room = parameters[SORT_LAUNCH] == SORT_COUNT
                      ? SORT_VALUES * sizeof(uint32_t)
                      : SORT_VALUES * (sizeof(uint64_t) + (2 + WARPS) * sizeof(uint32_t)) +
                            chunk * (max_i64(type_info[keys->type].size, 2) +
                                     (root->code == OP(ARGSORT) ? sizeof(uint16_t) : 0));
    launch(root, lowering, keys->type,
           (struct direct){.script = {.text = gpu ? pass_gpu : pass_cpu,
                                      .parameters = "even_keys, odd_keys, even_positions, "
                                                    "odd_positions, order, tallies, keys, least, "
                                                    "greatest, descends, pass, most_passes, chunk"},
                           .operands = operands,
                           .count = COUNT_OF(operands),
                           .room = gpu ? (int)room : 0,
                           .items = matrix_rows(keys).length *
                                    ceil_div(matrix_columns(keys).length, chunk) *
                                    (gpu ? GROUP_THREADS : 1),
                           .least_chunk = ceil_div(CPU_LEAST_GROUP / 8, chunk)},
           view_count(keys));
}

static void lower_search(const struct instruction *root, const struct lowering *lowering)
{
    const struct source *given = root->procedure->operands;
    int64_t count = view_count(&given->view), length = view_count(&given[1].view);
    int lanes = lowering->gpu_shape ? 1 : SEARCH_LANES, steps = ceil_log2(length) + 1;
    char definitions[100];
    (void)snprintf(definitions, sizeof definitions,
                   "#define LANES %d\n#define RIGHT %d\n#define PLACE %s\n", lanes,
                   root->procedure->parameters[0] != 0, length < INT32_MAX ? "i32" : "i64");
    struct step *step = direct_launch(
        &(struct direct){BODY(search, "result, keys, values", given[0], given[1], given[2]),
                         .definitions = definitions, .outputs = 1, .items = ceil_div(count, lanes),
                         .least_chunk = CPU_LEAST_GROUP / steps / SEARCH_LANES},
        root->name, lowering);
    step->work += count * steps * COST_DIVIDE;
}

static void lower_sort(struct job *job, const struct lowering *lowering)
{
    (job->root->code == OP(SEARCHSORTED) ? lower_search
     : job->root->procedure->parameters[SORT_LAUNCH] == SORT_SHORT
         ? lower_short
         : lower_pass)(job->root, lowering);
}

const struct family sort_family = {.can_fail = true, .lower = lower_sort};
