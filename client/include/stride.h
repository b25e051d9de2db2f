/* stride.h: arrays on a GPU or a CPU, through the strided daemon.
 *
 * Calls queue their work and return at once; only reads and syncs wait. A call that fails returns a
 * failed handle, which later calls pass along, so checking the final read is enough. Shapes,
 * promotion and results follow NumPy 2, and names the array API standard.
 *
 * A session and its arrays belong to one thread at a time. After fork, the child can only close it.
 * The library never exits, aborts or raises a signal. */
#ifndef STRIDE_H
#define STRIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define STRIDE_MAX_RANK 16

typedef enum {
    STRIDE_BOOL, /* one byte */
    STRIDE_I8,
    STRIDE_I16,
    STRIDE_I32,
    STRIDE_I64,
    STRIDE_U8,
    STRIDE_U16,
    STRIDE_U32,
    STRIDE_U64,
    STRIDE_F16,
    STRIDE_F32,
    STRIDE_F64,
    STRIDE_C64,
    STRIDE_C128
} stride_type;

typedef enum {
    STRIDE_OK,
    STRIDE_ERROR_VALUE,      /* an argument that makes no sense, such as mismatched shapes */
    STRIDE_ERROR_TYPE,       /* an operation that is not defined for these element types */
    STRIDE_ERROR_INDEX,      /* an index, an axis or a view outside its array */
    STRIDE_ERROR_RANGE,      /* a size or a scalar that does not fit */
    STRIDE_ERROR_HANDLE,     /* an array that was freed, or belongs to another session */
    STRIDE_ERROR_MEMORY,     /* on the device or the host */
    STRIDE_ERROR_DEVICE,     /* the device or its compiler is missing or has failed */
    STRIDE_ERROR_PROTOCOL,   /* the daemon and the library disagree */
    STRIDE_ERROR_CONNECTION, /* the daemon cannot be reached, or has gone */
    STRIDE_ERROR_FILE,
    STRIDE_ERROR_COMPILE, /* a kernel or an operator that the compiler refused */
    STRIDE_ERROR_CANCELLED,
    STRIDE_ERROR_DENIED /* by the operator, or at one of the tenant's limits */
} stride_status;

/* "float32", or NULL for an unknown type. */
const char *stride_type_name(stride_type type);
/* In bytes, or 0 for an unknown type. */
size_t stride_type_size(stride_type type);

/* ---- Sessions ---- */

typedef struct stride_session stride_session;

/* Waits in the library's place, as poll does, for a binding that has a lock to give up or signals
 * to handle. If it returns false, it must until the call is over. A call that needed an answer then
 * fails with STRIDE_ERROR_CANCELLED; no work is lost, and the session goes on. */
typedef bool stride_waiter(void *argument, int descriptor, int events, int milliseconds);

/* A member that is 0 or NULL is taken from the environment. */
typedef struct {
    const char *url;      /* STRIDE_URL: "unix:PATH", "stride://TENANT@HOST:PORT" or "private:" */
    const char *device;   /* STRIDE_DEVICE: "cuda:N" or "opencl:N" */
    bool unfused;         /* STRIDE_FUSE=0 */
    bool unbatched;       /* STRIDE_BATCH=0 */
    bool explain;         /* STRIDE_EXPLAIN=1 */
    bool gpu_shape;       /* STRIDE_KERNEL_SHAPE=gpu */
    bool survey;          /* opens no device, and only lists them for stride_devices */
    const char *key_file; /* STRIDE_KEY_FILE, for a remote daemon */
    double timeout; /* STRIDE_TIMEOUT, else 30: seconds for connecting, and for a silent link */
    bool checked;   /* a promise to check every status, so a write that is refused marks nothing */
    stride_waiter *waiter; /* once it has connected */
    void *waiter_argument;
} stride_options;

typedef struct {
    char id[32], name[128];
    char problem[500]; /* why it cannot be used, and what to install; or empty */
    bool gpu;
    int compute_units;
    uint64_t memory_limit, cache_size; /* bytes */
} stride_device;

