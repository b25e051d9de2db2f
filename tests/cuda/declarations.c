/* cuda/declarations.c: compiles only if backend/cuda_api.h and cuda_libraries.h agree with NVIDIA's
 * headers. */
#include <cublas_v2.h>
#include <cuda.h>
#include <cufftXt.h>
#include <cusolverDn.h>
#include <nvrtc.h>

#include "backend/cuda_libraries.h"

#define SAME_VALUE(ours, theirs, value) static_assert((int)(theirs) == (value), #theirs);
CUDA_CONSTANTS(SAME_VALUE)
CUDA_LIBRARY_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(a, b) static_assert(__builtin_types_compatible_p(a, b), #a);
SAME_TYPE(CUresult, unsigned)
SAME_TYPE(CUdevice_attribute, unsigned)
SAME_TYPE(CUfunction_attribute, unsigned)
SAME_TYPE(CUmemorytype, unsigned)
SAME_TYPE(nvrtcResult, unsigned)
SAME_TYPE(cudaDataType, unsigned)
SAME_TYPE(cublasStatus_t, unsigned)
SAME_TYPE(cublasOperation_t, unsigned)
SAME_TYPE(cublasComputeType_t, unsigned)
SAME_TYPE(cublasFillMode_t, unsigned)
SAME_TYPE(cufftResult, unsigned)
SAME_TYPE(cusolverStatus_t, unsigned)
SAME_TYPE(cusolverEigMode_t, unsigned)
SAME_TYPE(cublasGemmAlgo_t, int)
SAME_TYPE(cufftHandle, int)
SAME_TYPE(CUdevice, int)
SAME_TYPE(CUdeviceptr, unsigned long long)

/* cuda.h turns an outdated name into its newest version with a macro, which the strings expose. */
#define TEXT(name) #name
#define SAME_FUNCTION(api, name, text)                          \
    SAME_TYPE(typeof(&(name)), typeof(((struct api *)0)->name)) \
    static_assert(sizeof(text) == sizeof(TEXT(name)), text);
#define SAME_CUDA_FUNCTION(name, ...) SAME_FUNCTION(cuda_api, name, #name)
#define SAME_NVRTC_FUNCTION(name, ...) SAME_FUNCTION(nvrtc_api, name, #name)
CUDA_FUNCTIONS(SAME_CUDA_FUNCTION)
CUDA_NEWER_FUNCTIONS(SAME_CUDA_FUNCTION)
NVRTC_FUNCTIONS(SAME_NVRTC_FUNCTION)
#define SAME_BLAS_FUNCTION(name, ...) SAME_FUNCTION(cublas_api, name, #name)
#define SAME_FFT_FUNCTION(name, ...) SAME_FUNCTION(cufft_api, name, #name)
#define SAME_SOLVER_FUNCTION(name, ...) SAME_FUNCTION(cusolver_api, name, #name)
CUBLAS_FUNCTIONS(SAME_BLAS_FUNCTION)
CUFFT_FUNCTIONS(SAME_FFT_FUNCTION)
CUSOLVER_FUNCTIONS(SAME_SOLVER_FUNCTION)
CUSOLVER_NEWER_FUNCTIONS(SAME_SOLVER_FUNCTION)

#define SAME_MEMBER(ours, theirs)                                                        \
    static_assert(offsetof(struct cuda_copy, ours) == offsetof(CUDA_MEMCPY2D, theirs) && \
                      sizeof(((struct cuda_copy *)0)->ours) ==                           \
                          sizeof(((CUDA_MEMCPY2D *)0)->theirs),                          \
                  #theirs);
SAME_MEMBER(from.x_bytes, srcXInBytes)
SAME_MEMBER(from.y, srcY)
SAME_MEMBER(from.memory, srcMemoryType)
SAME_MEMBER(from.host, srcHost)
SAME_MEMBER(from.device, srcDevice)
SAME_MEMBER(from.pitch, srcPitch)
SAME_MEMBER(to.x_bytes, dstXInBytes)
SAME_MEMBER(to.y, dstY)
SAME_MEMBER(to.memory, dstMemoryType)
SAME_MEMBER(to.host, dstHost)
SAME_MEMBER(to.device, dstDevice)
SAME_MEMBER(to.pitch, dstPitch)
SAME_MEMBER(width, WidthInBytes)
SAME_MEMBER(height, Height)
static_assert(sizeof(struct cuda_copy) == sizeof(CUDA_MEMCPY2D), "CUDA_MEMCPY2D");
