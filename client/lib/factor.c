/* lib/factor.c: the linear algebra that factors matrices. */
#include "lib/matrices.h"
#include "proto/routine.h"

enum { VECTOR = -1 };

bool matrices_begin(struct matrices *m, const char *name, const stride_array *arrays, int count,
                    bool square)
{
    const struct view *views = m->task.views;
    if (!task_begin(&m->task, name, arrays, count))
        return false;
    if (views->rank < 2 || (square && matrix_rows(views).length != matrix_columns(views).length))
        return !fail(&m->task.err, ERR(VALUE), "the last two axes of shape %s are no %smatrix",
                     view_shape_text(views).text, square ? "square " : "");
    m->type = TYPE_F32;
    for (int i = 0; i < count; i++)
        m->type = type_promote(m->type, type_is_inexact(views[i].type) ? views[i].type : TYPE_F64);
    m->rows = matrix_rows(views).length;
    m->columns = matrix_columns(views).length;
    m->batch = *views;
    m->batch.rank -= 2;
    return true;
}

/* Zeros for a batch of vectors, or of matrices that are stored by columns. */
static stride_array make(const struct matrices *m, enum type type, int64_t rows, int64_t columns)
{
    struct view shape = m->batch;
    shape.axes[shape.rank++].length = columns;
    if (rows == VECTOR)
        return task_zeros(&m->task, type, &shape);
    shape.axes[shape.rank++].length = rows;
    return stride_matrix_transpose(task_zeros(&m->task, type, &shape));
}

static stride_array load(const struct matrices *m, stride_array x, int64_t rows, int64_t columns)
{
    stride_array copy = make(m, m->type, rows, columns);
    if (task_count(copy))
        stride_assign(copy, x);
    return copy;
}

/* Runs a factoring on arrays from `make`, unless the first is empty. If it is refused, all fail. */
static void factor(struct matrices *m, struct request request, stride_array *arrays, int count)
{
    stride_operand operands[MAX_ROUTINE_OPERANDS];
    struct view view;
    for (int i = 0; i < count; i++) {
        stride_array x = arrays[i];
        if (task_view(&m->task, x, &view)) {
            stride_list shape = {1, {view_count(&m->batch)}};
            for (int k = m->batch.rank; k < view.rank; k++)
                shape.values[shape.count++] = view.axes[k].length;
            x = stride_reshape(x, shape);
        }
        operands[i] = stride_from_array(x);
    }
    request.name = m->task.name;
    request.operands = operands;
    request.operand_count = count;
    request.outputs = (1U << count) - 1;
    if (!m->task.failure && task_count(*arrays))
        m->task.failure = call_procedure(m->task.session, &request);
    for (int i = 0; m->task.failure && i < count; i++)
        arrays[i] = task_failed(&m->task);
}

/* Ends the task with several results. A task that did not begin has none yet. */
static void finish(struct matrices *m, stride_array *results, int count)
{
    if (!results->session)
        *results = task_failed(&m->task);
    task_end_many(&m->task, results, count);
}

static stride_array identity(const struct matrices *m, int64_t rows, int64_t columns)
{
    return stride_eye(m->task.session, (stride_type)m->type, rows, columns, 0);
}

static stride_array adjoint(stride_array x)
{
    return stride_matrix_transpose(stride_conj(x));
}

static stride_array solve(struct matrices *m, stride_array a, stride_array b, int64_t sides)
{
    stride_array arrays[] = {load(m, a, m->rows, m->rows), load(m, b, m->rows, sides)};
    if (sides)
        factor(m, (struct request){OP(SOLVE)}, arrays, 2);
    return arrays[1];
}

stride_array stride_solve(stride_array a, stride_array b)
{
    struct matrices m;
    if (!matrices_begin(&m, "solve", ARRAYS(a, b), true))
        return task_fail(&m.task);
    struct view sides = m.task.views[1];
    bool is_vector = sides.rank == 1;
    if (is_vector)
        sides.axes[sides.rank++] = (struct axis){1, 0};
    if (!sides.rank || matrix_rows(&sides).length != m.rows)
        return task_refuse(&m.task, ERR(VALUE), "shape %s does not suit a matrix of %lld rows",
                           view_shape_text(&m.task.views[1]).text, (long long)m.rows);
    int64_t count = matrix_columns(&sides).length;
    b = task_viewed(b, &sides);
    sides.rank -= 2;
    if (derive_common_shape(&m.batch, &sides, &m.task.err))
        return task_fail(&m.task);
    stride_array x = solve(&m, a, b, count);
    return task_end(&m.task, is_vector ? stride_squeeze(x, STRIDE_AXES(-1)) : x);
}

stride_array stride_inv(stride_array x)
{
    struct matrices m;
    if (!matrices_begin(&m, "inv", &x, 1, true))
        return task_fail(&m.task);
    return task_end(&m.task, solve(&m, x, identity(&m, m.rows, m.rows), m.rows));
}

/* In double precision, whatever the type. */
static stride_slogdet_result find_determinant(struct matrices *m, stride_array x)
{
    stride_array arrays[] = {load(m, stride_matrix_transpose(x), m->rows, m->rows),
                             make(m, TYPE_I64, VECTOR, m->rows)};
    factor(m, (struct request){OP(LU)}, arrays, 2);
    stride_array pivots = task_cast(stride_diagonal(arrays[0], 0), type_promote(m->type, TYPE_F64));
    stride_array stays =
        stride_equal(stride_subtract(arrays[1], 1), task_positions(&m->task, m->rows, 0, 1));
    stride_array signs = stride_sign(stride_where(stays, pivots, stride_negative(pivots)));
    /* Adding 0 takes the sign off a zero. */
    return (stride_slogdet_result){
        stride_add(stride_prod(signs, STRIDE_AXES(-1), false), 0),
        stride_sum(stride_log(stride_abs(pivots)), STRIDE_AXES(-1), false)};
}