/* Totals for the session. */
typedef struct {
    uint64_t operations, jobs;   /* as called, and as fused */
    uint64_t launches;           /* one that jobs share counts for the first one's session */
    uint64_t stored_temporaries; /* results that were freed unread, and took memory all the same */
    uint64_t plans, plan_hits;   /* windows of operations: planned, and given a kept plan */
    uint64_t compiles, cache_hits;
    uint64_t bytes_written, bytes_read;
    uint64_t allocations;              /* from the driver, over all sessions */
    uint64_t memory_used, memory_idle; /* bytes in arrays and kept for reuse, over all sessions */
} stride_counters;

/* Never returns NULL: a session that could not connect fails every call, and must be closed too. */
stride_session *stride_connect(const char *url);
stride_session *stride_connect_with(const stride_options *options);
/* Frees the session's arrays and tickets, and drops its queued work. Accepts NULL. */
void stride_close(stride_session *session);
/* STRIDE_OK while the session is connected. Does not wait. */
stride_status stride_state(stride_session *session);
/* The message for the latest failure, or "". It lasts until the next call on the session. */
const char *stride_error(const stride_session *session);
/* The session's device, or every device for a survey. They last as long as the session. */
const stride_device *stride_devices(const stride_session *session, int *count);

/* Starts the work and the frees queued so far, without waiting. */
stride_status stride_flush(stride_session *session);
/* Waits for all work. Returns the first failure since the last sync that nobody has read: the
 * daemon's first, and then, from the next sync, that of a call which was refused on the spot. */
stride_status stride_sync(stride_session *session);
/* A sync that first drops the operations that have not begun. Reading what they would have written
 * gives STRIDE_ERROR_CANCELLED. */
stride_status stride_cancel(stride_session *session);
/* A sync that fills *out if it succeeds. */
stride_status stride_count(stride_session *session, stride_counters *out);

/* ---- Handles and scopes ---- */

/* A view of device memory, or a failure. The memory lives as long as any view of it. */
typedef struct {
    stride_session *session;
    uint32_t slot, generation;
} stride_array;

typedef struct {
    stride_array marker;
} stride_scope;

/* A scope owns the handles made while it is the innermost; the session owns the rest. */
stride_scope stride_begin(stride_session *session);
/* Frees what the scope owns, and ends any scopes within it. */
void stride_end(stride_scope scope);
/* The same, but hands `result` to the scope outside, and returns it. */
stride_array stride_end_with(stride_scope scope, stride_array result);
/* Frees one handle early. Accepts a handle that is all zeros. */
void stride_free(stride_array x);
/* Whether the call that made x failed. Does not wait, so misses failures on the device. */
stride_status stride_check(stride_array x);

/* ---- Shapes, axes and scalars ---- */

typedef struct {
    int count;
    int64_t values[STRIDE_MAX_RANK];
} stride_list;

/* A count over STRIDE_MAX_RANK fails the call that the list is given to. */
stride_list stride_list_of(int count, const int64_t *values);

#define STRIDE_LIST(...)                                                                   \
    stride_list_of((int)(sizeof((const int64_t[]){0, __VA_ARGS__}) / sizeof(int64_t)) - 1, \
                   (const int64_t[]){0, __VA_ARGS__} + 1)
#define STRIDE_SHAPE STRIDE_LIST
/* Negative axes count from the last. */
#define STRIDE_AXES STRIDE_LIST
#define STRIDE_ALL_AXES stride_list_of(-1, NULL)

/* Offset and strides count elements of the memory behind the view. */
typedef struct {
    stride_type type;
    stride_list shape, strides;
    int64_t offset, count;
    size_t bytes;    /* that a read of it takes */
    uint32_t memory; /* equal among a session's live views of one memory */
} stride_layout;

/* On failure, *out is all zeros. */
stride_status stride_describe(stride_array x, stride_layout *out);

/* An array or a scalar. The macros of stride_operands.h make one from a stride_array or any C
 * number. A scalar promotes weakly, like a Python number: float32 times 0.25 is float32. */
