/* lib/sparse.c: sparse matrices. A conversion goes through the entries' keys, row * columns +
 * column. */
#include "lib/order.h"

enum { PARTS = 3 };

static stride_session *session_for(const stride_sparse *m)
{
    return array_session(ARRAYS(m->data, m->indices, m->indptr));
}

static int check_matrix(const stride_sparse *m, const struct view *views, struct error *err)
{
    if (m->format != STRIDE_CSR && m->format != STRIDE_COO)
        return fail(err, ERR(VALUE), "unknown sparse format %d", (int)m->format);
    return procedure_check_sparse(views, views + 1, views + 2, m->format == STRIDE_CSR,
                                  (int64_t[]){m->rows, m->columns}, err);
}

/* The same matrix under new handles, which all fail if it is not sound. */
static stride_sparse share(stride_sparse m, const char *name)
{
    struct task task;
    stride_array *parts[] = {&m.data, &m.indices, &m.indptr};
    bool sound = task_begin(&task, name, ARRAYS(m.data, m.indices, m.indptr)) &&
                 !check_matrix(&m, task.views, &task.err);
    struct failure *failure = sound ? NULL : task_failure(&task);
    for (int i = 0; i < PARTS; i++)
        *parts[i] =
            sound ? stride_index(*parts[i], NULL, 0) : array_failed(task.session, failure, 0);
    return stride_end_with_sparse(task.scope, m);
}

static bool has_failed(stride_array x)
{
    const struct array *array = array_get(session_of(x.session), x);
    return !array || array->failure;
}

stride_sparse stride_csr_matrix(stride_array data, stride_array indices, stride_array indptr,
                                int64_t rows, int64_t columns)
{
    return share((stride_sparse){STRIDE_CSR, rows, columns, data, {indices}, {indptr}},
                 "csr_matrix");
}

stride_sparse stride_coo_matrix(stride_array data, stride_array row, stride_array col, int64_t rows,
                                int64_t columns)
{
    return share((stride_sparse){STRIDE_COO, rows, columns, data, {row}, {col}}, "coo_matrix");
}

stride_sparse stride_end_with_sparse(stride_scope scope, stride_sparse m)
{
    array_end_scope(scope, (stride_array[]){m.data, m.indices, m.indptr}, PARTS);
    return m;
}

void stride_sparse_free(stride_sparse m)
{
    stride_free(m.data);
    stride_free(m.indices);
    stride_free(m.indptr);
}

struct entries {
    int64_t rows, columns;
    stride_array data, keys;
};

static stride_array convert(int code, const struct entries *entries, const stride_array *arrays,
                            int count)
{
    return call_fill((struct request){.code = code,
                                      .parameter_count = 2,
                                      .parameters = (int64_t[]){entries->rows, entries->columns}},
                     arrays, count);
}

/* Of a matrix from share. Those of a compressed one are counted and checked at once. */
static struct entries list_entries(struct task *task, stride_sparse m)
{
    struct entries entries = {m.rows, m.columns, m.data};
    int64_t count = task_count(m.data);
    bool compressed = m.format == STRIDE_CSR;
    stride_array keys = stride_zeros(m.data.session, STRIDE_I64, STRIDE_SHAPE(count + compressed));
    entries.keys = convert(compressed ? OP(CSR_KEYS) : OP(COO_KEYS), &entries,
                           (stride_array[]){keys, m.indices, m.indptr}, 3);
    if (!compressed)
        return entries;
    bool counted = task_read(task, stride_at(entries.keys, "-1"), &count, 1);
    const stride_slice used = {STRIDE_SLICE, 0, counted ? count : 0, 1};
    entries.keys = counted ? stride_index(entries.keys, &used, 1) : task_failed(task);
    entries.data = stride_index(m.data, &used, 1);
    return entries;
}

static void reorder(struct entries *entries, stride_array positions)
{
    entries->data = stride_take(entries->data, positions, 0);
    entries->keys = stride_take(entries->keys, positions, 0);
}

/* Sorts the entries, and adds up those that have one key. */
static void make_canonical(struct task *task, struct entries *entries)
{
    int64_t count = task_count(entries->keys), faults;
    if (!count)
        return;
    /* With the first key, even a lone entry's failure is read. */
    stride_array keys = entries->keys;
    stride_array unsorted = stride_sum(
        stride_less_equal(stride_at(keys, "1:"), stride_at(keys, ":-1")), STRIDE_ALL_AXES, false);
    if (!task_read(task, stride_add(unsorted, stride_less(stride_at(keys, "0"), 0)), &faults, 1)) {
        entries->keys = task_failed(task);
        return;
    }
    if (!faults)
        return;
    reorder(entries, order_sort(task, OP(ARGSORT), keys, 0, false,
                                (int)max_i64(ceil_log2(entries->rows * entries->columns), 1)));

    keys = entries->keys;
    stride_array ends = stride_ones(keys.session, STRIDE_BOOL, STRIDE_SHAPE(count));
    stride_assign(stride_at(ends, ":-1"),
                  stride_not_equal(stride_at(keys, ":-1"), stride_at(keys, "1:")));
    stride_array lasts = stride_flatnonzero(ends);
    if (task_count(lasts) == count)
        return;
    stride_layout data;
    stride_describe(entries->data, &data);
    entries->data = (data.type == STRIDE_BOOL ? stride_cumulative_max : stride_cumulative_sum)(
        entries->data, 0, &(stride_scan_options){.keys = keys, .keep_type = true});
    reorder(entries, lasts);
}

