/* backend/cuda_api.h: the parts of libcuda and NVRTC that we call, so that the build needs no CUDA
 * toolkit. tests/cuda/declarations.c checks them against NVIDIA's headers. */
#pragma once

#include <stddef.h>

/* Unless NVIDIA's own headers came first. */
#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUfunction_attribute, CUmemorytype, nvrtcResult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct nvrtc_program *nvrtcProgram;
typedef struct cuda_copy CUDA_MEMCPY2D;
#endif

enum { OLDEST_CUDA = 12 };

struct cuda_place {
    size_t x_bytes, y;
    CUmemorytype memory;
    const void *host;
    CUdeviceptr device;
    void *array;
    size_t pitch;
};

struct cuda_copy {
    struct cuda_place from, to;
    size_t width, height;
};

/* Our name, NVIDIA's, the value. */
#define CUDA_CONSTANTS(X)                                                   \
    X(CUDA_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)                      \
    X(CUDA_NEEDS_RESOURCES, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)        \
    X(CUDA_MOST_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(NVRTC_REFUSED, NVRTC_ERROR_COMPILATION, 6)                            \
    X(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                      \
    X(CUDA_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                       \
    X(CUDA_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                            \
    X(CUDA_UNITS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)             \
    X(CUDA_CACHE_SIZE, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)               \
    X(CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)         \
    X(CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)         \
    X(CUDA_ON_HOST, CU_MEMORYTYPE_HOST, 1)                                  \
    X(CUDA_ON_DEVICE, CU_MEMORYTYPE_DEVICE, 2)                              \
    X(CUDA_NO_TIMING, CU_EVENT_DISABLE_TIMING, 2)                           \
    X(CUDA_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)

#define CUDA_CONSTANT(ours, theirs, value) ours = (value),
enum { CUDA_CONSTANTS(CUDA_CONSTANT) };

/* Each symbol, with the version that cuda.h would choose, and its parameters. */
// clang-format off
#define CUDA_FUNCTIONS(X)                                                                     \
    X(cuInit, unsigned)                                                                       \
    X(cuDriverGetVersion, int *)                                                              \
    X(cuGetErrorString, CUresult, const char **)                                              \
    X(cuDeviceGetCount, int *)                                                                \
    X(cuDeviceGet, CUdevice *, int)                                                           \
    X(cuDeviceGetName, char *, int, CUdevice)                                                 \
    X(cuDeviceGetAttribute, int *, CUdevice_attribute, CUdevice)                              \
    X(cuDeviceTotalMem_v2, size_t *, CUdevice)                                                \
    X(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)                                        \
    X(cuDevicePrimaryCtxRelease_v2, CUdevice)                                                 \
    X(cuCtxSetCurrent, CUcontext)                                                             \
    X(cuStreamCreate, CUstream *, unsigned)                                                   \
    X(cuStreamDestroy_v2, CUstream)                                                           \
    X(cuStreamSynchronize, CUstream)                                                          \
    X(cuStreamAddCallback, CUstream, void (*)(CUstream, CUresult, void *), void *, unsigned)  \
    X(cuStreamWaitEvent, CUstream, CUevent, unsigned)                                         \
    X(cuEventCreate, CUevent *, unsigned)                                                     \
    X(cuEventRecord, CUevent, CUstream)                                                       \
    X(cuEventDestroy_v2, CUevent)                                                             \
    X(cuMemAlloc_v2, CUdeviceptr *, size_t)                                                   \
    X(cuMemFree_v2, CUdeviceptr)                                                              \
    X(cuMemsetD8Async, CUdeviceptr, unsigned char, size_t, CUstream)                          \
    X(cuMemHostRegister_v2, void *, size_t, unsigned)                                         \
    X(cuMemHostUnregister, void *)                                                            \
    X(cuMemcpyHtoDAsync_v2, CUdeviceptr, const void *, size_t, CUstream)                      \
    X(cuMemcpyDtoHAsync_v2, void *, CUdeviceptr, size_t, CUstream)                            \
    X(cuMemcpyDtoDAsync_v2, CUdeviceptr, CUdeviceptr, size_t, CUstream)                       \
    X(cuMemcpy2DAsync_v2, const CUDA_MEMCPY2D *, CUstream)                                    \
    X(cuModuleLoadData, CUmodule *, const void *)                                             \
    X(cuModuleGetFunction, CUfunction *, CUmodule, const char *)                              \
    X(cuFuncSetAttribute, CUfunction, CUfunction_attribute, int)                              \
    X(cuModuleUnload, CUmodule)                                                               \
    X(cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, CUstream, void **, void **)

/* From CUDA 12.4 on. Only raw kernels need it. */
#define CUDA_NEWER_FUNCTIONS(X) X(cuFuncGetParamInfo, CUfunction, size_t, size_t *, size_t *)

#define NVRTC_FUNCTIONS(X)                                                                    \
    X(nvrtcVersion, int *, int *)                                                             \
    X(nvrtcGetNumSupportedArchs, int *)                                                       \
    X(nvrtcGetSupportedArchs, int *)                                                          \
    X(nvrtcCreateProgram, nvrtcProgram *, const char *, const char *, int,                    \
      const char *const *, const char *const *)                                               \
    X(nvrtcDestroyProgram, nvrtcProgram *)                                                    \
    X(nvrtcAddNameExpression, nvrtcProgram, const char *)                                     \
    X(nvrtcGetLoweredName, nvrtcProgram, const char *, const char **)                         \
    X(nvrtcCompileProgram, nvrtcProgram, int, const char *const *)                            \
    X(nvrtcGetProgramLogSize, nvrtcProgram, size_t *)                                         \
    X(nvrtcGetProgramLog, nvrtcProgram, char *)                                               \
    X(nvrtcGetCUBINSize, nvrtcProgram, size_t *)                                              \
    X(nvrtcGetCUBIN, nvrtcProgram, char *)
// clang-format on

/* NOLINTBEGIN(bugprone-macro-parentheses): declarators */
#define CUDA_POINTER(name, ...) CUresult (*name)(__VA_ARGS__);
#define NVRTC_POINTER(name, ...) nvrtcResult (*name)(__VA_ARGS__);
/* NOLINTEND(bugprone-macro-parentheses) */

struct cuda_api {
    CUDA_FUNCTIONS(CUDA_POINTER)
    CUDA_NEWER_FUNCTIONS(CUDA_POINTER)
};

struct nvrtc_api {
    NVRTC_FUNCTIONS(NVRTC_POINTER)
};

/* Fills a member of `api` from `library`, or names it in `missing`. */
#define CUDA_RESOLVE(name, ...)                         \
    api.name = (typeof(api.name))dlsym(library, #name); \
    missing = api.name ? missing : #name;
