/* backend/cuda_libraries.h: the parts of cuBLAS, cuFFT and cuSOLVER that we call, as cuda_api.h has
 * those of libcuda. */
#pragma once

#include <stdint.h>

#include "backend/cuda_api.h"

#ifndef CUDA_VERSION
typedef unsigned cudaDataType, cublasStatus_t, cublasOperation_t, cublasComputeType_t,
    cublasFillMode_t, cufftResult, cusolverStatus_t, cusolverEigMode_t;
typedef int cublasGemmAlgo_t, cufftHandle;
typedef struct cublasContext *cublasHandle_t;
typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef struct cusolverDnParams *cusolverDnParams_t;
#endif

#define CUDA_LIBRARY_CONSTANTS(X)                        \
    X(CUDA_F32, CUDA_R_32F, 0)                           \
    X(CUDA_F64, CUDA_R_64F, 1)                           \
    X(CUDA_C64, CUDA_C_32F, 4)                           \
    X(CUDA_C128, CUDA_C_64F, 5)                          \
    X(BLAS_NO_MEMORY, CUBLAS_STATUS_ALLOC_FAILED, 3)     \
    X(BLAS_PLAIN, CUBLAS_OP_N, 0)                        \
    X(BLAS_TURNED, CUBLAS_OP_T, 1)                       \
    X(BLAS_LOWER, CUBLAS_FILL_MODE_LOWER, 0)             \
    X(BLAS_IN_F32, CUBLAS_COMPUTE_32F, 68)               \
    X(BLAS_IN_F64, CUBLAS_COMPUTE_64F, 70)               \
    X(BLAS_ANY_WAY, CUBLAS_GEMM_DEFAULT, -1)             \
    X(FFT_NO_MEMORY, CUFFT_ALLOC_FAILED, 2)              \
    X(FFT_FORWARD, CUFFT_FORWARD, -1)                    \
    X(FFT_INVERSE, CUFFT_INVERSE, 1)                     \
    X(SOLVER_NO_MEMORY, CUSOLVER_STATUS_ALLOC_FAILED, 2) \
    X(SOLVER_VALUES, CUSOLVER_EIG_MODE_NOVECTOR, 0)      \
    X(SOLVER_VECTORS, CUSOLVER_EIG_MODE_VECTOR, 1)

enum { CUDA_LIBRARY_CONSTANTS(CUDA_CONSTANT) };

// clang-format off
#define CUBLAS_FUNCTIONS(X)                                                                       \
    X(cublasCreate_v2, cublasHandle_t *)                                                          \
    X(cublasDestroy_v2, cublasHandle_t)                                                           \
    X(cublasSetStream_v2, cublasHandle_t, CUstream)                                               \
    X(cublasGemmStridedBatchedEx, cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, \
      int, const void *, const void *, cudaDataType, int, long long, const void *, cudaDataType,  \
      int, long long, const void *, void *, cudaDataType, int, long long, int,                    \
      cublasComputeType_t, cublasGemmAlgo_t)

#define CUFFT_FUNCTIONS(X)                                                                        \
    X(cufftCreate, cufftHandle *)                                                                 \
    X(cufftDestroy, cufftHandle)                                                                  \
    X(cufftSetAutoAllocation, cufftHandle, int)                                                   \
    X(cufftSetStream, cufftHandle, CUstream)                                                      \
    X(cufftSetWorkArea, cufftHandle, void *)                                                      \
    X(cufftXtMakePlanMany, cufftHandle, int, long long *, long long *, long long, long long,      \
      cudaDataType, long long *, long long, long long, cudaDataType, long long, size_t *,         \
      cudaDataType)                                                                               \
    X(cufftXtExec, cufftHandle, void *, void *, int)

/* A routine, and the one that sizes its workspace on the device and on the host. Its parameters
 * come from a macro that takes the qualifier of their pointers. */
#define CUSOLVER_PAIR(X, name, PARAMETERS)                                                        \
    X(name##_bufferSize, cusolverDnHandle_t, cusolverDnParams_t, PARAMETERS(const), cudaDataType, \
      size_t *, size_t *)                                                                         \
    X(name, cusolverDnHandle_t, cusolverDnParams_t, PARAMETERS(), cudaDataType, void *, size_t,   \
      void *, size_t, int *)
