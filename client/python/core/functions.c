/* core/functions.c: libstride's other calls, as they are. _core.pyi gives their signatures. */
#include "python/core/arguments.h"

#define SESSION (in->session->session)
#define ARRAY(i) (in->values[i].array)
#define OPERAND(i) (in->values[i].operand)
#define LIST(i) (in->values[i].list)
#define INTEGER(i) (in->values[i].integer)
#define TYPE(i) ((stride_type)INTEGER(i))
#define REAL(i) (in->values[i].real)
#define TEXT(i) (in->values[i].text)
#define SPARSE                                         \
    ((stride_sparse){(stride_sparse_format)INTEGER(3), \
                     INTEGER(4),                       \
                     INTEGER(5),                       \
                     ARRAY(0),                         \
                     {ARRAY(1)},                       \
                     {ARRAY(2)}})
/* The arrays are the flags and the keys, if bits 8 and 16 of the options say that they are there.
 */
#define SCAN_OPTIONS(options, flags, keys)                                                    \
    (&(stride_scan_options){INTEGER(options) & 1, INTEGER(options) & 2, INTEGER(options) & 4, \
                            INTEGER(options) & 8 ? ARRAY(flags) : (stride_array){},           \
                            INTEGER(options) & 16 ? ARRAY(keys) : (stride_array){}})

struct results {
    stride_status status;
    int count;
    stride_array arrays[STRIDE_MAX_RANK];
};

static struct results one(stride_array array)
{
    return (struct results){.count = 1, .arrays = {array}};
}

static struct results none(stride_status status)
{
    return (struct results){status};
}

static struct results three(stride_sparse matrix)
{
    return (struct results){.count = 3, .arrays = {matrix.data, matrix.indices, matrix.indptr}};
}

/* The arrays are the A, and the initial values the O. */
static struct results fold(const struct arguments *in, const stride_scan_options *options,
                           bool keepdims)
{
    stride_operator op = {TEXT(3), INTEGER(4)};
    struct results out = {.count = Py_MIN(in->count, STRIDE_MAX_SCANNED)};
    for (int i = 0; i < Py_MIN(in->operand_count, STRIDE_MAX_SCANNED); i++)
        op.initial[i] = in->operands[i];
    out.status =
        options ? stride_scan_many(in->arrays, out.count, &op, INTEGER(5), options, out.arrays)
                : stride_reduce_many(in->arrays, out.count, &op, INTEGER(5), keepdims, out.arrays);
    return out;
}

/* The members of a struct that holds only arrays, but for those that are left out. */
static struct results present(const void *members, size_t size)
{
    struct results out = {};
    stride_array arrays[STRIDE_MAX_RANK];
    memcpy(arrays, members, size);
    for (size_t i = 0; i < size / sizeof *arrays; i++)
        if (arrays[i].session)
            out.arrays[out.count++] = arrays[i];
    return out;
}

static struct results nonzero(stride_array x)
{
    stride_array indices[STRIDE_MAX_RANK] = {};
    stride_nonzero(x, indices);
    return present(indices, sizeof indices);
}

/* More vectors than there can be axes are refused, with a failed handle for each. */
static struct results meshgrid(const struct arguments *in)
{
    stride_array grids[STRIDE_MAX_RANK + 1] = {};
    stride_meshgrid(in->arrays, Py_MIN(in->count, STRIDE_MAX_RANK + 1), INTEGER(2), grids);
    stride_free(grids[STRIDE_MAX_RANK]);
    return present(grids, STRIDE_MAX_RANK * sizeof *grids);
}

#define MEMBERS(type, call) present((typeof(type)[]){call}, sizeof(type))
/* The A is empty, or holds an array that may be left out. */
#define OPTIONAL (*in->arrays)
#define GENERATOR (in->buffer.len == sizeof(stride_generator) ? in->buffer.buf : NULL)

enum gives { NEW, VIEW, SCALAR, TUPLE };

