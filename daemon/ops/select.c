/* ops/select.c: the launches that scatter and compress. */
#include "ops/select.h"

#include "ops/direct.h"
#include "ops/record.h"
#include "proto/routine.h"
#include "proto/util.h"

static const char put_cpu[] = {
#embed "kernels/put_cpu.cl"
    , 0};
static const char put_gpu[] = {
#embed "kernels/put_gpu.cl"
    , 0};
static const char compress_cpu[] = {
#embed "kernels/compress_cpu.cl"
    , 0};
static const char compress_gpu[] = {
#embed "kernels/group.h" suffix(, )
#embed "kernels/compress_gpu.cl" suffix(, )
    0};

enum {
    CPU_LEAST_GROUP = 1 << 15,
    CPU_CHUNKS_PER_UNIT = 8,
    /* Below this, one core updates the target about as fast as another could pass over places. */
    CPU_LEAST_SHARED_BYTES = 256 << 10,
    GPU_CHUNK = SELECT_LANES * GROUP_THREADS,
};

static bool adds_words(int code, enum type type)
{
    return code == OP(ADD) && type_is_integer(type) && type_info[type].size >= 4;
}

enum put_way select_put_way(int code, const struct view *updates, bool is_unique, bool gpu)
{
    struct axis rows = matrix_rows(updates);
    if (is_unique || rows.length == 1 || (code == OP(ASSIGN) && !rows.stride))
        return PUT_ALONE;
    if (!gpu)
        return PUT_OWNED;
    return adds_words(code, updates->type) ? PUT_ATOMIC : PUT_RUNS;
}

int64_t select_chunk(int64_t length, bool gpu, int units)
{
    return gpu ? GPU_CHUNK
               : ceil_div(max_i64(length, 1),
                          record_cpu_groups(length / CPU_LEAST_GROUP, units, CPU_CHUNKS_PER_UNIT));
}

/* Defines COMBINED(a, b). Returns whether that takes its operands as direct_bits gives them. */
static bool define_combination(char *out, size_t size, int code, enum type type)
{
    const char *function = code == OP(ADD) ? "SUM_OF" : code == OP(MINIMUM) ? "MINIMUM" : "MAXIMUM";
    const char *format = code == OP(ASSIGN) ? "(b)"
                         : type == TYPE_BOOL
                             ? (code == OP(MINIMUM) ? "((a) && (b))" : "((a) || (b))")
                         : type == TYPE_F16 ? "store_f16(round_half(%s(load_f16(a), load_f16(b))))"
                                            : "%s(a, b)";
    int used = snprintf(out, size, "#define SUM_OF(a, b) ((a) + (b))\n#define COMBINED(a, b) ");
    (void)snprintf(out + used, size - (size_t)used, format, function);
    /* Unsigned sums wrap. */
    return code == OP(ASSIGN) || type == TYPE_BOOL || type == TYPE_F16 ||
           (code == OP(ADD) && type_is_integer(type));
}

static void lower_put(const struct instruction *root, const struct lowering *lowering)
{
    const struct procedure *procedure = root->procedure;
    struct source target = procedure->operands[0], updates = procedure->operands[2];
    int code = (int)procedure->parameters[0];
    enum put_way way = (enum put_way)procedure->parameters[1];
    int64_t count = view_count(&updates.view), width = matrix_columns(&updates.view).length;
    int64_t rows = matrix_rows(&target.view).length;
    bool tallies = !lowering->gpu_shape && width == 1 && rows <= PUT_TALLIES &&
                   count >= 2 * CPU_LEAST_GROUP && adds_words(code, target.view.type);
    char combination[200], definitions[400];
    if (define_combination(combination, sizeof combination, code, target.view.type)) {
        target = direct_bits(target);
        updates = direct_bits(updates);
    }
    (void)snprintf(
        definitions, sizeof definitions,
        "%s\n#define ASSIGNS %d\n#define ALONE %d\n#define ATOMIC %d\n#define WIDTH %s\n",
        combination, code == OP(ASSIGN), way == PUT_ALONE, way == PUT_ATOMIC || tallies,
        width > 1 ? "updates_shape[1]" : "1");
    int64_t extent = rows * type_info[target.view.type].size;
    int64_t parts = way == PUT_OWNED && !tallies && width == 1 && extent < CPU_LEAST_SHARED_BYTES
                        ? 1
                        : clamp_i64(count / CPU_LEAST_GROUP, 1, lowering->device->units);
    struct step *step = direct_launch(
        &(struct direct){BODY(lowering->gpu_shape ? put_gpu : put_cpu, "target, places, updates",
                              target, procedure->operands[1], updates),
                         .definitions = definitions, .outputs = 1, .keeps_elements = true,
                         .items = lowering->gpu_shape ? count : parts, .least_chunk = 1},
        root->name, lowering);
    step->work = COST_LIBRARY * count;
}

static void lower_compress(const struct instruction *root, const struct lowering *lowering)
{
    const struct procedure *procedure = root->procedure;
    const struct source *given = procedure->operands;
    struct source mask = direct_bits(given[1]), chunk = direct_number(procedure->parameters[0]);
    bool gpu = lowering->gpu_shape, counts = procedure->count == 2;
    const char *body = gpu ? compress_gpu : compress_cpu;
    int64_t chunks = ceil_div(max_i64(view_count(&mask.view), 1), procedure->parameters[0]);
    struct direct direct =
        counts ? (struct direct){BODY(body, "counts, mask, chunk", given[0], mask, chunk),
                                 .definitions = "#define COUNTS 1\n"}
               : (struct direct){BODY(body, "result, mask, chunk, values, starts",
                                      direct_bits(given[0]), mask, chunk, direct_bits(given[2]),
                                      given[3]),
                                 .definitions = given[2].buffer ? "#define CHOSEN(k) values(k)\n"
                                                                : "#define CHOSEN(k) (k)\n"};
    direct.outputs = 1;
    direct.room = gpu ? 2 * GROUP_THREADS * sizeof(uint32_t) + GPU_CHUNK * sizeof(uint16_t) : 0;
    direct.items = chunks * (gpu ? GROUP_THREADS : 1);
    direct.least_chunk = 1;
    direct_launch(&direct, root->name, lowering);
}

static void lower_select(struct job *job, const struct lowering *lowering)
{
    (job->root->code == OP(PUT) ? lower_put : lower_compress)(job->root, lowering);
}

const struct family select_family = {.can_fail = true, .lower = lower_select};