typedef struct {
    bool is_scalar;
    stride_type type; /* of a scalar: BOOL, I64, U64, F64 or C128 */
    union {
        stride_array array;
        int64_t integer;
        uint64_t natural;
        double parts[2];
    } as;
} stride_operand;

stride_operand stride_from_array(stride_array x);
stride_operand stride_from_bool(bool value);
stride_operand stride_from_int(int64_t value);
stride_operand stride_from_uint(uint64_t value);
stride_operand stride_from_double(double value);
stride_operand stride_from_complex(double real, double imaginary);

/* ---- Creation: each result has new memory, in C order ---- */

stride_array stride_zeros(stride_session *session, stride_type type, stride_list shape);
stride_array stride_ones(stride_session *session, stride_type type, stride_list shape);
stride_array stride_full(stride_session *session, stride_type type, stride_list shape,
                         stride_operand value);
stride_array stride_arange(stride_session *session, stride_type type, stride_operand start,
                           stride_operand stop, stride_operand step);
stride_array stride_linspace(stride_session *session, stride_type type, stride_operand start,
                             stride_operand stop, int64_t count, bool endpoint);
/* Ones on the diagonal that lies `diagonal` places above the main one. */
stride_array stride_eye(stride_session *session, stride_type type, int64_t rows, int64_t columns,
                        int64_t diagonal);
/* Copies data, which is in C order, before it returns. */
stride_array stride_upload(stride_session *session, const void *data, stride_type type,
                           stride_list shape);

/* ---- Views: each shares x's memory, and costs the daemon nothing ---- */