// clang-format off
#define REDUCTION(X, name) X(name, "alb", SCALAR, one(stride_##name(ARRAY(0), LIST(1), INTEGER(2))))
#define SPREAD(X, name) X(name, "aldb", SCALAR, one(stride_##name(ARRAY(0), LIST(1), REAL(2), INTEGER(3))))
#define CUMULATIVE(X, name) X(name, "aiiaa", NEW, one(stride_##name(ARRAY(0), INTEGER(1), SCAN_OPTIONS(2, 3, 4))))
#define WITH_LIST(X, name) X(name, "al", VIEW, one(stride_##name(ARRAY(0), LIST(1))))
#define OF_ONE(X, name) X(name, "a", SCALAR, one(stride_##name(ARRAY(0))))
#define OF_TWO(X, name) X(name, "aa", SCALAR, one(stride_##name(ARRAY(0), ARRAY(1))))
#define OF_TWO_ALONG(X, name) X(name, "aai", SCALAR, one(stride_##name(ARRAY(0), ARRAY(1), INTEGER(2))))
#define OF_MANY(X, name) X(name, "sAi", NEW, one(stride_##name(in->arrays, in->count, INTEGER(2))))
#define WITH(X, name, letters, ...) X(name, letters, NEW, one(stride_##name(ARRAY(0), __VA_ARGS__)))
#define TRANSFORM(X, name) WITH(X, name, "aiii", INTEGER(1), INTEGER(2), (stride_norm)INTEGER(3))
#define TRANSFORMS(X, name) TRANSFORM(X, name) WITH(X, name##n, "alli", LIST(1), LIST(2), (stride_norm)INTEGER(3))
#define FREQUENCIES(X, name) X(name, "siid", NEW, one(stride_##name(SESSION, TYPE(1), INTEGER(2), REAL(3))))
#define DRAW(X, name) X(name, "smil", SCALAR, one(stride_##name(SESSION, GENERATOR, TYPE(2), LIST(3))))
#define INDEXING(X) \
    OF_TWO_ALONG(X, take) OF_TWO_ALONG(X, take_along_axis) OF_ONE(X, flatnonzero) \
    X(put_along_axis, "aaoi", NEW, none(stride_put_along_axis(ARRAY(0), ARRAY(1), OPERAND(2), INTEGER(3), STRIDE_SET))) \
    X(nonzero, "a", TUPLE, nonzero(ARRAY(0))) \
    WITH(X, repeat, "aoi", OPERAND(1), INTEGER(2)) \
    WITH(X, bincount, "aAi", OPTIONAL, INTEGER(2)) WITH(X, histogram, "aaA", ARRAY(1), OPTIONAL) \
    X(unique, "abbbb", TUPLE, MEMBERS(stride_unique, stride_unique_with(ARRAY(0), ((stride_unique_options){INTEGER(1), INTEGER(2), INTEGER(3), INTEGER(4)})))) \
    WITH(X, sort, "aib", INTEGER(1), INTEGER(2)) WITH(X, argsort, "aib", INTEGER(1), INTEGER(2)) \
    WITH(X, sort_by_key, "aaib", ARRAY(1), INTEGER(2), INTEGER(3)) OF_MANY(X, lexsort) \
    X(searchsorted, "aob", SCALAR, one(stride_searchsorted(ARRAY(0), OPERAND(1), INTEGER(2)))) \
    OF_MANY(X, stack) WITH(X, tile, "al", LIST(1)) X(meshgrid, "sAb", TUPLE, meshgrid(in)) \
    WITH(X, tril, "ai", INTEGER(1)) WITH(X, triu, "ai", INTEGER(1)) \
    WITH(X, diff, "aii", INTEGER(1), INTEGER(2)) \
    WITH(X, pad, "allio", LIST(1), LIST(2), (stride_padding)INTEGER(3), OPERAND(4))
