/* ops/routine.c: library calls. */
#include "ops/routine.h"

#include <inttypes.h>

#include "ops/direct.h"
#include "ops/record.h"
#include "ops/small_matrices.h"
#include "proto/util.h"

/* Products that a unit makes in the time of one addition of a kernel's. */
enum { PRODUCTS_AT_ONCE = 4 };

bool routine_describe_factor(const struct view *view, struct factor *out)
{
    for (int turned = 0; turned < 2; turned++) {
        struct axis outer = view->axes[view->rank - 2 + turned],
                    inner = view->axes[view->rank - 1 - turned];
        *out = (struct factor){turned, outer.length > 1 ? outer.stride : inner.length};
        if ((inner.length == 1 || inner.stride == 1) && out->leading >= inner.length &&
            out->leading <= INT32_MAX)
            return true;
    }
    return false;
}

/* Whether the axis only goes on with the rows of the product and of its first factor. */
static bool adds_rows(const struct routine *routine, const struct repeat *axis)
{
    return !axis->steps[2] && !routine->factors[1].turned &&
           axis->steps[0] == routine->m * routine->factors[0].leading &&
           axis->steps[1] == routine->m * routine->factors[1].leading &&
           routine->m * axis->count <= INT32_MAX;
}

static int64_t describe_product(const struct source *operands, struct routine *out)
{
    struct view views[3];
    for (int i = 0; i < 3; i++) {
        views[i] = operands[i].view;
        routine_describe_factor(&views[i], &out->factors[i]);
        views[i].rank -= 2;
    }
    out->k = matrix_columns(&operands[1].view).length;
    out->inner.count = 1;
    view_merge((struct view *[]){views, views + 1, views + 2}, 3);
    for (int k = views->rank - 1; k >= 0; k--) {
        struct repeat axis = {views->axes[k].length};
        for (int i = 0; i < 3; i++)
            axis.steps[i] = views[i].axes[k].stride;
        if (adds_rows(out, &axis))
            out->m *= axis.count;
        else if (out->inner.count == 1 && axis.count <= INT32_MAX)
            out->inner = axis;
        else
            out->outer[out->outer_rank++] = axis;
    }
    return view_count(&operands->view) * ceil_div(out->k, PRODUCTS_AT_ONCE);
}

static int64_t describe_transform(const struct procedure *procedure, struct transform *out)
{
    out->inverse = procedure->parameters[0] != 0;
    const struct view *signal = &procedure->operands[!out->inverse].view;
    out->type = signal->type;
    out->batches = signal->axes[0].length;
    out->rank = signal->rank - 1;
    for (int k = 0; k < out->rank; k++)
        out->lengths[k] = signal->axes[k + 1].length;
    return COST_LIBRARY * view_count(signal);
}

static int64_t describe_factoring(const struct procedure *procedure, struct routine *out)
{
    const struct view *first = &procedure->operands->view;
    out->batches = first->axes[0].length;
    for (int i = procedure->count - 1; i >= 0; i--) {
        const struct view *view = &procedure->operands[i].view;
        out->bytes[i] = view_bytes(view) / out->batches;
        out->k = i && view->rank == 3 ? matrix_columns(view).length : out->k;
    }
    out->k = out->code == OP(EIGH) && procedure->parameters[0] ? out->n : out->k;
    return view_count(first) * min_i64(out->m, out->n);
}

int routine_blame(int code, int64_t matrix, struct error *err)
{
    char which[60] = "the matrix";
    if (matrix >= 0)
        (void)snprintf(which, sizeof which, "matrix %" PRId64 " of the batch", matrix);
    return fail(err, ERR(VALUE), "%s %s", which,
                code == OP(CHOLESKY) ? "is not positive definite"
                : code == OP(SOLVE)  ? "is singular"
                                     : "did not converge, or is not finite");
}

static int explain_factoring(void *context, const int64_t *status, struct error *err)
{
    const struct routine *routine = context;
    for (int64_t n = 0; n < routine->batches; n++) {
        int32_t info;
        memcpy(&info, (const int32_t *)status + n, sizeof info);
        if (info < 0)
            return fail(err, ERR(MEMORY), "the library has no room to work (its error %d)", info);
        /* A determinant may well be 0. */
        if (info && routine->code != OP(LU))
            return routine_blame(routine->code, routine->batches > 1 ? n : -1, err);
    }
    return 0;
}

static void lower_routine(struct job *job, const struct lowering *lowering)
{
    if (small_matrices_lower(job, lowering))
        return;
    const struct procedure *procedure = job->root->procedure;
    const struct view *first = &procedure->operands->view;
    struct batch *batch = lowering->batch;
    struct step *step = batch_add_step(batch, STEP_LAUNCH, job->root->name, ROUTINE_ADDRESSES);
    struct routine *routine = ARENA_NEW(&batch->arena, struct routine);
    struct record record = {.launch = &step->launch};
    int uses[MAX_ROUTINE_OPERANDS];
    *routine = (struct routine){job->root->code, first->type, lowering->gpu_shape,
                                matrix_rows(first).length, matrix_columns(first).length};
    direct_add_uses(step,
                    &(struct direct){.operands = procedure->operands,
                                     .count = procedure->count,
                                     .outputs = procedure->outputs,
                                     .keeps_elements = procedure->keeps_elements},
                    uses);
    step->work += routine->code == OP(MATMUL) ? describe_product(procedure->operands, routine)
                  : routine->code == OP(FFT)  ? describe_transform(procedure, &routine->transform)
                                              : describe_factoring(procedure, routine);

    uint64_t *table = ARENA_ARRAY(&batch->arena, uint64_t, 1 + ROUTINE_ADDRESSES);
    memcpy(table, (uint64_t[1 + ROUTINE_ADDRESSES]){1}, (1 + ROUTINE_ADDRESSES) * sizeof *table);
    step->launch =
        (struct launch){.routine = routine,
                        .table = table,
                        .record_words = 1 + ROUTINE_ADDRESSES,
                        .record_count = 1,
                        .patches = ARENA_ARRAY(&batch->arena, struct patch, ROUTINE_ADDRESSES)};
    for (int i = 0; i < procedure->count; i++) {
        const struct view *view = &procedure->operands[i].view;
        record_address(&record, &table[1 + i], uses[i], view->offset * type_info[view->type].size);
    }
    if (!routine->batches)
        return;
    const struct check *check = batch_add_check(
        batch, step, (struct check){explain_factoring, routine, ceil_div(routine->batches, 2)});
    record_address(&record, &table[1 + ROUTINE_INFO], check->use, check->offset);
}

const struct family routine_family = {.can_fail = true, .lower = lower_routine};
