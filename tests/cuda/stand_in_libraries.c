/* cuda/stand_in_libraries.c: cuBLAS, cuFFT and cuSOLVER, imitated over the host's libraries from
 * their manuals. It shows that our calls are consistent, and nothing about NVIDIA's code. */
#include <stdlib.h>

#include "backend/cuda_libraries.h"
#include "backend/host.h"
#include "proto/operations.h"

#pragma GCC visibility push(default)
#define DECLARE(name, ...) unsigned name(__VA_ARGS__);
/* NOLINTBEGIN(misc-use-internal-linkage): found by dlsym */
CUDA_FUNCTIONS(DECLARE)
CUBLAS_FUNCTIONS(DECLARE)
CUFFT_FUNCTIONS(DECLARE)
CUSOLVER_FUNCTIONS(DECLARE)
CUSOLVER_NEWER_FUNCTIONS(DECLARE)

enum { INVALID = 7, BY_COLUMNS = 102, DEVICE_BYTES = 4000, HOST_BYTES = 100, MAX_PLANS = 1000 };

static struct library blas = {"libblas.so.3", ""}, lapacke = {"liblapacke.so.3", ""};
static struct error err;

static enum type type_of(cudaDataType type)
{
    return TYPE_F32 + type % 2 + type / 4 * 2;
}

/* These calls run at once, so what is queued must end first. */
static void *function_of(struct library *library, const char *format, cudaDataType type)
{
    if (cuStreamSynchronize(NULL) || library_load(library, &err))
        abort();
    return library_function(library, format, library_letter(type_of(type)));
}

#define SUCCEEDS(name, ...)    \
    unsigned name(__VA_ARGS__) \
    {                          \
        return 0;              \
    }
#define CREATES(name, type)             \
    unsigned name(typeof(type) *handle) \
    {                                   \
        *handle = (type) & blas;        \
        return 0;                       \
    }
// clang-format off
CREATES(cublasCreate_v2, cublasHandle_t) CREATES(cusolverDnCreate, cusolverDnHandle_t)
CREATES(cusolverDnCreateParams, cusolverDnParams_t) SUCCEEDS(cusolverDnDestroyParams, cusolverDnParams_t)
SUCCEEDS(cublasDestroy_v2, cublasHandle_t) SUCCEEDS(cublasSetStream_v2, cublasHandle_t, CUstream)
SUCCEEDS(cusolverDnDestroy, cusolverDnHandle_t) SUCCEEDS(cusolverDnSetStream, cusolverDnHandle_t, CUstream)
SUCCEEDS(cufftDestroy, cufftHandle) SUCCEEDS(cufftSetAutoAllocation, cufftHandle, int)
SUCCEEDS(cufftSetStream, cufftHandle, CUstream)
    // clang-format on

    unsigned cublasGemmStridedBatchedEx(cublasHandle_t, cublasOperation_t turn_a,
                                        cublasOperation_t turn_b, int m, int n, int k,
                                        const void *alpha, const void *a, cudaDataType type,
                                        int lda, long long step_a, const void *b, cudaDataType,
                                        int ldb, long long step_b, const void *beta, void *c,
                                        cudaDataType, int ldc, long long step_c, int count,
                                        cublasComputeType_t precision, cublasGemmAlgo_t)
{
    void (*gemm)(const char *, const char *, int *, int *, int *, const void *, const void *, int *,
                 const void *, int *, const void *, void *, int *, size_t, size_t) =
        function_of(&blas, "%cgemm_", type);
    int64_t size = type_info[type_of(type)].size;
    if (precision != (type % 2 ? BLAS_IN_F64 : BLAS_IN_F32) || lda < (turn_a ? k : m) ||
        ldb < (turn_b ? n : k) || ldc < m)
        return INVALID;
    for (int64_t i = 0; i < count; i++)
        gemm(&"NT"[turn_a], &"NT"[turn_b], &m, &n, &k, alpha, (const char *)a + i * step_a * size,
             &lda, (const char *)b + i * step_b * size, &ldb, beta, (char *)c + i * step_c * size,
             &ldc, 1, 1);
    return 0;
}

static struct plan {
    struct transform transform;
    bool is_real;
    void *work;
} plans[MAX_PLANS];

