/* backend/cuda_solver.c: factorings through cuSOLVER, a matrix at a time. */
#include <dlfcn.h>

#include "backend/cuda_routines.h"
#include "ir/host.h"
#include "proto/util.h"

enum { ALIGNMENT = 256 };

/* A first pass sizes the workspace, which all the matrices then share. */
struct factoring {
    const struct cuda_routines *routines;
    const struct routine *routine;
    bool sizing;
    size_t device_size, host_size;
    void *device, *host;
    void *vector; /* pivots or scales */
    int *unread;  /* for the `info` of a second call, which can only be 0 */
    int q_count;  /* elements of the workspace for making Q */
};

static int check(cusolverStatus_t code, struct error *err)
{
    return cuda_routines_check("cuSOLVER", code, SOLVER_NO_MEMORY, err);
}

static int load(struct cuda_routines *routines, struct error *err)
{
    struct cusolver_api api;
    const char *missing = NULL;
    void *library;
    if (cuda_routines_load(routines, "cusolver", 1, &library, err))
        return err->status;
    CUSOLVER_FUNCTIONS(CUDA_RESOLVE)
    if (missing)
        return fail(err, ERR(DEVICE), "cuSOLVER lacks %s. Install a newer one", missing);
    CUSOLVER_NEWER_FUNCTIONS(CUDA_RESOLVE)
    (void)missing;
    routines->solver = api;
    routines->solver_library = library;
    return 0;
}

static int start(struct cuda_routines *routines, struct error *err)
{
    const struct cusolver_api *api = &routines->solver;
    cusolverDnHandle_t handle = routines->solver_handle;
    if ((!routines->solver_library && load(routines, err)) ||
        (!handle && check(api->cusolverDnCreate(&handle), err)))
        return err->status;
    routines->solver_handle = handle;
    if (check(api->cusolverDnSetStream(handle, routines->stream), err))
        return err->status;
    return check(api->cusolverDnCreateParams(&routines->solver_parameters), err);
}

#define HANDLES f->routines->solver_handle, f->routines->solver_parameters
#define SIZE(name, ...)                                                                            \
    f->routines->solver.cusolverDn##name##_bufferSize(HANDLES, __VA_ARGS__, type, &f->device_size, \
                                                      &f->host_size)
#define RUN(name, ...)                                                                          \
    f->routines->solver.cusolverDn##name(HANDLES, __VA_ARGS__, type, f->device, f->device_size, \
                                         f->host, f->host_size, operands[ROUTINE_INFO])
#define EITHER(name, ...) (f->sizing ? SIZE(name, __VA_ARGS__) : RUN(name, __VA_ARGS__))

static cusolverStatus_t make_q(struct factoring *f, void *a, void *q)
{
    const struct cuda_routines *routines = f->routines;
    const struct routine *routine = f->routine;
    int m = (int)routine->m, k = (int)routine->k, least = (int)min_i64(m, routine->n);
    size_t size = (size_t)type_info[routine->type].size;
    char name[40];
    (void)snprintf(name, sizeof name, "cusolverDn%sgqr%s",
                   (const char *[]){"Sor", "Dor", "Cun", "Zun"}[routine->type - TYPE_F32],
                   f->sizing ? "_bufferSize" : "");
    void *function = must(dlsym(routines->solver_library, name));
    if (f->sizing) {
        cusolverStatus_t code = ((typeof(routines->solver.cusolverDnDorgqr_bufferSize))function)(
            routines->solver_handle, m, k, least, q, m, a, &f->q_count);
        f->device_size = (size_t)max_i64((int64_t)f->device_size, f->q_count * (int64_t)size);
        return code;
    }
    CUresult copied = routines->driver->cuMemcpyDtoDAsync_v2(
        (uintptr_t)q, (uintptr_t)a, (size_t)m * (size_t)least * size, routines->stream);
    return copied ? copied
                  : ((typeof(routines->solver.cusolverDnDorgqr))function)(
                        routines->solver_handle, m, k, least, q, m, f->vector, f->device,
                        f->q_count, f->unread);
}