/* Ends the scope. The keys must be in order for a compressed matrix. */
static stride_sparse assemble(stride_scope scope, const struct entries *entries,
                              stride_sparse_format format)
{
    int64_t largest = max_i64(max_i64(entries->rows, entries->columns), task_count(entries->keys));
    stride_type type = largest > INT32_MAX ? STRIDE_I64 : STRIDE_I32;
    stride_array columns = stride_astype(stride_remainder(entries->keys, entries->columns), type);
    stride_sparse m = {format,        entries->rows, entries->columns,
                       entries->data, {columns},     {columns}};
    if (format == STRIDE_COO)
        m.row = stride_astype(stride_floor_divide(entries->keys, entries->columns), type);
    else if (!has_failed(columns))
        m.indptr =
            convert(OP(CSR_STARTS), entries,
                    (stride_array[]){stride_zeros(columns.session, type, STRIDE_SHAPE(m.rows + 1)),
                                     entries->keys},
                    2);
    return stride_end_with_sparse(scope, share(m, format == STRIDE_COO ? "tocoo" : "tocsr"));
}

static stride_sparse to_format(stride_sparse m, stride_sparse_format format, const char *name)
{
    struct task task;
    task_begin_on(&task, name, session_for(&m));
    stride_scope scope = task.scope;
    m = share(m, name);
    if (m.format == format || has_failed(m.data))
        return stride_end_with_sparse(scope, m);
    struct entries entries = list_entries(&task, m);
    if (format == STRIDE_CSR)
        make_canonical(&task, &entries);
    return assemble(scope, &entries, format);
}

stride_sparse stride_tocsr(stride_sparse m)
{
    return to_format(m, STRIDE_CSR, "tocsr");
}

stride_sparse stride_tocoo(stride_sparse m)
{
    return to_format(m, STRIDE_COO, "tocoo");
}

stride_sparse stride_sparse_transpose(stride_sparse m)
{
    stride_scope scope = stride_begin(session_for(&m));
    stride_sparse listed = to_format(m, STRIDE_COO, "transpose");
    stride_sparse swapped = {STRIDE_COO,  m.columns,    m.rows,
                             listed.data, {listed.col}, {listed.row}};
    return stride_end_with_sparse(scope, to_format(swapped, m.format, "transpose"));
}

stride_sparse stride_sparse_from_dense(stride_array x, stride_sparse_format format)
{
    struct task task;
    const struct view *view = task.views;
    struct entries entries = {};
    if (!task_begin(&task, "sparse_from_dense", &x, 1) ||
        (view->rank != 2 &&
         fail(&task.err, ERR(VALUE), "needs a matrix, not shape %s", view_shape_text(view).text))) {
        entries.data = entries.keys = task_failed(&task);
        return assemble(task.scope, &entries, format);
    }
    stride_array flat = stride_reshape(x, STRIDE_SHAPE(view_count(view)));
    entries = (struct entries){view->axes[0].length, view->axes[1].length,
                               .keys = stride_flatnonzero(flat)};
    entries.data = stride_take(flat, entries.keys, 0);
    return assemble(task.scope, &entries, format);
}

stride_array stride_toarray(stride_sparse m)
{
    stride_session *session = session_for(&m);
    stride_scope scope = stride_begin(session);
    stride_layout data;
    m = to_format(m, STRIDE_CSR, "toarray");
    if (has_failed(m.data) || stride_describe(m.data, &data))
        return stride_end_with(scope, m.data);
    stride_array dense = stride_zeros(session, data.type, STRIDE_SHAPE(m.rows, m.columns));
    return stride_end_with(scope,
                           call_fill((struct request){.code = OP(CSR_ADD)},
                                     (stride_array[]){dense, m.data, m.indices, m.indptr}, 4));
}

stride_array stride_sparse_matmul(stride_sparse m, stride_array x)
{
    struct task task;
    const struct view *views = task.views, *dense = views + 1;
    if (!task_begin(&task, op_find(OP(CSR_PRODUCT))->name, ARRAYS(m.data, x)))
        return task_fail(&task);
    m = to_format(m, STRIDE_CSR, task.name);
    if (!task_view(&task, m.data, task.views))
        return task_fail(&task);
    if (dense->rank < 1 || dense->rank > 2 || dense->axes[0].length != m.columns)
        return task_refuse(&task, ERR(VALUE),
                           "a matrix of shape (%lld, %lld) cannot multiply shape %s",
                           (long long)m.rows, (long long)m.columns, view_shape_text(dense).text);
    enum type type = type_promote(views->type, dense->type);
    x = task_cast(dense->rank == 2 ? x : stride_expand_dims(x, 1), type);
    stride_array y =
        stride_zeros(task.session, (stride_type)type,
                     STRIDE_SHAPE(m.rows, dense->rank == 2 ? dense->axes[1].length : 1));
    y = call_fill((struct request){OP(CSR_PRODUCT)},
                  ARRAYS(y, task_cast(m.data, type), m.indices, m.indptr, x));
    return task_end(&task, dense->rank == 2 ? y : stride_squeeze(y, STRIDE_AXES(1)));
}