unsigned cufftCreate(cufftHandle *handle)
{
    static int count;
    *handle = count++;
    return count > MAX_PLANS ? INVALID : 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): as NVIDIA declares them */
unsigned cufftXtMakePlanMany(cufftHandle handle, int rank, long long *lengths, long long *in_embed,
                             long long, long long, cudaDataType in, long long *out_embed, long long,
                             long long, cudaDataType out, long long batches, size_t *size,
                             cudaDataType precision)
{
    struct plan *plan = &plans[handle];
    *plan = (struct plan){{type_of(in < out ? in : out), out < in, batches, rank}, in != out};
    for (int k = 0; k < rank; k++)
        plan->transform.lengths[k] = lengths[k];
    *size = DEVICE_BYTES;
    return in_embed || out_embed || precision != (in < out ? out : in) ? INVALID : 0;
}
/* NOLINTEND(readability-non-const-parameter) */

unsigned cufftSetWorkArea(cufftHandle handle, void *work)
{
    plans[handle].work = work;
    return 0;
}

unsigned cufftXtExec(cufftHandle handle, void *in, void *out, int direction)
{
    struct plan plan = plans[handle];
    enum type type = (enum type)plan.transform.type;
    if (!plan.is_real)
        plan.transform.inverse = direction == FFT_INVERSE;
    if (cuStreamSynchronize(NULL) || host_fftw_prepare(type, &err) ||
        ((uintptr_t)in | (uintptr_t)out) % (2 * (size_t)type_info[type_component(type)].size))
        return INVALID;
    memset(plan.work, -1, DEVICE_BYTES);
    host_fftw_run(&plan.transform, out, in, 1);
    if (plan.is_real && plan.transform.inverse)
        memset(in, -1, sizeof(double));
    return 0;
}

#define HANDLES cusolverDnHandle_t, cusolverDnParams_t
#define WORKSPACE \
    cudaDataType, void *device, size_t device_size, void *host, size_t host_size, int *info
#define SIZES(name, ...)                                                                         \
    unsigned name##_bufferSize(HANDLES, __VA_ARGS__, cudaDataType, size_t *device, size_t *host) \
    {                                                                                            \
        *device = DEVICE_BYTES;                                                                  \
        *host = HOST_BYTES;                                                                      \
        return 0;                                                                                \
    }
// clang-format off
SIZES(cusolverDnXpotrf, POTRF_TAKES(const)) SIZES(cusolverDnXgeqrf, GEQRF_TAKES(const))
SIZES(cusolverDnXsyevd, SYEVD_TAKES(const)) SIZES(cusolverDnXgesvd, GESVD_TAKES(const))
SIZES(cusolverDnXgeev, GEEV_TAKES(const)) SIZES(cusolverDnXgetrf, int64_t, int64_t, SOLVER_MATRIX(const))
// clang-format on

#define LAPACKE(name, type, parameters, ...) \
    ((int(*) parameters)function_of(&lapacke, name, type))(BY_COLUMNS, __VA_ARGS__)
/* Spoils the workspace, which must be as large as was asked. */
#define FINISH()                                          \
    (device_size < DEVICE_BYTES || host_size < HOST_BYTES \
         ? INVALID                                        \
         : !memset(device, -1, DEVICE_BYTES) + !memset(host, -1, HOST_BYTES))

            unsigned cusolverDnXpotrf(HANDLES, cublasFillMode_t upper, int64_t n, cudaDataType type,
                                      void *a, int64_t lda, WORKSPACE)
{
    *info = LAPACKE("LAPACKE_%cpotrf", type, (int, char, int, void *, int), "LU"[upper], (int)n, a,
                    (int)lda);
    return FINISH();
}

unsigned cusolverDnXgetrf(HANDLES, int64_t m, int64_t n, cudaDataType type, void *a, int64_t lda,
                          int64_t *pivots, WORKSPACE)
{
    int narrow[DEVICE_BYTES];
    *info = LAPACKE("LAPACKE_%cgetrf", type, (int, int, int, void *, int, int *), (int)m, (int)n, a,
                    (int)lda, narrow);
    for (int i = 0; i < n; i++)
        pivots[i] = narrow[i];
    return FINISH();
}

