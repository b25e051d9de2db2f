/* kernels/dialect_opencl.h: the dialect as OpenCL C 1.2. */
#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

typedef long i64;
typedef ulong u64;

#define DEVICE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define ASSERT(condition) _Static_assert(condition, #condition)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL _Pragma("unroll")
/* The next loop's iterations are independent. */
#define VECTORIZE VECTORIZE_BY(VECTOR_WIDTH)
#define VECTORIZE_BY(width)                                            \
    PRAGMA(clang loop vectorize(assume_safety) vectorize_width(width)) \
    PRAGMA(clang loop interleave_count(1) unroll(disable))
#define ROLLED_LOOP _Pragma("nounroll")
/* The next loop would vectorise only into gathers or scatters, which are slower. */
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll_count(8)")
#define AT_ADDRESS(type, address) ((GLOBAL type *)(address))
/* The mask changes no right address. A wrong one, at which a GPU would fault, fails on a CPU too.
 */
#define AS_ALIGNED(type, pointer) AT_ADDRESS(type, (u64)(pointer) & -sizeof(type))

#define JOB GLOBAL const struct job *
#define KERNEL(threads)                                                               \
    __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void run(JOB table, \
                                                                           const i64 first_group)
#define JOBS table
#define GROUP_ID ((i64)get_group_id(0))
#define THREAD_ID ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define bits_to_f32(bits) as_float((uint)(bits))
#define bits_of_f32(value) as_uint(value)
#define bits_to_f64(bits) as_double((ulong)(bits))
#define bits_of_f64(value) as_ulong(value)
#define count_ones(word) popcount(word)
#define multiply_high_32(a, b) ((uint)((ulong)(a) * (b) >> 32))
#define multiply_high_64(a, b) mul_hi(a, b)
/* OpenCL's own prefetch() does nothing in PoCL. */
#define prefetch_line(pointer) __builtin_prefetch((const void *)(u64)(pointer))
/* Stores a cache line without reading it first. Other cores see it after the fence. */
#define stream_line(to, from)                                      \
    {                                                              \
        uint16 bytes;                                              \
        __builtin_memcpy(&bytes, from, sizeof bytes);              \
        __builtin_nontemporal_store(bytes, (GLOBAL uint16 *)(to)); \
    }
#define stream_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define atomic_next(pointer) atomic_inc(pointer)
#define atomic_lower(pointer, value) atom_min(pointer, (i64)(value))
#define atomic_raise(pointer, value) atom_max(pointer, value)
#define atomic_join(pointer, bits) atomic_or(pointer, bits)
#define atomic_sum(pointer, value) atom_add(pointer, value)
#define WARP_BARRIER() BARRIER()
/* Of a loop that holds some. PoCL takes long over each copy. */
#define UNROLL_BARRIERS ROLLED_LOOP

/* PoCL's own take a dozen instructions for what a CPU does in one. */
#if defined __has_builtin && (defined __SSE4_1__ || defined __aarch64__)
#if __has_builtin(__builtin_elementwise_roundeven)
#undef floor
#undef ceil
#undef trunc
#undef rint
#define floor(x) __builtin_elementwise_floor(x)
#define ceil(x) __builtin_elementwise_ceil(x)
#define trunc(x) __builtin_elementwise_trunc(x)
#define rint(x) __builtin_elementwise_roundeven(x)
#endif
#endif

#ifdef __F16C__
#define HAS_HALF_CONVERSIONS
/* The load's mask and the store's choice change no value. They keep LLVM from narrowing the
 * neighbouring operation to half, which it would not vectorise. */
DEVICE float load_f16(ushort stored)
{
    return as_float(as_uint(__builtin_load_halff((const half *)&stored)) & ~0x1fffU);
}

DEVICE ushort store_f16(float value)
{
    ushort stored;
    const float quiet_nan = as_float(as_uint(value) | 0x400000);
    __builtin_store_halff(value == value ? value : quiet_nan, (half *)&stored);
    return stored;
}

DEVICE float round_half(float value)
{
    return load_f16(store_f16(value));
}
#endif

#define VECTOR(type) VECTOR_##type
#define VECTOR_f32 float16
#define VECTOR_f64 double8
#define VECTOR_LANES(type) ((int)(64 / sizeof(type)))
#define VECTOR_LOAD(type, pointer) (*(const VECTOR_##type *)(pointer))
#define VECTOR_STORE(type, pointer, value) (*(VECTOR_##type *)(pointer) = (value))

#endif