/* NOLINTBEGIN(bugprone-macro-parentheses): qualifiers */
#define SOLVER_VECTOR(Q) cudaDataType, Q void *
/* NOLINTEND(bugprone-macro-parentheses) */
#define SOLVER_MATRIX(Q) SOLVER_VECTOR(Q), int64_t
#define POTRF_TAKES(Q) cublasFillMode_t, int64_t, SOLVER_MATRIX(Q)
#define GEQRF_TAKES(Q) int64_t, int64_t, SOLVER_MATRIX(Q), SOLVER_VECTOR(Q)
#define SYEVD_TAKES(Q) cusolverEigMode_t, POTRF_TAKES(Q), SOLVER_VECTOR(Q)
#define FOUR_ARRAYS(Q) SOLVER_MATRIX(Q), SOLVER_VECTOR(Q), SOLVER_MATRIX(Q), SOLVER_MATRIX(Q)
#define GESVD_TAKES(Q) signed char, signed char, int64_t, int64_t, FOUR_ARRAYS(Q)
#define GEEV_TAKES(Q) cusolverEigMode_t, cusolverEigMode_t, int64_t, FOUR_ARRAYS(Q)

#define CUSOLVER_FUNCTIONS(X)                                                                     \
    X(cusolverDnCreate, cusolverDnHandle_t *)                                                     \
    X(cusolverDnDestroy, cusolverDnHandle_t)                                                      \
    X(cusolverDnSetStream, cusolverDnHandle_t, CUstream)                                          \
    X(cusolverDnCreateParams, cusolverDnParams_t *)                                               \
    X(cusolverDnDestroyParams, cusolverDnParams_t)                                                \
    CUSOLVER_PAIR(X, cusolverDnXpotrf, POTRF_TAKES)                                               \
    CUSOLVER_PAIR(X, cusolverDnXgeqrf, GEQRF_TAKES)                                               \
    CUSOLVER_PAIR(X, cusolverDnXsyevd, SYEVD_TAKES)                                               \
    CUSOLVER_PAIR(X, cusolverDnXgesvd, GESVD_TAKES)                                               \
    X(cusolverDnXgetrf_bufferSize, cusolverDnHandle_t, cusolverDnParams_t, int64_t, int64_t,      \
      SOLVER_MATRIX(const), cudaDataType, size_t *, size_t *)                                     \
    X(cusolverDnXgetrf, cusolverDnHandle_t, cusolverDnParams_t, int64_t, int64_t,                 \
      SOLVER_MATRIX(), int64_t *, cudaDataType, void *, size_t, void *, size_t, int *)            \
    X(cusolverDnXgetrs, cusolverDnHandle_t, cusolverDnParams_t, cublasOperation_t, int64_t,       \
      int64_t, SOLVER_MATRIX(const), const int64_t *, SOLVER_MATRIX(), int *)                     \
    CUSOLVER_TYPED_FUNCTIONS(X)

/* Those for the other types differ only in their names and in what their pointers point to. */
#define CUSOLVER_TYPED_FUNCTIONS(X)                                                               \
    X(cusolverDnDorgqr_bufferSize, cusolverDnHandle_t, int, int, int, const double *, int,        \
      const double *, int *)                                                                      \
    X(cusolverDnDorgqr, cusolverDnHandle_t, int, int, int, double *, int, const double *,         \
      double *, int, int *)

/* From CUDA 12.6 on. */
#define CUSOLVER_NEWER_FUNCTIONS(X) CUSOLVER_PAIR(X, cusolverDnXgeev, GEEV_TAKES)
// clang-format on

/* NOLINTBEGIN(bugprone-macro-parentheses): declarators */
#define CUBLAS_POINTER(name, ...) cublasStatus_t (*name)(__VA_ARGS__);
#define CUFFT_POINTER(name, ...) cufftResult (*name)(__VA_ARGS__);
#define CUSOLVER_POINTER(name, ...) cusolverStatus_t (*name)(__VA_ARGS__);
/* NOLINTEND(bugprone-macro-parentheses) */

struct cublas_api {
    CUBLAS_FUNCTIONS(CUBLAS_POINTER)
};

struct cufft_api {
    CUFFT_FUNCTIONS(CUFFT_POINTER)
};

struct cusolver_api {
    CUSOLVER_FUNCTIONS(CUSOLVER_POINTER)
    CUSOLVER_NEWER_FUNCTIONS(CUSOLVER_POINTER)
};