static cusolverStatus_t factor_lu(struct factoring *f, void *const *operands, cudaDataType type)
{
    int64_t n = f->routine->n;
    bool solves = f->routine->code == OP(SOLVE);
    if (f->sizing)
        return SIZE(Xgetrf, n, n, type, operands[0], n);
    cusolverStatus_t code =
        RUN(Xgetrf, n, n, type, operands[0], n, solves ? f->vector : operands[1]);
    if (code || !solves)
        return code;
    return f->routines->solver.cusolverDnXgetrs(HANDLES, BLAS_PLAIN, n, f->routine->k, type,
                                                operands[0], n, f->vector, type, operands[1], n,
                                                f->unread);
}

static cusolverStatus_t factor(struct factoring *f, const uint64_t *addresses, int64_t matrix)
{
    const struct routine *routine = f->routine;
    int64_t m = routine->m, n = routine->n;
    cudaDataType type = cuda_routines_type(routine->type),
                 real = cuda_routines_type(type_component(routine->type));
    cusolverEigMode_t mode = routine->k ? SOLVER_VECTORS : SOLVER_VALUES;
    signed char job = (signed char)(!routine->k ? 'N' : routine->k == m ? 'A' : 'S');
    void *operands[ROUTINE_ADDRESSES];
    routine_find_matrix(routine, addresses, matrix, operands);
    void *a = operands[0];
    switch (routine->code) {
    case OP(CHOLESKY):
        return EITHER(Xpotrf, BLAS_LOWER, n, type, a, n);
    case OP(QR): {
        cusolverStatus_t code = EITHER(Xgeqrf, m, n, type, a, m, type, f->vector);
        return code ? code : make_q(f, a, operands[1]);
    }
    case OP(EIGH):
        return EITHER(Xsyevd, mode, BLAS_LOWER, n, type, a, n, real, operands[1]);
    case OP(EIG):
        return EITHER(Xgeev, SOLVER_VALUES, mode, n, type, a, n, type, operands[1], type, NULL, n,
                      type, operands[2], n);
    case OP(SVD):
        return EITHER(Xgesvd, job, job, m, n, type, a, m, real, operands[1], type, operands[2], m,
                      type, operands[3], n);
    default:
        return factor_lu(f, operands, type);
    }
}

int cuda_solver_factor(struct cuda_routines *routines, const struct routine *routine,
                       const uint64_t *addresses, struct workspace *workspace, struct error *err)
{
    struct factoring f = {routines, routine, .sizing = true};
    uint64_t vector_size = (uint64_t)round_up(min_i64(routine->m, routine->n) * 16, ALIGNMENT),
             work;
    if (!routines->solver_parameters && start(routines, err))
        return err->status;
    if (routine->code == OP(EIG) && !routines->solver.cusolverDnXgeev)
        return fail(err, ERR(DEVICE), "this needs the cuSOLVER of CUDA 12.6 or later");
    if (check(factor(&f, addresses, 0), err) ||
        workspace->take(workspace, ALIGNMENT + vector_size + f.device_size, &work, err))
        return err->status;
    f.sizing = false;
    f.unread = memory_pointer(work);
    f.vector = memory_pointer(work + ALIGNMENT);
    f.device = memory_pointer(work + ALIGNMENT + vector_size);
    f.host = f.host_size ? malloc(f.host_size) : NULL;
    int rc =
        f.host_size && !f.host ? fail(err, ERR(MEMORY), "cuSOLVER has no room on the host") : 0;
    for (int64_t matrix = 0; !rc && matrix < routine->batches; matrix++) {
        rc = check(factor(&f, addresses, matrix), err);
        /* The stream may still be using the host's workspace. */
        if (f.host)
            routines->driver->cuStreamSynchronize(routines->stream);
    }
    free(f.host);
    return rc;
}