/* NumPy's basic indexing, as a printf format: "1:-1, ::-2", "..., None", "%d, :". */
stride_array stride_at(stride_array x, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A bound or a step that is left out. */
#define STRIDE_OPEN INT64_MIN

typedef struct {
    enum { STRIDE_SLICE, STRIDE_INTEGER, STRIDE_NEW_AXIS, STRIDE_ELLIPSIS, STRIDE_ARRAY } kind;
    int64_t start; /* or the integer */
    int64_t stop, step;
} stride_slice;

stride_array stride_index(stride_array x, const stride_slice *slices, int count);
stride_array stride_permute_dims(stride_array x, stride_list axes);
/* Swaps the last two axes. */
stride_array stride_matrix_transpose(stride_array x);
stride_array stride_flip(stride_array x, stride_list axes);
stride_array stride_broadcast_to(stride_array x, stride_list shape);
stride_array stride_expand_dims(stride_array x, int64_t axis);
/* With STRIDE_ALL_AXES, drops every axis of length 1. */
stride_array stride_squeeze(stride_array x, stride_list axes);
/* Appends an axis that runs over `length` neighbours along the given one. */
stride_array stride_sliding_windows(stride_array x, int64_t axis, int64_t length);
/* Any view that lies within the memory behind x. The offset counts from x's first element. */
stride_array stride_as_strided(stride_array x, int64_t offset, stride_list shape,
                               stride_list strides);
/* A view if strides can express it, and otherwise a copy. One length may be -1. */
stride_array stride_reshape(stride_array x, stride_list shape);

/* ---- Copies ---- */

/* Casts value, broadcasts it and writes it to target. The two may overlap. If this fails, so does
 * every read of the memory behind target, until all of it is overwritten. */
stride_status stride_assign(stride_array target, stride_operand value);
stride_array stride_copy(stride_array x);
/* Always copies. From floating point to integers it saturates, and NaN becomes 0. */
stride_array stride_astype(stride_array x, stride_type type);
/* One shift for each axis, or one for all. With STRIDE_ALL_AXES, rolls x as if it were flat. */
stride_array stride_roll(stride_array x, stride_list shifts, stride_list axes);
stride_array stride_concat(const stride_array *arrays, int count, int64_t axis);

/* ---- Element-wise functions: at least one operand is an array ---- */

stride_array stride_abs(stride_array x);
stride_array stride_acos(stride_array x);
stride_array stride_acosh(stride_array x);
stride_array stride_asin(stride_array x);
stride_array stride_asinh(stride_array x);
stride_array stride_atan(stride_array x);
stride_array stride_atanh(stride_array x);
stride_array stride_bitwise_invert(stride_array x);
stride_array stride_ceil(stride_array x);
stride_array stride_conj(stride_array x);
stride_array stride_cos(stride_array x);
stride_array stride_cosh(stride_array x);
stride_array stride_exp(stride_array x);
stride_array stride_expm1(stride_array x);
stride_array stride_floor(stride_array x);
stride_array stride_imag(stride_array x);
stride_array stride_isfinite(stride_array x);
stride_array stride_isinf(stride_array x);
stride_array stride_isnan(stride_array x);
stride_array stride_log(stride_array x);
stride_array stride_log10(stride_array x);
stride_array stride_log1p(stride_array x);
stride_array stride_log2(stride_array x);
stride_array stride_logical_not(stride_array x);
stride_array stride_negative(stride_array x);
stride_array stride_positive(stride_array x);
stride_array stride_real(stride_array x);
stride_array stride_reciprocal(stride_array x);
stride_array stride_round(stride_array x);
stride_array stride_sign(stride_array x);
stride_array stride_signbit(stride_array x);
stride_array stride_sin(stride_array x);
stride_array stride_sinh(stride_array x);
stride_array stride_sqrt(stride_array x);
stride_array stride_square(stride_array x);
stride_array stride_tan(stride_array x);
stride_array stride_tanh(stride_array x);
stride_array stride_trunc(stride_array x);

stride_array stride_add(stride_operand a, stride_operand b);
stride_array stride_atan2(stride_operand a, stride_operand b);
stride_array stride_bitwise_and(stride_operand a, stride_operand b);
stride_array stride_bitwise_left_shift(stride_operand a, stride_operand b);
stride_array stride_bitwise_or(stride_operand a, stride_operand b);
stride_array stride_bitwise_right_shift(stride_operand a, stride_operand b);
stride_array stride_bitwise_xor(stride_operand a, stride_operand b);
stride_array stride_copysign(stride_operand a, stride_operand b);
stride_array stride_divide(stride_operand a, stride_operand b);
stride_array stride_equal(stride_operand a, stride_operand b);
stride_array stride_floor_divide(stride_operand a, stride_operand b);
stride_array stride_greater(stride_operand a, stride_operand b);
stride_array stride_greater_equal(stride_operand a, stride_operand b);
stride_array stride_hypot(stride_operand a, stride_operand b);
stride_array stride_less(stride_operand a, stride_operand b);
stride_array stride_less_equal(stride_operand a, stride_operand b);
stride_array stride_logaddexp(stride_operand a, stride_operand b);
stride_array stride_logical_and(stride_operand a, stride_operand b);
stride_array stride_logical_or(stride_operand a, stride_operand b);
stride_array stride_logical_xor(stride_operand a, stride_operand b);
stride_array stride_maximum(stride_operand a, stride_operand b);
stride_array stride_minimum(stride_operand a, stride_operand b);
stride_array stride_multiply(stride_operand a, stride_operand b);
stride_array stride_nextafter(stride_operand a, stride_operand b);
stride_array stride_not_equal(stride_operand a, stride_operand b);
stride_array stride_pow(stride_operand a, stride_operand b);
stride_array stride_remainder(stride_operand a, stride_operand b);
stride_array stride_subtract(stride_operand a, stride_operand b);

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): a table defines these. */
stride_array stride_where(stride_operand condition, stride_operand a, stride_operand b);
stride_array stride_clip(stride_operand x, stride_operand low, stride_operand high);
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- Reductions: with keepdims, the reduced axes stay, with length 1 ---- */