#define NUMERICS(X) \
    DRAW(X, random_uniform) DRAW(X, random_normal) \
    X(random_integers, "smiloo", SCALAR, one(stride_random_integers(SESSION, GENERATOR, TYPE(2), LIST(3), OPERAND(4), OPERAND(5), true))) \
    OF_TWO(X, matmul) OF_TWO_ALONG(X, vecdot) WITH(X, tensordot, "aall", ARRAY(1), LIST(2), LIST(3)) \
    WITH(X, convolve, "aai", ARRAY(1), (stride_convolution)INTEGER(2)) \
    TRANSFORMS(X, fft) TRANSFORMS(X, ifft) TRANSFORMS(X, rfft) TRANSFORMS(X, irfft) \
    TRANSFORM(X, hfft) TRANSFORM(X, ihfft) FREQUENCIES(X, fftfreq) FREQUENCIES(X, rfftfreq) \
    WITH(X, fftshift, "al", LIST(1)) WITH(X, ifftshift, "al", LIST(1)) \
    OF_TWO(X, solve) OF_ONE(X, inv) OF_ONE(X, det) OF_ONE(X, eigvalsh) OF_ONE(X, eigvals) \
    OF_ONE(X, svdvals) OF_TWO(X, outer) OF_TWO_ALONG(X, cross) WITH(X, cholesky, "ab", INTEGER(1)) \
    X(slogdet, "a", TUPLE, MEMBERS(stride_slogdet_result, stride_slogdet(ARRAY(0)))) \
    X(qr, "ab", TUPLE, MEMBERS(stride_qr_result, stride_qr(ARRAY(0), INTEGER(1)))) \
    X(eigh, "a", TUPLE, MEMBERS(stride_eig_result, stride_eigh(ARRAY(0)))) \
    X(eig, "a", TUPLE, MEMBERS(stride_eig_result, stride_eig(ARRAY(0)))) \
    X(svd, "ab", TUPLE, MEMBERS(stride_svd_result, stride_svd(ARRAY(0), INTEGER(1)))) \
    WITH(X, pinv, "ao", OPERAND(1)) WITH(X, matrix_power, "ai", INTEGER(1)) \
    X(matrix_rank, "ao", SCALAR, one(stride_matrix_rank(ARRAY(0), OPERAND(1)))) \
    X(matrix_norm, "adb", SCALAR, one(stride_matrix_norm(ARRAY(0), REAL(1), INTEGER(2)))) \
    X(vector_norm, "adlb", SCALAR, one(stride_vector_norm(ARRAY(0), REAL(1), LIST(2), INTEGER(3)))) \
    X(diagonal, "ai", VIEW, one(stride_diagonal(ARRAY(0), INTEGER(1))))
#define FUNCTIONS(X) \
    INDEXING(X) NUMERICS(X) \
    X(flush, "s", NEW, none(stride_flush(SESSION))) \
    X(sync, "s", NEW, none(stride_sync(SESSION))) \
    X(cancel, "s", NEW, none(stride_cancel(SESSION))) \
    X(full, "silo", NEW, one(stride_full(SESSION, TYPE(1), LIST(2), OPERAND(3)))) \
    X(arange, "siooo", NEW, one(stride_arange(SESSION, TYPE(1), OPERAND(2), OPERAND(3), OPERAND(4)))) \
    X(linspace, "siooib", NEW, one(stride_linspace(SESSION, TYPE(1), OPERAND(2), OPERAND(3), INTEGER(4), INTEGER(5)))) \
    X(eye, "siiii", NEW, one(stride_eye(SESSION, TYPE(1), INTEGER(2), INTEGER(3), INTEGER(4)))) \
    X(upload, "silr", NEW, one(upload(in))) \
    X(read, "am", NEW, none(stride_read(ARRAY(0), in->buffer.buf, (size_t)in->buffer.len))) \
    X(load, "sz", NEW, one(stride_load(SESSION, TEXT(1)))) \
    X(save, "az", NEW, none(stride_save(ARRAY(0), TEXT(1)))) \
    X(keep, "az", NEW, none(stride_keep(ARRAY(0), TEXT(1)))) \
    X(attach, "sz", NEW, one(stride_attach(SESSION, TEXT(1)))) \
    X(forget, "sz", NEW, none(stride_forget(SESSION, TEXT(1)))) \
    WITH_LIST(X, permute_dims) WITH_LIST(X, flip) WITH_LIST(X, broadcast_to) WITH_LIST(X, squeeze) \
    X(reshape, "al", VIEW, one(stride_reshape(ARRAY(0), LIST(1)))) \
    X(matrix_transpose, "a", VIEW, one(stride_matrix_transpose(ARRAY(0)))) \
    X(expand_dims, "ai", VIEW, one(stride_expand_dims(ARRAY(0), INTEGER(1)))) \
    X(sliding_windows, "aii", VIEW, one(stride_sliding_windows(ARRAY(0), INTEGER(1), INTEGER(2)))) \
    X(astype, "ai", NEW, one(stride_astype(ARRAY(0), TYPE(1)))) \
    X(roll, "all", NEW, one(stride_roll(ARRAY(0), LIST(1), LIST(2)))) \
    OF_MANY(X, concat) \
    REDUCTION(X, sum) REDUCTION(X, prod) REDUCTION(X, min) REDUCTION(X, max) REDUCTION(X, any) \
    REDUCTION(X, all) REDUCTION(X, mean) REDUCTION(X, argmin) REDUCTION(X, argmax) \
    SPREAD(X, var) SPREAD(X, std) \
    CUMULATIVE(X, cumulative_sum) CUMULATIVE(X, cumulative_prod) \
    CUMULATIVE(X, cumulative_min) CUMULATIVE(X, cumulative_max) \
    X(scan, "sAOzbiiaa", TUPLE, fold(in, SCAN_OPTIONS(6, 7, 8), false)) \
    X(reduce, "sAOzbib", TUPLE, fold(in, NULL, INTEGER(6))) \
    X(solve_tridiagonal, "aaaai", NEW, one(stride_solve_tridiagonal(ARRAY(0), ARRAY(1), ARRAY(2), ARRAY(3), INTEGER(4)))) \
    X(csr_matrix, "aaaiii", TUPLE, three(stride_csr_matrix(ARRAY(0), ARRAY(1), ARRAY(2), INTEGER(4), INTEGER(5)))) \
    X(coo_matrix, "aaaiii", TUPLE, three(stride_coo_matrix(ARRAY(0), ARRAY(1), ARRAY(2), INTEGER(4), INTEGER(5)))) \
    X(sparse_from_dense, "ai", TUPLE, three(stride_sparse_from_dense(ARRAY(0), (stride_sparse_format)INTEGER(1)))) \
    X(tocsr, "aaaiii", TUPLE, three(stride_tocsr(SPARSE))) \
    X(tocoo, "aaaiii", TUPLE, three(stride_tocoo(SPARSE))) \
    X(sparse_transpose, "aaaiii", TUPLE, three(stride_sparse_transpose(SPARSE))) \
    X(toarray, "aaaiii", NEW, one(stride_toarray(SPARSE))) \
    X(sparse_matmul, "aaaiiia", NEW, one(stride_sparse_matmul(SPARSE, ARRAY(6)))) \
    X(run, "sOzzzbi", NEW, none(stride_run(&(stride_kernel){TEXT(2), TEXT(3), TEXT(4), INTEGER(5)}, INTEGER(6), in->operands, in->operand_count))) \
    X(run_raw, "sOzzzzll", NEW, none(stride_run_raw(&(stride_raw_kernel){TEXT(2), TEXT(3), TEXT(4), TEXT(5)}, LIST(6), LIST(7), in->operands, in->operand_count)))
