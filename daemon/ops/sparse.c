/* ops/sparse.c: conversions and products of sparse matrices. See kernels/sparse.h. */
#include <inttypes.h>

#include "ops/direct.h"
#include "ops/fault.h"
#include "ops/record.h"
#include "proto/util.h"

static const char sparse_h[] = {
#embed "kernels/sparse.h"
    , 0};
static const char keys_body[] = {
#embed "kernels/sparse_keys.cl"
    , 0};
static const char expand_body[] = {
#embed "kernels/sparse_expand.cl"
    , 0};
static const char starts_body[] = {
#embed "kernels/sparse_starts.cl"
    , 0};
static const char add_body[] = {
#embed "kernels/sparse_add.cl"
    , 0};
static const char split_body[] = {
#embed "kernels/sparse_split.cl"
    , 0};
static const char product_body[] = {
#embed "kernels/sparse_product.cl"
    , 0};
static const char vector_body[] = {
#embed "kernels/sparse_vector_gpu.cl"
    , 0};
static const char carry_body[] = {
#embed "kernels/sparse_carry.cl"
    , 0};

enum {
    /* Entries or rows that are worth a CPU's group. */
    CPU_LEAST_GROUP = 1 << 15,
    CPU_PARTS_PER_UNIT = 16,
    CPU_EXPANDED = 1024,
    CPU_COLUMNS = 16,
    /* Steps of the path: for a group with a vector, and for a thread with a column of a matrix. */
    GPU_VECTOR_CHUNK = 6 * GROUP_THREADS,
    GPU_MATRIX_CHUNK = 64,
    GPU_CARRIES_AT_ONCE = 32,
    GPU_ROW_TEAM = 32,
};

struct extents {
    int64_t rows, columns, entries;
};

struct sparse {
    const char *name;
    const struct lowering *lowering;
    struct extents *extents; /* the batch's */
    char definitions[200];
};

static int explain(void *context, const int64_t *status, struct error *err)
{
    const struct extents *extents = context;
    struct fault fault = fault_read(status);
    if (fault.cause == BAD_FIRST_START)
        return fail(err, ERR(INDEX), "indptr[0] is %" PRId64 ", and must be 0", fault.value);
    if (fault.cause == BAD_START)
        return fail(err, ERR(INDEX),
                    "indptr[%" PRId64 "] is %" PRId64
                    ", but row starts must not fall, or pass the %" PRId64 " entries",
                    fault.item, fault.value, extents->entries);
    const char *kind = fault.cause == BAD_ROW ? "row" : "column";
    return fail(err, ERR(INDEX),
                "entry %" PRId64 " is in %s %" PRId64 ", outside shape (%" PRId64 ", %" PRId64 ")",
                fault.item & ~ENTRY_FAULT, kind, fault.value, extents->rows, extents->columns);
}

/* The direct has its operands and sizes, but neither a name nor definitions. */
static const struct step *launch(const struct sparse *sparse, struct direct direct,
                                 const struct step *prepared_by)
{
    char definitions[sizeof sparse_h + sizeof sparse->definitions];
    stpcpy(stpcpy(definitions, sparse_h), sparse->definitions);
    direct.definitions = definitions;
    direct.context = sparse->extents;
    struct step *step = direct_launch(&direct, sparse->name, sparse->lowering);
    step->prepared_by = prepared_by;
    return step;
}

static int64_t length_of(const struct source *source, int axis)
{
    return source->view.axes[axis].length;
}

static struct source no_scratch(enum type type)
{
    return (struct source){.view = {.type = type, .rank = 2, .axes = {{0, 0}, {0, 1}}}};
}

static void convert(const struct sparse *sparse, int code, const struct source *given)
{
    const struct extents *extents = sparse->extents;
    struct source columns = direct_number(extents->columns);
    int64_t chunk = sparse->lowering->gpu_shape ? 1 : CPU_EXPANDED;
    if (code == OP(COO_KEYS))
        launch(sparse,
               (struct direct){BODY(keys_body, "keys, row, col, rows, columns", given[0], given[1],
                                    given[2], direct_number(extents->rows), columns),
                               .outputs = 1, .items = extents->entries,
                               .least_chunk = CPU_LEAST_GROUP, .explain = explain},
               NULL);
    else if (code == OP(CSR_KEYS))
        launch(
            sparse,
            (struct direct){BODY(expand_body, "keys, indices, indptr, columns, chunk", given[0],
                                 given[1], given[2], columns, direct_number(chunk)),
                            .outputs = 1,
                            .items = ceil_div(max_i64(extents->entries, extents->rows + 1), chunk),
                            .least_chunk = CPU_LEAST_GROUP / chunk, .explain = explain},
            NULL);
    else
        launch(sparse,
               (struct direct){BODY(starts_body, "indptr, keys, columns, chunk", given[0], given[1],
                                    columns, direct_number(chunk)),
                               .outputs = 1, .items = ceil_div(extents->rows + 1, chunk),
                               .least_chunk = CPU_LEAST_GROUP / chunk},
               NULL);
}