stride_array stride_sum(stride_array x, stride_list axes, bool keepdims);
stride_array stride_prod(stride_array x, stride_list axes, bool keepdims);
stride_array stride_min(stride_array x, stride_list axes, bool keepdims);
stride_array stride_max(stride_array x, stride_list axes, bool keepdims);
stride_array stride_any(stride_array x, stride_list axes, bool keepdims);
stride_array stride_all(stride_array x, stride_list axes, bool keepdims);
stride_array stride_mean(stride_array x, stride_list axes, bool keepdims);
/* The first position of the extreme, counted in C order over the reduced axes. */
stride_array stride_argmin(stride_array x, stride_list axes, bool keepdims);
stride_array stride_argmax(stride_array x, stride_list axes, bool keepdims);
/* The divisor is the number of elements less the correction. */
stride_array stride_var(stride_array x, stride_list axes, double correction, bool keepdims);
stride_array stride_std(stride_array x, stride_list axes, double correction, bool keepdims);

/* ---- Scans: docs/scans.md ---- */

/* A member that is 0 is left out, and so are all if a call is given NULL. */
typedef struct {
    bool exclusive;       /* each element gets the result of those before it */
    bool include_initial; /* the result is one longer, and starts with the initial value */
    bool keep_type;       /* a sum or a product of integers does not widen to 64 bits */
    stride_array flags;   /* the scan starts afresh where these are true, */
    stride_array keys;    /* and where these change. Both broadcast to its shape. */
} stride_scan_options;

stride_array stride_cumulative_sum(stride_array x, int64_t axis,
                                   const stride_scan_options *options);
stride_array stride_cumulative_prod(stride_array x, int64_t axis,
                                    const stride_scan_options *options);
stride_array stride_cumulative_min(stride_array x, int64_t axis,
                                   const stride_scan_options *options);
stride_array stride_cumulative_max(stride_array x, int64_t axis,
                                   const stride_scan_options *options);

#define STRIDE_MAX_SCANNED 4

typedef struct {
    /* An expression of a, the result so far, and b, the next element. Over several arrays it is a
     * list with one expression for each, of a0, a1, ... and b0, b1, ... */
    const char *text;
    bool associative; /* a promise: the operator is applied in any grouping, without proof */
    stride_operand initial[STRIDE_MAX_SCANNED]; /* a scalar for each array, or none */
} stride_operator;

/* The left-to-right fold, at each element or only at the last. Each result has its array's type. */
stride_array stride_scan(stride_array x, const stride_operator *op, int64_t axis,
                         const stride_scan_options *options);
stride_array stride_reduce(stride_array x, const stride_operator *op, int64_t axis, bool keepdims);
/* The same over count arrays, which broadcast together. Each result is set, even on failure. */
stride_status stride_scan_many(const stride_array *arrays, int count, const stride_operator *op,
                               int64_t axis, const stride_scan_options *options,
                               stride_array *results);
stride_status stride_reduce_many(const stride_array *arrays, int count, const stride_operator *op,
                                 int64_t axis, bool keepdims, stride_array *results);

/* ---- Tridiagonal systems: docs/tridiagonal.md ---- */

/* Solves a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = d[i] along the axis, with partial pivoting. The
 * shapes are equal. The first of a and the last of c are ignored. */
stride_array stride_solve_tridiagonal(stride_array a, stride_array b, stride_array c,
                                      stride_array d, int64_t axis);

/* ---- Sparse matrices: docs/sparse.md ---- */

typedef enum { STRIDE_CSR, STRIDE_COO } stride_sparse_format;

/* Three vectors, named as in SciPy, whose handles belong to a scope like any others. If the call
 * that made the matrix failed, so have they. */
typedef struct {
    stride_sparse_format format;
    int64_t rows, columns;
    stride_array data;
    union {
        stride_array indices, row;
    };
    union {
        stride_array indptr, col;
    };
} stride_sparse;

/* These share the vectors' memory. The indices are checked whenever they are used. */
stride_sparse stride_csr_matrix(stride_array data, stride_array indices, stride_array indptr,
                                int64_t rows, int64_t columns);
stride_sparse stride_coo_matrix(stride_array data, stride_array row, stride_array col, int64_t rows,
                                int64_t columns);
