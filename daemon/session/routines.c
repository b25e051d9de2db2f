/* session/routines.c: library calls as instructions. */
#include "session/routines.h"

#include "ops/routine.h"
#include "proto/derive.h"
#include "proto/util.h"

static bool factor_needs_copy(const struct view *view, bool is_product)
{
    struct factor factor;
    for (int k = 0; k < view->rank - 2; k++)
        if (view->axes[k].stride < 0 && view->axes[k].length > 1)
            return true;
    return !routine_describe_factor(view, &factor) || (is_product && factor.turned);
}

static bool needs_copy(const struct call *call, const struct source *operands, int i,
                       int order[MAX_RANK])
{
    const struct view *view = &operands[i].view;
    for (int k = 0; k < view->rank; k++)
        order[k] = k;
    if (call->code == OP(MATMUL))
        return factor_needs_copy(view, !i);
    if (call->code != OP(FFT)) {
        if (view->rank == 3)
            memcpy(order, (int[]){0, 2, 1}, 3 * sizeof *order);
        return !view_is_packed(view, order);
    }
    /* cuFFT reads real numbers in pairs. The way back to them destroys its input. */
    return !view_is_packed(view, order) || (type_info[view->type].kind == KIND_REAL
                                                ? view->offset % 2
                                                : type_info[operands->view.type].kind == KIND_REAL);
}

bool routines_stage(struct composer *composer, const struct call *call, const struct source *given,
                    int i, struct source *operand)
{
    int order[MAX_RANK];
    struct error unused;
    if (!needs_copy(call, given, i, order))
        return false;
    for (int k = 0; call->code == OP(MATMUL) && k < operand->view.rank - 2; k++)
        if (!operand->view.axes[k].stride)
            operand->view.axes[k].length = 1;
    *operand = compose_copy(composer, operand, operand->view.type, order);
    derive_broadcast(&operand->view, &given[i].view, &unused);
    return true;
}

/* So many positions on the last axis, from the first on. */
static struct source part(struct source x, int64_t first, int64_t length, int direction)
{
    x.view.offset += first;
    x.view.axes[x.view.rank - 1] = (struct axis){length, direction};
    return x;
}

static void add_transform(struct composer *composer, const struct source *operands, bool inverse)
{
    compose_procedure(composer, FAMILY_ROUTINE, OP(FFT), NULL, operands, 2, 1)->parameters[0] =
        inverse;
}

/* Real numbers by way of complex ones. */
static void widen_transform(struct composer *composer, const struct source *operands, bool inverse)
{
    const struct source *spectrum = &operands[inverse];
    struct view whole = operands[!inverse].view;
    int64_t length = matrix_columns(&whole).length, half = length / 2 + 1;
    whole.type = spectrum->view.type;
    struct source from = compose_temporary(composer, &whole, NULL);
    struct source to = compose_temporary(composer, &whole, NULL);
    struct source given = part(from, 0, inverse ? half : length, 1);
    struct source mirrored = part(from, half, length - half, 1);
    compose_assign(composer, &given, &operands[1]);
    if (inverse && length > half)
        compose_into(composer, &mirrored, OP(CONJ),
                     SOURCES(part(*spectrum, length - half, length - half, -1)));
    add_transform(composer, (struct source[]){to, from}, inverse);
    to = part(to, 0, inverse ? length : half, 1);
    compose_assign(composer, operands, &to);
}

/* The first two ways are for VkFFT, which refuses a single point and long real signals of odd
 * length. */
void routines_transform(struct composer *composer, const struct source *operands, bool inverse)
{
    const struct pipeline *pipeline = composer->pipeline;
    const struct view *signal = &operands[!inverse].view;
    if (view_count(signal) == signal->axes[0].length)
        compose_assign(composer, operands, &operands[1]);
    else if (type_info[signal->type].kind == KIND_REAL && pipeline->gpu_shape &&
             !pipeline->device->transforms_reals)
        widen_transform(composer, operands, inverse);
    else
        add_transform(composer, operands, inverse);
}
