/* ops/small_matrices.c: factors a batch of small matrices, each by one thread. */
#include "ops/small_matrices.h"

#include "ops/direct.h"
#include "ops/fault.h"
#include "ops/routine.h"
#include "proto/routine.h"
#include "proto/util.h"

static const char small_h[] = {
#embed "kernels/small.h"
    , 0};
static const char lu[] = {
#embed "kernels/small_lu.cl"
    , 0};
static const char cholesky[] = {
#embed "kernels/small_cholesky.cl"
    , 0};
static const char eigh[] = {
#embed "kernels/small_eigh.cl"
    , 0};
static const char qr[] = {
#embed "kernels/small_qr.cl"
    , 0};
static const char svd[] = {
#embed "kernels/small_svd.cl" suffix(, )
#embed "kernels/small_qr.cl" suffix(, )
    0};

enum { CPU_LEAST_GROUP = 1 << 15 };

static const struct method {
    int code;
    const char *body, *parameters;
    int longest_sides[2]; /* on a CPU and on a GPU */
    int cost;             /* over the cube of the side */
} methods[] = {
    {OP(LU), lu, "a, b", {16, 32}, 2},          {OP(SOLVE), lu, "a, b", {16, 32}, 4},
    {OP(CHOLESKY), cholesky, "a", {16, 32}, 1}, {OP(EIGH), eigh, "a, values, scratch", {8, 16}, 64},
    {OP(QR), qr, "a, q", {16, 32}, 8},          {OP(SVD), svd, "a, values, q, vh", {8, 16}, 96},
};

static int explain(void *method, const int64_t *status, struct error *err)
{
    return routine_blame(((const struct method *)method)->code, fault_read(status).item, err);
}

static const struct method *find_method(const struct job *job, bool gpu)
{
    const struct procedure *procedure = job->root->procedure;
    int64_t side = 0;
    for (int i = 0; i < procedure->count; i++)
        for (int k = 1; k < procedure->operands[i].view.rank; k++)
            side = max_i64(side, procedure->operands[i].view.axes[k].length);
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
    int64_t items = batch->axes[0].length, m = matrix_rows(batch).length,
            n = matrix_columns(batch).length, cost = method->cost * m * m * n;
    struct source operands[MAX_ROUTINE_OPERANDS];
    int count = procedure->count;
    memcpy(operands, procedure->operands, (size_t)count * sizeof *operands);
    if (method->code == OP(EIGH))
        operands[count++] = direct_scratch(lowering->batch, batch->type, items, n * n);
    bool vectors = method->code == OP(EIGH) ? procedure->parameters[0] != 0
                                            : method->code != OP(SVD) || count > 2;
    char definitions[sizeof small_h + 100];
    (void)snprintf(definitions, sizeof definitions,
                   "#define M %d\n#define N %d\n#define REAL %s\n#define SOLVES %d\n"
                   "#define VECTORS %d\n%s",
                   (int)m, (int)n, type_info[type_component(batch->type)].code,
                   method->code == OP(SOLVE), vectors, small_h);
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
