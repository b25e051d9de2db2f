/* proto/routine.c: validates the procedures that call a library. */
#include "proto/routine.h"

#include "proto/procedure.h"
#include "proto/util.h"

static int check_sides(const struct view *view, int sides, struct error *err)
{
    for (int k = view->rank - sides; k < view->rank; k++)
        if (view->axes[k].length < 1 || view->axes[k].length > INT32_MAX)
            return fail(err, ERR(RANGE), "shape %s has a side outside 1 to 2^31 - 1",
                        view_shape_text(view).text);
    return 0;
}

static int mismatch(struct error *err)
{
    return fail(err, ERR(VALUE), "the operands' shapes or types do not match");
}

static int check_matmul(const struct call *call, const struct view *views, struct error *err)
{
    const struct view *c = views, *a = &views[1], *b = &views[2];
    if (procedure_check_form(call, 0, 1, 0, err))
        return err->status;
    bool fits = c->rank >= 2 && a->rank == c->rank && b->rank == c->rank && a->type == c->type &&
                b->type == c->type && matrix_rows(a).length == matrix_rows(c).length &&
                matrix_columns(a).length == matrix_rows(b).length &&
                matrix_columns(b).length == matrix_columns(c).length;
    for (int k = 0; fits && k < c->rank - 2; k++)
        fits = a->axes[k].length == c->axes[k].length && b->axes[k].length == c->axes[k].length;
    if (!fits)
        return mismatch(err);
    return check_sides(a, 2, err) ? err->status : check_sides(b, 2, err);
}

static int check_fft(const struct call *call, const struct view *views, struct error *err)
{
    if (procedure_check_form(call, 1, 1, 0, err))
        return err->status;
    bool inverse = call->parameters[0];
    const struct view *signal = &views[!inverse], *spectrum = &views[inverse];
    struct view wanted = *signal;
    bool real = type_info[signal->type].kind == KIND_REAL;
    if (signal->rank < 2 || signal->rank > 1 + (real && inverse ? 1 : MAX_FFT_RANK))
        return mismatch(err);
    if (real)
        wanted.axes[wanted.rank - 1].length = wanted.axes[wanted.rank - 1].length / 2 + 1;
    if (!view_same_shape(&wanted, spectrum) ||
        spectrum->type != type_promote(signal->type, TYPE_C64))
        return mismatch(err);
    return check_sides(signal, signal->rank - 1, err);
}

/* A batch as long as the first operand's: of matrices, or of vectors if rows is 0. */
static bool is_batch(const struct view *views, int i, enum type type, int64_t rows, int64_t columns)
{
    const struct view *view = &views[i];
    return view->type == type && view->rank == 2 + !!rows &&
           view->axes[0].length == views->axes[0].length &&
           (!rows || matrix_rows(view).length == rows) &&
           (columns == ANY_LENGTH || matrix_columns(view).length == columns);
}

static bool is_basis(const struct view *views, int i, int64_t m, int64_t n)
{
    return is_batch(views, i, views->type, m, m) ||
           is_batch(views, i, views->type, m, min_i64(m, n));
}

static bool suits_factoring(const struct call *call, const struct view *views)
{
    enum type type = views->type, real = type_component(type);
    int64_t m = matrix_rows(views).length, n = matrix_columns(views).length;
    int count = call->argument_count;
    switch (call->code) {
    case OP(LU):
        return m == n && is_batch(views, 1, TYPE_I64, 0, n);
    case OP(SOLVE):
        return m == n && is_batch(views, 1, type, n, ANY_LENGTH);
    case OP(QR):
        return is_basis(views, 1, m, n);
    case OP(EIGH):
        return m == n && is_batch(views, 1, real, 0, n);
    case OP(EIG):
        return m == n && type != real && (count == 2 || count == 3) &&
               is_batch(views, 1, type, 0, n) && (count == 2 || is_batch(views, 2, type, n, n));
    case OP(SVD):
        return m >= n && (count == 2 || count == 4) && is_batch(views, 1, real, 0, n) &&
               (count == 2 || (is_basis(views, 2, m, n) && is_batch(views, 3, type, n, n)));
    default:
        return m == n;
    }
}

static int check_factoring(const struct call *call, const struct view *views, struct error *err)
{
    if (procedure_check_form(call, call->code == OP(EIGH), (1U << call->argument_count) - 1, 0,
                             err))
        return err->status;
    if (views->rank != 3)
        return mismatch(err);
    if (check_sides(views, 2, err))
        return err->status;
    if (!suits_factoring(call, views))
        return mismatch(err);
    for (const struct view *view = views; view < views + call->argument_count; view++)
        if (view->rank == 3 &&
            (uint64_t)(matrix_rows(view).length * matrix_columns(view).length - 1) >= INT32_MAX)
            return fail(err, ERR(RANGE), "a matrix of shape %s must have 1 to 2^31 - 1 elements",
                        view_shape_text(view).text);
    return 0;
}

int routine_check(const struct call *call, const struct view *views, struct error *err)
{
    if (call->argument_count < 1 || call->argument_count > MAX_ROUTINE_OPERANDS)
        return fail(err, ERR(VALUE), "cannot take %d operands", call->argument_count);
    for (int i = 0; i < call->argument_count; i++)
        if (call->arguments[i].is_scalar ||
            (!routine_takes(views[i].type) && !(call->code == OP(LU) && i)))
            return fail(err, ERR(TYPE), "operand %d must be an array of a type from float32 up", i);
    return (call->code == OP(MATMUL) ? check_matmul
            : call->code == OP(FFT)  ? check_fft
                                     : check_factoring)(call, views, err);
}