unsigned cusolverDnXgetrs(HANDLES, cublasOperation_t turn, int64_t n, int64_t sides,
                          cudaDataType type, const void *a, int64_t lda, const int64_t *pivots,
                          cudaDataType, void *b, int64_t ldb, int *info)
{
    int narrow[DEVICE_BYTES];
    for (int i = 0; i < n; i++)
        narrow[i] = (int)pivots[i];
    *info = LAPACKE("LAPACKE_%cgetrs", type,
                    (int, char, int, int, const void *, int, int *, void *, int), "NT"[turn],
                    (int)n, (int)sides, a, (int)lda, narrow, b, (int)ldb);
    return 0;
}

unsigned cusolverDnXgeqrf(HANDLES, int64_t m, int64_t n, cudaDataType type, void *a, int64_t lda,
                          cudaDataType, void *scales, WORKSPACE)
{
    *info = LAPACKE("LAPACKE_%cgeqrf", type, (int, int, int, void *, int, void *), (int)m, (int)n,
                    a, (int)lda, scales);
    return FINISH();
}

#define MAKES_Q(letters, name, type)                                                               \
    unsigned cusolverDn##letters##gqr_bufferSize(cusolverDnHandle_t, int, int, int,                \
                                                 const double *, int, const double *, int *count)  \
    {                                                                                              \
        *count = DEVICE_BYTES;                                                                     \
        return 0;                                                                                  \
    }                                                                                              \
    unsigned cusolverDn##letters##gqr(cusolverDnHandle_t, int m, int n, int k, double *a, int lda, \
                                      const double *scales, double *work, int count, int *info)    \
    {                                                                                              \
        *info = LAPACKE(name, type, (int, int, int, int, void *, int, const void *), m, n, k, a,   \
                        lda, scales);                                                              \
        memset(work, -1, (size_t)count * (size_t)type_info[type_of(type)].size);                   \
        return count < DEVICE_BYTES ? INVALID : 0;                                                 \
    }
MAKES_Q(Sor, "LAPACKE_%corgqr", CUDA_F32)
MAKES_Q(Dor, "LAPACKE_%corgqr", CUDA_F64)
MAKES_Q(Cun, "LAPACKE_%cungqr", CUDA_C64)
MAKES_Q(Zun, "LAPACKE_%cungqr", CUDA_C128)

unsigned cusolverDnXsyevd(HANDLES, cusolverEigMode_t vectors, cublasFillMode_t upper, int64_t n,
                          cudaDataType type, void *a, int64_t lda, cudaDataType real, void *values,
                          WORKSPACE)
{
    *info = LAPACKE(type == real ? "LAPACKE_%csyevd" : "LAPACKE_%cheevd", type,
                    (int, char, char, int, void *, int, void *), "NV"[vectors], "LU"[upper], (int)n,
                    a, (int)lda, values);
    return real != type % 2 ? INVALID : FINISH();
}

unsigned cusolverDnXgesvd(HANDLES, signed char left, signed char right, int64_t m, int64_t n,
                          cudaDataType type, void *a, int64_t lda, cudaDataType real, void *values,
                          cudaDataType, void *u, int64_t ldu, cudaDataType, void *vh, int64_t ldvh,
                          WORKSPACE)
{
    *info = LAPACKE(
        "LAPACKE_%cgesvd", type,
        (int, int, int, int, int, void *, int, void *, void *, int, void *, int, void *), left,
        right, (int)m, (int)n, a, (int)lda, values, u, (int)ldu, vh, (int)ldvh, device);
    return m < n || real != type % 2 ? INVALID : FINISH();
}

unsigned cusolverDnXgeev(HANDLES, cusolverEigMode_t left, cusolverEigMode_t right, int64_t n,
                         cudaDataType type, void *a, int64_t lda, cudaDataType, void *values,
                         cudaDataType, void *, int64_t, cudaDataType, void *vectors, int64_t ldv,
                         WORKSPACE)
{
    *info = LAPACKE("LAPACKE_%cgeev", type,
                    (int, char, char, int, void *, int, void *, void *, int, void *, int), 'N',
                    "NV"[right], (int)n, a, (int)lda, values, NULL, 1, vectors, (int)ldv);
    return left ? INVALID : FINISH();
}
/* NOLINTEND(misc-use-internal-linkage) */
#pragma GCC visibility pop