/* A call that changes the format waits for the number of entries. */
stride_sparse stride_sparse_from_dense(stride_array x, stride_sparse_format format);
stride_sparse stride_tocsr(stride_sparse m);
stride_sparse stride_tocoo(stride_sparse m);
/* In m's format. For CSR, this goes through COO. */
stride_sparse stride_sparse_transpose(stride_sparse m);
/* These two convert COO to CSR first. x is a vector or a matrix. */
stride_array stride_toarray(stride_sparse m);
stride_array stride_sparse_matmul(stride_sparse m, stride_array x);
/* As stride_end_with and stride_free. */
stride_sparse stride_end_with_sparse(stride_scope scope, stride_sparse m);
void stride_sparse_free(stride_sparse m);

/* ---- Kernels of your own: docs/kernels.md ---- */

typedef struct {
    const char *name;       /* for messages */
    const char *parameters; /* such as "in a, out f32 x, i32 n" */
    const char *body;
    bool unchecked; /* a promise that every index is in bounds */
} stride_kernel;

/* Runs the body for each i from 0 to below `over`, with an operand for each parameter. If it fails,
 * so does every read of the memory behind its outputs, until all of that is overwritten. */
stride_status stride_run(const stride_kernel *kernel, int64_t over, const stride_operand *operands,
                         int count);

typedef struct {
    const char *name;          /* of the kernel in the source */
    const char *parameters;    /* as above, each with its type */
    const char *cuda, *opencl; /* source; only the device's is needed */
} stride_raw_kernel;

/* Launches groups of threads, each in 1 to 3 dimensions. An array is a pointer to its elements in C
 * order. Fails as stride_run does. */
stride_status stride_run_raw(const stride_raw_kernel *kernel, stride_list groups,
                             stride_list threads, const stride_operand *operands, int count);

/* ---- Transfers: the host's side is in C order, and size counts bytes ---- */

/* Waits for x. size may be more than x needs. On failure, out may be partly written. */
stride_status stride_read(stride_array x, void *out, size_t size);
/* Copies data before it returns. size must be exactly x's. Fails as stride_assign does. */
stride_status stride_write(stride_array x, const void *data, size_t size);

typedef struct stride_ticket stride_ticket;

/* Starts reading x as it is now. Any call on the session may write to out until stride_wait. */
stride_ticket *stride_read_async(stride_array x, void *out, size_t size);
/* Takes in what has arrived, and says whether stride_wait would return at once. */
bool stride_ready(stride_ticket *ticket);
/* Finishes the read and frees the ticket. */
stride_status stride_wait(stride_ticket *ticket);
/* For poll, if the session's last call was a stride_ready that said no: readable when it is worth
 * asking again. */
int stride_descriptor(const stride_session *session);

/* ---- Files ---- */

/* Reads a .npy file of format 1 to 3, in either order and either byte order. */
stride_array stride_load(stride_session *session, const char *path);
/* Waits for x, and writes a .npy file. On failure, a file that was there is left as it was. */
stride_status stride_save(stride_array x, const char *path);
/* Has those two tell of the bytes that they have moved, unless `progress` is NULL. */
typedef void stride_progress(void *argument, uint64_t done, uint64_t total);
void stride_watch_files(stride_session *session, stride_progress *progress, void *argument);

/* ---- Kept arrays, which all the tenant's sessions share. These calls wait. ---- */

/* Stores a copy of x under a name, in place of any other. On success it is on the node's disk. */
stride_status stride_keep(stride_array x, const char *name);
/* The array as it is now, in memory that sessions share. It cannot be written. */
stride_array stride_attach(stride_session *session, const char *name);
stride_status stride_forget(stride_session *session, const char *name);

typedef struct {
    const char *name, *problem; /* the second is empty unless its file is damaged */
    stride_type type;
    stride_list shape;
    uint64_t bytes;
    int64_t time; /* of keeping, in seconds since 1970 */
} stride_kept;
/* Gets each in the order of their names, and must not use the session. */
typedef void stride_kept_visitor(void *argument, const stride_kept *kept);
stride_status stride_list_kept(stride_session *session, stride_kept_visitor *visit, void *argument);

#include "stride_indexing.h"
#include "stride_numerics.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#else
#include "stride_operands.h"
#endif
#endif
