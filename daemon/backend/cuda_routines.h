/* backend/cuda_routines.h: library calls on an NVIDIA GPU. Each library is loaded at its first use.
 */
#pragma once

#include "backend/cuda_libraries.h"
#include "backend/libraries.h"

/* The back end sets the first three members, and the rest starts as zeros. */
struct cuda_routines {
    const struct cuda_api *driver;
    CUstream stream;
    int newest_major; /* of CUDA, for the driver */

    struct cublas_api blas;
    cublasHandle_t blas_handle;
    struct cufft_api fft;
    struct transforms plans;
    struct cusolver_api solver;
    void *solver_library;
    cusolverDnHandle_t solver_handle;
    cusolverDnParams_t solver_parameters;
};

int cuda_routines_call(struct cuda_routines *routines, const struct routine *routine,
                       const uint64_t *addresses, struct workspace *workspace, struct error *err);
/* No call may be pending. */
void cuda_routines_destroy(struct cuda_routines *routines);

/* For cuda_solver.c. A library's version may be `behind` that of CUDA. */
int cuda_routines_load(const struct cuda_routines *routines, const char *name, int behind,
                       void **out, struct error *err);
int cuda_routines_check(const char *library, unsigned code, unsigned no_memory, struct error *err);
cudaDataType cuda_routines_type(enum type type);
int cuda_solver_factor(struct cuda_routines *routines, const struct routine *routine,
                       const uint64_t *addresses, struct workspace *workspace, struct error *err);
