/* kernels/dialect_cuda.h: the dialect as CUDA C. NVRTC has no standard headers. */
#ifdef __CUDACC_RTC__

typedef long long i64;
typedef unsigned long long u64;

#define DEVICE static __device__ __forceinline__
#define OUT_OF_LINE static __device__ __noinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ALIGNED(bytes) __align__(bytes)
#define ASSERT(condition) static_assert(condition, #condition)
#define UNROLL _Pragma("unroll")
#define VECTORIZE
#define VECTORIZE_BY(width)
#define ROLLED_LOOP _Pragma("unroll 1")
#define SCALAR_LOOP
#define prefetch_line(pointer)
#define stream_line(to, from) memcpy(to, from, CACHE_LINE)
#define stream_fence()
#define AT_ADDRESS(type, address) ((type *)global_pointer(address))
#define AS_ALIGNED(type, pointer) ((type *)(pointer))

/* NVRTC 13.0 never finishes a kernel that gets its pointers from __cvta_global_to_generic. */
DEVICE void *global_pointer(u64 address)
{
    void *pointer = (void *)address;
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* __grid_constant__ lets the table be indexed where it lies, without a copy for each thread. */
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

#define JOB const struct job *
#define KERNEL(threads)                                      \
    struct table {                                           \
        struct job jobs[TABLE_CAPACITY(sizeof(struct job))]; \
    };                                                       \
    extern "C" __global__ void __launch_bounds__(threads)    \
        run(const IN_PLACE struct table table, const i64 first_group)
#define JOBS table.jobs
#define GROUP_ID ((i64)blockIdx.x)
#define THREAD_ID ((int)threadIdx.x)
#define BARRIER() __syncthreads()

#define bits_to_f32(bits) __uint_as_float(bits)
#define bits_of_f32(value) __float_as_uint(value)
#define bits_to_f64(bits) __longlong_as_double((i64)(bits))
#define bits_of_f64(value) ((u64)__double_as_longlong(value))
#define multiply_high_32(a, b) __umulhi(a, b)
#define multiply_high_64(a, b) __umul64hi(a, b)
#define count_ones(word) __popc(word)
#define atomic_next(pointer) atomicAdd(pointer, 1U)
#define atomic_lower(pointer, value) atomicMin(pointer, (i64)(value))
#define atomic_raise(pointer, value) atomicMax(pointer, value)
#define atomic_join(pointer, bits) atomicOr(pointer, bits)
#define atomic_sum(pointer, value) atomicAdd(pointer, value)
/* A barrier for at least the 32 threads around this one. Every thread of the group calls it. */
#define WARP_BARRIER() __syncwarp()
#define UNROLL_BARRIERS UNROLL

/* A warp's lanes exchange values without memory. */
#define SHUFFLE_LANES 32
#define shuffle_down(word, distance) __shfl_down_sync(0xffffffffU, word, distance)
#define shuffle_up(word, distance) __shfl_up_sync(0xffffffffU, word, distance)

#define VECTOR(type) type
#define VECTOR_LANES(type) 1
#define VECTOR_LOAD(type, pointer) (*(pointer))
#define VECTOR_STORE(type, pointer, value) (*(pointer) = (value))

#define HAS_HALF_CONVERSIONS
DEVICE float load_f16(unsigned short half)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
}

DEVICE unsigned short store_f16(float value)
{
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
}

DEVICE float round_half(float value)
{
    return load_f16(store_f16(value));
}

#endif
