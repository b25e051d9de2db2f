/* backend/cuda_routines.c: library calls on an NVIDIA GPU: products and transforms. */
#include "backend/cuda_routines.h"

#include <dlfcn.h>

#include "ir/host.h"

struct fft_plan {
    cufftHandle handle;
    size_t work_size;
};

int cuda_routines_load(const struct cuda_routines *routines, const char *name, int behind,
                       void **out, struct error *err)
{
    *out = NULL;
    for (int major = routines->newest_major; !*out && major >= OLDEST_CUDA; major--)
        *out = library_open_cuda(name, major - behind);
    return *out ? 0
                : fail(err, ERR(DEVICE),
                       "lib%s.so.%d was not found. Install NVIDIA's lib%s package, or name its "
                       "folder in LD_LIBRARY_PATH or its toolkit in CUDA_HOME",
                       name, routines->newest_major - behind, name);
}

int cuda_routines_check(const char *library, unsigned code, unsigned no_memory, struct error *err)
{
    if (code == no_memory)
        return fail(err, ERR(MEMORY), "%s has no room on the device", library);
    return code ? fail(err, ERR(DEVICE), "%s failed with error %u", library, code) : 0;
}

cudaDataType cuda_routines_type(enum type type)
{
    return (cudaDataType[]){CUDA_F32, CUDA_F64, CUDA_C64, CUDA_C128}[type - TYPE_F32];
}

#define BLAS(function, ...) \
    cuda_routines_check("cuBLAS", routines->blas.function(__VA_ARGS__), BLAS_NO_MEMORY, err)
#define FFT(function, ...) \
    cuda_routines_check("cuFFT", routines->fft.function(__VA_ARGS__), FFT_NO_MEMORY, err)

static int start_blas(struct cuda_routines *routines, struct error *err)
{
    struct cublas_api api;
    cublasHandle_t handle;
    const char *missing = NULL;
    void *library;
    if (cuda_routines_load(routines, "cublas", 0, &library, err))
        return err->status;
    CUBLAS_FUNCTIONS(CUDA_RESOLVE)
    if (missing)
        return fail(err, ERR(DEVICE), "cuBLAS lacks %s. Install a newer one", missing);
    routines->blas = api;
    if (BLAS(cublasCreate_v2, &handle))
        return err->status;
    if (BLAS(cublasSetStream_v2, handle, routines->stream)) {
        api.cublasDestroy_v2(handle);
        return err->status;
    }
    routines->blas_handle = handle;
    return 0;
}

/* cuBLAS stores by columns, so it makes the product's transpose from the factors' in reverse. */
static int multiply(struct cuda_routines *routines, const struct routine *routine,
                    const uint64_t *addresses, struct error *err)
{
    const struct factor *factors = routine->factors;
    cudaDataType type = cuda_routines_type(routine->type);
    uint64_t at[3];
    int rc = routines->blas_handle ? 0 : start_blas(routines, err);
#define TURN(i) (factors[i].turned ? BLAS_TURNED : BLAS_PLAIN)
#define MATRIX(i) memory_pointer(at[i]), type, (int)factors[i].leading, routine->inner.steps[i]
    for (int64_t n = 0; !rc && routine_find_products(routine, addresses, n, at); n++)
        rc = BLAS(
            cublasGemmStridedBatchedEx, routines->blas_handle, TURN(2), TURN(1), (int)routine->n,
            (int)routine->m, (int)routine->k, library_number(routine->type, true), MATRIX(2),
            MATRIX(1), library_number(routine->type, false), MATRIX(0), (int)routine->inner.count,
            type_component(routine->type) == TYPE_F32 ? BLAS_IN_F32 : BLAS_IN_F64, BLAS_ANY_WAY);
    return rc;
}

static int start_fft(struct cuda_routines *routines, struct error *err)
{
    struct cufft_api api;
    const char *missing = NULL;
    void *library;
    if (cuda_routines_load(routines, "cufft", 1, &library, err))
        return err->status;
    CUFFT_FUNCTIONS(CUDA_RESOLVE)
    if (missing)
        return fail(err, ERR(DEVICE), "cuFFT lacks %s. Install a newer one", missing);
    routines->fft = api;
    return 0;
}

static void destroy_plan(struct cuda_routines *routines, struct fft_plan *plan)
{
    if (!plan)
        return;
    routines->driver->cuStreamSynchronize(routines->stream);
    routines->fft.cufftDestroy(plan->handle);
    free(plan);
}

static int make_plan(struct cuda_routines *routines, const struct transform *transform, void **out,
                     struct error *err)
{
    long long lengths[MAX_FFT_RANK];
    cudaDataType signal = cuda_routines_type((enum type)transform->type);
    cudaDataType spectrum = cuda_routines_type(type_promote((enum type)transform->type, TYPE_C64));
    cufftHandle handle;
    for (int k = 0; k < MAX_FFT_RANK; k++)
        lengths[k] = transform->lengths[k];
    if (FFT(cufftCreate, &handle))
        return err->status;
    struct fft_plan *plan = NEW(struct fft_plan);
    plan->handle = handle;
    if (FFT(cufftSetAutoAllocation, handle, false) ||
        FFT(cufftXtMakePlanMany, handle, (int)transform->rank, lengths, NULL, 1, 1,
            transform->inverse ? spectrum : signal, NULL, 1, 1,
            transform->inverse ? signal : spectrum, transform->batches, &plan->work_size,
            spectrum) ||
        FFT(cufftSetStream, handle, routines->stream)) {
        destroy_plan(routines, plan);
        return err->status;
    }
    *out = plan;
    return 0;
}

static int run_transform(struct cuda_routines *routines, const struct transform *transform,
                         const uint64_t *addresses, struct workspace *workspace, struct error *err)
{
    void *evicted, **place = transforms_find(&routines->plans, transform, 0, &evicted);
    uint64_t work;
    destroy_plan(routines, evicted);
    if (!*place && make_plan(routines, transform, place, err))
        return err->status;
    const struct fft_plan *plan = must(*place);
    if (workspace->take(workspace, plan->work_size, &work, err) ||
        FFT(cufftSetWorkArea, plan->handle, memory_pointer(work)))
        return err->status;
    return FFT(cufftXtExec, plan->handle, memory_pointer(addresses[1]),
               memory_pointer(addresses[0]), transform->inverse ? FFT_INVERSE : FFT_FORWARD);
}

int cuda_routines_call(struct cuda_routines *routines, const struct routine *routine,
                       const uint64_t *addresses, struct workspace *workspace, struct error *err)
{
    if (routine->code == OP(MATMUL))
        return multiply(routines, routine, addresses, err);
    if (routine->code == OP(FFT) && !routines->fft.cufftCreate && start_fft(routines, err))
        return err->status;
    if (routine->code == OP(FFT))
        return run_transform(routines, &routine->transform, addresses, workspace, err);
    return cuda_solver_factor(routines, routine, addresses, workspace, err);
}

void cuda_routines_destroy(struct cuda_routines *routines)
{
    for (int i = 0; i < KEPT_TRANSFORMS; i++)
        destroy_plan(routines, routines->plans.list[i].plan);
    if (routines->blas_handle)
        routines->blas.cublasDestroy_v2(routines->blas_handle);
    if (routines->solver_parameters)
        routines->solver.cusolverDnDestroyParams(routines->solver_parameters);
    if (routines->solver_handle)
        routines->solver.cusolverDnDestroy(routines->solver_handle);
}
