/* ops/small_matrices.c: factors a batch of small matrices, each by one thread. */
#include "ops/small_matrices.h"

#include "ops/direct.h"
#include "ops/fault.h"
#include "ops/routine.h"
#include "proto/routine.h"
#include "proto/util.h"

static const char lu[] = {
#embed "kernels/small_lu.cl"
    , 0};
static const char cholesky[] = {
#embed "kernels/small_cholesky.cl"
    , 0};
static const char eigh[] = {
#embed "kernels/small_eigh.cl"
    , 0};

enum { CPU_LEAST_GROUP = 1 << 15 };

static const struct method {
    int code;
    const char *body, *parameters;
    int longest_sides[2]; /* on a CPU and on a GPU */
    int cost;             /* over the cube of the side */
} methods[] = {
    {OP(LU), lu, "a, b", {16, 32}, 2},
    {OP(SOLVE), lu, "a, b", {16, 32}, 4},
    {OP(CHOLESKY), cholesky, "a", {16, 32}, 1},
    {OP(EIGH), eigh, "a, b, scratch", {8, 16}, 64},
};

static int explain(void *method, const int64_t *status, struct error *err)
{
    return routine_blame(((const struct method *)method)->code, fault_read(status).item, err);
}

static const struct method *find_method(const struct job *job, bool gpu)
{
    const struct procedure *procedure = job->root->procedure;
    /* The last operand has the right-hand sides, if there are any. */
    int64_t side = max_i64(matrix_columns(&procedure->operands->view).length,
                           matrix_columns(&procedure->operands[procedure->count - 1].view).length);
    for (const struct method *method = methods; method < methods + COUNT_OF(methods); method++)
        if (method->code == job->root->code && side <= method->longest_sides[gpu] &&
            procedure->operands->view.axes[0].length >= MANY_MATRICES)
            return method;
    return NULL;
}

bool small_matrices_lower(struct job *job, const struct lowering *lowering)
{
    const struct method *method = find_method(job, lowering->gpu_shape);
    if (!method)
        return false;
    const struct procedure *procedure = job->root->procedure;
    const struct view *batch = &procedure->operands->view;
    int64_t n = matrix_rows(batch).length, items = batch->axes[0].length;
    int64_t cost = method->cost * n * n * n;
    struct source operands[MAX_ROUTINE_OPERANDS];
    int count = procedure->count;
    memcpy(operands, procedure->operands, (size_t)count * sizeof *operands);
    if (method->code == OP(EIGH))
        operands[count++] = direct_scratch(lowering->batch, batch->type, items, n * n);
    char definitions[100];
    (void)snprintf(definitions, sizeof definitions,
                   "#define N %d\n#define REAL %s\n#define SOLVES %d\n#define VECTORS %d\n", (int)n,
                   type_info[type_component(batch->type)].code, method->code == OP(SOLVE),
                   method->code == OP(EIGH) && procedure->parameters[0]);
    struct step *step = direct_launch(
        &(struct direct){.script = {.text = method->body, .parameters = method->parameters},
                         .definitions = definitions,
                         .operands = operands,
                         .count = count,
                         .outputs = (1U << count) - 1,
                         .keeps_elements = true,
                         .items = items,
                         .least_chunk = ceil_div(CPU_LEAST_GROUP, cost),
                         .explain = explain,
                         .context = (void *)method},
        job->root->name, lowering);
    step->work += items * cost;
    return true;
}