stride_slogdet_result stride_slogdet(stride_array x)
{
    struct matrices m;
    stride_array results[2] = {};
    if (matrices_begin(&m, "slogdet", &x, 1, true)) {
        stride_slogdet_result found = find_determinant(&m, x);
        results[0] = task_cast(found.sign, m.type);
        results[1] = task_cast(found.logabsdet, type_component(m.type));
    }
    finish(&m, results, 2);
    return (stride_slogdet_result){results[0], results[1]};
}

stride_array stride_det(stride_array x)
{
    struct matrices m;
    if (!matrices_begin(&m, "det", &x, 1, true))
        return task_fail(&m.task);
    stride_slogdet_result found = find_determinant(&m, x);
    return task_end(&m.task,
                    task_cast(stride_multiply(found.sign, stride_exp(found.logabsdet)), m.type));
}

stride_array stride_cholesky(stride_array x, bool upper)
{
    struct matrices m;
    if (!matrices_begin(&m, "cholesky", &x, 1, true))
        return task_fail(&m.task);
    stride_array lower = load(&m, stride_tril(upper ? adjoint(x) : x, 0), m.rows, m.rows);
    factor(&m, (struct request){OP(CHOLESKY)}, &lower, 1);
    /* cuSOLVER may write to the other triangle. */
    lower = stride_tril(lower, 0);
    return task_end(&m.task, upper ? adjoint(lower) : lower);
}

stride_qr_result stride_qr(stride_array x, bool complete)
{
    struct matrices m;
    stride_array results[2] = {};
    if (matrices_begin(&m, "qr", &x, 1, false)) {
        int64_t kept = complete ? m.rows : min_i64(m.rows, m.columns);
        stride_array arrays[] = {load(&m, x, m.rows, m.columns),
                                 load(&m, identity(&m, m.rows, kept), m.rows, kept)};
        factor(&m, (struct request){OP(QR)}, arrays, 2);
        results[0] = arrays[1];
        results[1] = stride_triu(task_slice(arrays[0], m.batch.rank, 0, kept), 0);
    }
    finish(&m, results, 2);
    return (stride_qr_result){results[0], results[1]};
}

static stride_eig_result find_eigen(const char *name, stride_array x, bool hermitian, bool vectors)
{
    struct matrices m;
    stride_array results[2] = {};
    if (matrices_begin(&m, name, &x, 1, true)) {
        m.type = hermitian ? m.type : type_promote(m.type, TYPE_C64);
        stride_array arrays[3] = {
            load(&m, x, m.rows, m.rows),
            make(&m, hermitian ? type_component(m.type) : m.type, VECTOR, m.rows)};
        if (hermitian) {
            factor(&m, (struct request){OP(EIGH), PARAMETERS(vectors)}, arrays, 2);
        } else {
            arrays[2] = vectors ? make(&m, m.type, m.rows, m.rows) : arrays[2];
            factor(&m, (struct request){OP(EIG)}, arrays, 2 + vectors);
        }
        results[0] = arrays[1];
        results[1] = arrays[hermitian ? 0 : 2];
    }
    finish(&m, results, 1 + vectors);
    return (stride_eig_result){results[0], results[1]};
}

stride_eig_result stride_eigh(stride_array x)
{
    return find_eigen("eigh", x, true, true);
}

stride_array stride_eigvalsh(stride_array x)
{
    return find_eigen("eigvalsh", x, true, false).eigenvalues;
}

stride_eig_result stride_eig(stride_array x)
{
    return find_eigen("eig", x, false, true);
}

stride_array stride_eigvals(stride_array x)
{
    return find_eigen("eigvals", x, false, false).eigenvalues;
}

/* The libraries take tall matrices, so a wide one is transposed, and its factors swap. */
static stride_svd_result decompose(const char *name, stride_array x, bool vectors, bool full)
{
    struct matrices m;
    stride_array results[3] = {};
    if (matrices_begin(&m, name, &x, 1, false)) {
        bool wide = m.rows < m.columns;
        int64_t rows = max_i64(m.rows, m.columns), columns = min_i64(m.rows, m.columns);
        int64_t kept = full ? rows : columns;
        stride_array arrays[4] = {load(&m, wide ? stride_matrix_transpose(x) : x, rows, columns),
                                  make(&m, type_component(m.type), VECTOR, columns)};
        if (vectors) {
            arrays[2] = load(&m, identity(&m, rows, kept), rows, kept);
            arrays[3] = make(&m, m.type, columns, columns);
        }
        factor(&m, (struct request){OP(SVD)}, arrays, vectors ? 4 : 2);
        results[0] = arrays[1];
        for (int i = 0; vectors && i < 2; i++)
            results[1 + i] = wide ? stride_matrix_transpose(arrays[3 - i]) : arrays[2 + i];
    }
    finish(&m, results, vectors ? 3 : 1);
    return (stride_svd_result){results[1], results[0], results[2]};
}

stride_svd_result stride_svd(stride_array x, bool full_matrices)
{
    return decompose("svd", x, true, full_matrices);
}

stride_array stride_svdvals(stride_array x)
{
    return decompose("svdvals", x, false, false).s;
}