static void add_to_dense(struct sparse *sparse, const struct source *given)
{
    const struct extents *extents = sparse->extents;
    int64_t per_row = extents->entries / extents->rows;
    int64_t team =
        sparse->lowering->gpu_shape ? min_i64(power_above(per_row / 4), GPU_ROW_TEAM) : 1;
    struct source rising =
        team > 1 ? direct_scratch(sparse->lowering->batch, TYPE_BOOL, extents->rows, team)
                 : no_scratch(TYPE_BOOL);
    const struct step *survey = NULL;
    if (team > 1) {
        strcpy(sparse->definitions, "#define SURVEYS 1\n");
        survey = launch(
            sparse,
            (struct direct){BODY(add_body, "rising, indices, indptr", rising, given[2], given[3]),
                            .outputs = 1, .items = extents->rows * team, .least_chunk = 1},
            NULL);
    }
    strcpy(sparse->definitions, "#define SURVEYS 0\n");
    launch(sparse,
           (struct direct){BODY(add_body, "dense, data, indices, indptr, rising", given[0],
                                given[1], given[2], given[3], rising),
                           .outputs = 1, .keeps_elements = true, .items = extents->rows * team,
                           .least_chunk = ceil_div(CPU_LEAST_GROUP / 8, per_row + 1),
                           .explain = explain},
           survey);
}

static void multiply(struct sparse *sparse, const struct source *given)
{
    const struct lowering *lowering = sparse->lowering;
    const struct source *y = given;
    enum type type = y->view.type;
    bool gpu = lowering->gpu_shape;
    int64_t width = length_of(y, 1), path = sparse->extents->rows + sparse->extents->entries;
    bool cooperates = gpu && width == 1;
    int64_t columns = gpu ? 1 : power_below(min_i64(width, CPU_COLUMNS));
    int64_t chunk =
        cooperates ? GPU_VECTOR_CHUNK
        : gpu      ? GPU_MATRIX_CHUNK
                   : ceil_div(path, record_cpu_groups(path * columns / CPU_LEAST_GROUP,
                                                      lowering->device->units, CPU_PARTS_PER_UNIT));
    int64_t parts = ceil_div(path, chunk);
    /* Unsigned sums wrap, and any narrower result wraps with them. */
    int size = type_is_integer(type) ? (int)max_i64(type_info[type].size, 4) : type_info[type].size;
    (void)snprintf(sparse->definitions, sizeof sparse->definitions,
                   "#define SUM %s\n#define COLUMNS %d\n#define CHUNK %d\n",
                   !type_is_integer(type) ? "y_type"
                   : size == 4            ? "u32"
                                          : "u64",
                   (int)columns, GPU_VECTOR_CHUNK);

    struct source ends = no_scratch(TYPE_I64), carries = no_scratch(type);
    const struct step *step = NULL;
    if (parts > 1) {
        ends = direct_scratch(lowering->batch, TYPE_I64, parts, 1);
        carries = direct_scratch(lowering->batch, type, parts, width);
        step = launch(
            sparse,
            (struct direct){BODY(split_body, "ends, indptr, entries, chunk", ends, given[3],
                                 direct_number(sparse->extents->entries), direct_number(chunk)),
                            .outputs = 1, .items = parts, .least_chunk = CPU_EXPANDED},
            NULL);
    }
    step =
        launch(sparse,
               (struct direct){
                   BODY(cooperates ? vector_body : product_body,
                        "y, carries, data, indices, indptr, x, ends, chunk", *y, carries, given[1],
                        given[2], given[3], given[4], ends, direct_number(chunk)),
                   .outputs = 3,
                   .room = cooperates ? (GPU_VECTOR_CHUNK + GROUP_THREADS) * size +
                                            (GPU_VECTOR_CHUNK + 2) * 4
                                      : 0,
                   .items = parts * (cooperates ? GROUP_THREADS : ceil_div(width, columns)),
                   .least_chunk = ceil_div(CPU_LEAST_GROUP, chunk * columns), .explain = explain},
               step);
    for (int64_t span = 1, block; span < parts; span = block) {
        block = gpu ? span * GPU_CARRIES_AT_ONCE : parts;
        step = launch(sparse,
                      (struct direct){BODY(carry_body, "y, carries, ends, span, block", *y, carries,
                                           ends, direct_number(span), direct_number(block)),
                                      .outputs = 3, .keeps_elements = true, .items = parts * width,
                                      .least_chunk = CPU_LEAST_GROUP},
                      step);
    }
}

static void lower_sparse(struct job *job, const struct lowering *lowering)
{
    const struct procedure *procedure = job->root->procedure;
    const struct source *given = procedure->operands;
    int code = job->root->code;
    struct sparse sparse = {job->root->name, lowering,
                            ARENA_NEW(&lowering->batch->arena, struct extents)};
    *sparse.extents = (struct extents){procedure->parameters[0], procedure->parameters[1],
                                       length_of(&given[1], 0)};
    if (code != OP(CSR_ADD) && code != OP(CSR_PRODUCT)) {
        convert(&sparse, code, given);
        return;
    }
    sparse.extents->rows = length_of(given, 0);
    sparse.extents->columns = code == OP(CSR_ADD) ? length_of(given, 1) : length_of(&given[4], 0);
    (code == OP(CSR_ADD) ? add_to_dense : multiply)(&sparse, given);
}

const struct family sparse_family = {.can_fail = true, .lower = lower_sparse};
