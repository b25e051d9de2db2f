/* ops/sort.c: the passes of a radix sort, and taking elements in the order that it finds. */
#include "ops/sort.h"

#include <inttypes.h>

#include "ops/direct.h"
#include "ops/fault.h"
#include "ops/record.h"
#include "proto/util.h"

static const char sort_pass[] = {
#embed "kernels/sort_pass.cl"
    , 0};
static const char take[] = {
#embed "kernels/take.cl"
    , 0};

enum {
    /* A CPU's counts stay in its first cache, and a GPU's in a thread's local memory. */
    CPU_DIGIT_BITS = 11,
    GPU_DIGIT_BITS = 4,
    GPU_CHUNK = 64,
    CPU_LEAST_GROUP = 1 << 15,
    CPU_CHUNKS_PER_UNIT = 4,
};

struct sort_shape sort_shape(int64_t length, int bits, bool gpu, int units)
{
    int64_t passes = ceil_div(bits, gpu ? GPU_DIGIT_BITS : CPU_DIGIT_BITS);
    int64_t chunks = record_cpu_groups(length / CPU_LEAST_GROUP, units, CPU_CHUNKS_PER_UNIT);
    return (struct sort_shape){(int)ceil_div(bits, passes),
                               gpu ? GPU_CHUNK : ceil_div(length, chunks)};
}

static void lower_pass(const struct instruction *root, const struct lowering *lowering)
{
    const struct procedure *procedure = root->procedure;
    const int64_t *parameters = procedure->parameters;
    const struct source *given = procedure->operands;
    const struct source operands[] = {given[0],
                                      given[1],
                                      given[2],
                                      given[3],
                                      given[4],
                                      direct_number(parameters[1]),
                                      direct_number(INT64_C(1) << parameters[2]),
                                      direct_number(parameters[3])};
    char definitions[80];
    (void)snprintf(definitions, sizeof definitions, "#define MOVES %d\n#define MOST_VALUES %d\n",
                   parameters[0] == SORT_MOVE,
                   1 << (lowering->gpu_shape ? GPU_DIGIT_BITS : CPU_DIGIT_BITS));
    direct_launch(
        &(struct direct){
            .script = {"sort_pass.cl", sort_pass,
                       "written, written_keys, sums, keys, positions, shift, values, chunk"},
            .definitions = definitions,
            .operands = operands,
            .count = COUNT_OF(operands),
            .outputs = 3,
            .items = ceil_div(view_count(&given[3].view), parameters[3]),
            .least_chunk = 1},
        root->name, lowering);
}

static int explain_index(void *context, const int64_t *status, struct error *err)
{
    struct fault fault = fault_read(status);
    return fail(err, ERR(INDEX),
                "index %" PRId64 ", at position %" PRId64 ", is out of bounds for %" PRId64
                " values",
                fault.value, fault.item, *(const int64_t *)context);
}

static void lower_take(const struct instruction *root, const struct lowering *lowering)
{
    const struct source *operands = root->procedure->operands;
    int64_t *values = ARENA_NEW(&lowering->batch->arena, int64_t);
    *values = view_count(&operands[1].view);
    direct_launch(&(struct direct){.script = {"take.cl", take, "taken, values, indices"},
                                   .operands = operands,
                                   .count = root->procedure->count,
                                   .outputs = 1,
                                   .items = view_count(&operands[0].view),
                                   .least_chunk = CPU_LEAST_GROUP,
                                   .explain = explain_index,
                                   .context = values},
                  root->name, lowering);
}

static void lower_sort(struct job *job, const struct lowering *lowering)
{
    (job->root->code == OP(TAKE) ? lower_take : lower_pass)(job->root, lowering);
}

const struct family sort_family = {.can_fail = true, .lower = lower_sort};