// clang-format on

/* A buffer of the wrong size counts as none. */
static stride_array upload(const struct arguments *in)
{
    size_t size = stride_type_size(TYPE(1));
    for (int k = 0; k < Py_MIN(LIST(2).count, STRIDE_MAX_RANK); k++)
        size *= (size_t)LIST(2).values[k];
    return stride_upload(SESSION, size == (size_t)in->buffer.len ? in->buffer.buf : NULL, TYPE(1),
                         LIST(2));
}

/* Leaves the session, and takes over the handles. */
static PyObject *finish_tuple(struct session *session, struct results *results)
{
    stride_layout layouts[STRIDE_MAX_RANK];
    for (int i = 0; i < results->count && !results->status; i++)
        results->status = stride_describe(results->arrays[i], &layouts[i]);
    PyObject *tuple = session_leave(session, results->status) ? PyTuple_New(results->count) : NULL;
    for (int i = 0; i < results->count; i++) {
        PyObject *array =
            tuple ? array_wrap(session, results->arrays[i], &layouts[i], IS_SCALAR) : NULL;
        if (!tuple)
            session_free(session, results->arrays[i]);
        else if (!array || PyTuple_SetItem(tuple, i, array))
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *finish(struct session *session, enum gives gives, PyObject *first,
                        struct results results)
{
    if (gives == TUPLE)
        return finish_tuple(session, &results);
    if (!results.count)
        return session_leave(session, results.status) ? Py_NewRef(Py_None) : NULL;
    return array_finish(session, *results.arrays,
                        gives == VIEW     ? ((struct array *)first)->flags & IS_READ_ONLY
                        : gives == SCALAR ? IS_SCALAR
                                          : 0);
}

#define DEFINE(name, letters, gives, call)                                             \
    static PyObject *call_##name(PyObject *, PyObject *const *given, Py_ssize_t count) \
    {                                                                                  \
        struct arguments arguments = {}, *in = &arguments;                             \
        PyObject *result =                                                             \
            arguments_parse(in, letters, given, count) && session_enter(in->session)   \
                ? finish(in->session, gives, *given, call)                             \
                : NULL;                                                                \
        arguments_release(in);                                                         \
        return result;                                                                 \
    }
FUNCTIONS(DEFINE)

bool functions_add_to(PyObject *module)
{
#define LISTED(name, ...) {#name, (PyCFunction)(void (*)(void))call_##name, METH_FASTCALL},
    static PyMethodDef methods[] = {FUNCTIONS(LISTED){}};
    return !PyModule_AddFunctions(module, methods);
}
