/* backend/cuda.c: NVIDIA GPUs, through the driver API. */
#include <dlfcn.h>

#include "backend/backend.h"
#include "backend/cubins.h"
#include "backend/cuda_routines.h"
#include "proto/util.h"

enum { MAX_ARGUMENT_BYTES = 4096 };

struct driver {
    CUdevice device;
    CUcontext context;
    CUstream stream;    /* does all the work */
    CUstream callbacks; /* follows it, since a callback holds up its own stream */
    CUevent progress;
    int architecture;
    struct cuda_routines routines;
};

struct kernel {
    CUmodule module;
    CUfunction function;
    unsigned threads;
};

static struct cuda_api api;

static int check(CUresult code, const char *call, struct error *err)
{
    if (!code)
        return 0;
    const char *text = NULL;
    api.cuGetErrorString(code, &text);
    return fail(err, code == CUDA_OUT_OF_MEMORY ? ERR(MEMORY) : ERR(DEVICE),
                "%s failed with CUDA error %u (%s)", call, code, text ? text : "unknown");
}

#define CALL(err, function, ...) check(api.function(__VA_ARGS__), #function, (err))

static int load_driver(struct error *err)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return fail(err, ERR(DEVICE),
                    "%s. To use an NVIDIA GPU, install its driver (nvidia-driver)", dlerror());
    const char *missing = NULL;
    CUDA_FUNCTIONS(CUDA_RESOLVE)
    if (missing)
        return fail(err, ERR(DEVICE), "libcuda.so.1 lacks %s. Install a newer NVIDIA driver",
                    missing);
    CUDA_NEWER_FUNCTIONS(CUDA_RESOLVE)
    (void)missing;

    CUresult code = api.cuInit(0);
    if (code == CUDA_STUB_LIBRARY)
        return fail(err, ERR(DEVICE),
                    "libcuda.so.1 is the toolkit's stub. Take its folder out of LD_LIBRARY_PATH");
    if (code == CUDA_NO_DEVICE)
        return fail(err, ERR(DEVICE),
                    "the NVIDIA driver shows no GPU. Check nvidia-smi, CUDA_VISIBLE_DEVICES and "
                    "access to /dev/nvidia*");
    return check(code, "cuInit", err);
}

static int attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    api.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static int choose_architecture(CUdevice device, int *out, struct error *err)
{
    return nvrtc_choose_architecture(
        10 * attribute(device, CUDA_MAJOR) + attribute(device, CUDA_MINOR), out, err);
}

static int describe(int ordinal, struct device_info *out, CUdevice *device, struct error *err)
{
    size_t memory = 0;
    out->gpu = out->makes_progress = out->transforms_reals = true;
    int rc = CALL(err, cuDeviceGet, device, ordinal);
    if (rc)
        return rc;
    api.cuDeviceGetName(out->name, sizeof out->name - 1, *device);
    out->units = attribute(*device, CUDA_UNITS);
    out->cache_size = (uint64_t)attribute(*device, CUDA_CACHE_SIZE);
    rc = CALL(err, cuDeviceTotalMem_v2, &memory, *device);
    out->memory = out->largest_block = memory;
    return rc;
}

static int cuda_list(struct device_info *out, int capacity, struct error *problem)
{
    int count = 0, version = 0;
    if (load_driver(problem) || CALL(problem, cuDriverGetVersion, &version) ||
        CALL(problem, cuDeviceGetCount, &count))
        return 0;
    error_set(problem, ERR(DEVICE), "the NVIDIA driver shows no GPU");
    bool compiles = count && !nvrtc_load(version / 1000, problem);
    count = (int)min_i64(count, capacity);
    for (int i = 0; i < count; i++) {
        struct error err = *problem;
        CUdevice device;
        int architecture;
        if (describe(i, &out[i], &device, &err) || !compiles ||
            choose_architecture(device, &architecture, &err))
            (void)snprintf(out[i].problem, sizeof out[i].problem, "%.499s", err.message);
    }
    return count;
}

static void cuda_close(struct driver *driver)
{
    cuda_routines_destroy(&driver->routines);
    if (driver->progress)
        api.cuEventDestroy_v2(driver->progress);
    if (driver->callbacks)
        api.cuStreamDestroy_v2(driver->callbacks);
    if (driver->stream)
        api.cuStreamDestroy_v2(driver->stream);
    if (driver->context)
        api.cuDevicePrimaryCtxRelease_v2(driver->device);
    free(driver);
}

static int cuda_open(int ordinal, struct driver **out, struct error *err)
{
    struct driver *driver = NEW(struct driver);
    int version = 0;
    if (CALL(err, cuDriverGetVersion, &version) ||
        CALL(err, cuDeviceGet, &driver->device, ordinal) ||
        choose_architecture(driver->device, &driver->architecture, err) ||
        CALL(err, cuDevicePrimaryCtxRetain, &driver->context, driver->device) ||
        CALL(err, cuCtxSetCurrent, driver->context) ||
        CALL(err, cuStreamCreate, &driver->stream, CUDA_NON_BLOCKING) ||
        CALL(err, cuStreamCreate, &driver->callbacks, CUDA_NON_BLOCKING) ||
        CALL(err, cuEventCreate, &driver->progress, CUDA_NO_TIMING)) {
        cuda_close(driver);
        return err->status;
    }
    driver->routines = (struct cuda_routines){&api, driver->stream, version / 1000};
    *out = driver;
    return 0;
}

static int cuda_allocate(struct driver *driver, struct memory *memory, struct error *err)
{
    CUdeviceptr address = 0;
    int rc = CALL(err, cuMemAlloc_v2, &address, memory->size);
    memory->address = address;
    if (!rc && CALL(err, cuMemsetD8Async, address, 0, memory->size, driver->stream)) {
        api.cuMemFree_v2(address);
        return err->status;
    }
    return rc;
}

static void cuda_release(struct driver *driver, const struct memory *memory)
{
    (void)driver;
    api.cuMemFree_v2(memory->address);
}

static bool cuda_pin(struct driver *driver, void *host, size_t size)
{
    (void)driver;
    return !api.cuMemHostRegister_v2(host, size, 0);
}

static void cuda_unpin(struct driver *driver, void *host)
{
    (void)driver;
    api.cuMemHostUnregister(host);
}

static void cuda_unload(struct driver *driver, struct kernel *kernel)
{
    (void)driver;
    if (kernel->module)
        api.cuModuleUnload(kernel->module);
    free(kernel);
}

static int cuda_compile(struct driver *driver, const char *source, const char *entry, int threads,
                        struct kernel **out, struct error *err)
{
    struct cubin cubin;
    if (entry && !api.cuFuncGetParamInfo)
        return fail(err, ERR(DEVICE), "raw kernels need an NVIDIA driver for CUDA 12.4 or later");
    int rc = cubins_get(source, entry, driver->architecture, &cubin, err);
    if (rc)
        return rc;
    struct kernel *kernel = NEW(struct kernel);
    kernel->threads = (unsigned)threads;
    if (CALL(err, cuCtxSetCurrent, driver->context) ||
        CALL(err, cuModuleLoadData, &kernel->module, cubin.image) ||
        CALL(err, cuModuleGetFunction, &kernel->function, kernel->module, cubin.symbol)) {
        cuda_unload(driver, kernel);
        rc = err->status;
    } else {
        *out = kernel;
    }
    free(cubin.image);
    return rc;
}

/* Local memory is no parameter here, but the launch's dynamic shared memory. */
static int launch_raw(struct driver *driver, CUfunction function, const struct launch *launch,
                      struct error *err)
{
    const struct raw *raw = launch->raw;
    void *arguments[MAX_ARGUMENTS];
    size_t offset, size;
    int count = 0, declared = 0;
    unsigned shared = 0;
    while (!api.cuFuncGetParamInfo(function, (size_t)count, &offset, &size))
        count++;
    for (int i = 0; i < raw->count; i++) {
        if (raw->arguments[i].kind == RAW_LOCAL) {
            shared += (unsigned)launch->table[(ptrdiff_t)RAW_WORDS * i];
            continue;
        }
        if (!api.cuFuncGetParamInfo(function, (size_t)declared, &offset, &size) &&
            size != raw->arguments[i].size)
            return fail(err, ERR(TYPE), RAW_MISDECLARED, i + 1);
        arguments[declared++] = launch->table + (ptrdiff_t)RAW_WORDS * i;
    }
    if (count != declared)
        return fail(err, ERR(TYPE), RAW_MISCOUNTED, count, declared);
    if (shared && api.cuFuncSetAttribute(function, CUDA_MOST_SHARED, (int)shared))
        return fail(err, ERR(RANGE), "%u bytes of local memory are over the device's limit",
                    shared);
    const uint32_t *groups = raw->groups, *threads = raw->threads;
    CUresult code =
        api.cuLaunchKernel(function, groups[0], groups[1], groups[2], threads[0], threads[1],
                           threads[2], shared, driver->stream, arguments, NULL);
    if (code == CUDA_INVALID_VALUE || code == CUDA_NEEDS_RESOURCES)
        return fail(err, ERR(RANGE),
                    "the device cannot run it in (%u, %u, %u) groups of (%u, %u, %u) threads",
                    groups[0], groups[1], groups[2], threads[0], threads[1], threads[2]);
    return check(code, "cuLaunchKernel", err);
}

/* The table is an argument, so it needs no copy of its own and is read through the constant cache.
 * One that is too long for that goes as several launches. */
static int cuda_launch(struct driver *driver, struct kernel *kernel, const struct launch *launch,
                       const struct memory *const *memories, int count, struct error *err)
{
    (void)memories;
    (void)count;
    if (launch->raw)
        return launch_raw(driver, kernel->function, launch, err);
    size_t record_size = (size_t)launch->record_words * sizeof(uint64_t);
    int capacity = (int)TABLE_CAPACITY(record_size), rc = 0;
    for (int first = 0; !rc && first < launch->record_count; first += capacity) {
        int records = (int)min_i64(capacity, launch->record_count - first);
        int64_t before = launch_groups(launch, first);
        int64_t first_group = max_i64(launch->first_group - before, 0);
        int64_t groups = min_i64(launch->end_group, launch_groups(launch, first + records)) -
                         before - first_group;
        if (groups <= 0)
            continue;
        if (groups > INT32_MAX)
            return fail(err, ERR(RANGE), "a launch of %lld groups is over CUDA's limit",
                        (long long)groups);
        uint64_t table[MAX_ARGUMENT_BYTES / sizeof(uint64_t)];
        memcpy(table, launch->table + (ptrdiff_t)first * launch->record_words,
               (size_t)records * record_size);
        for (int i = 0; i < records; i++)
            table[(ptrdiff_t)i * launch->record_words] -= (uint64_t)before;
        void *arguments[] = {table, &first_group};
        rc = CALL(err, cuLaunchKernel, kernel->function, (unsigned)groups, 1, 1, kernel->threads, 1,
                  1, 0, driver->stream, arguments, NULL);
    }
    return rc;
}

static int cuda_call(struct driver *driver, const struct launch *launch,
                     const struct memory *const *, struct workspace *workspace, struct error *err)
{
    return cuda_routines_call(&driver->routines, launch->routine, launch->table + 1, workspace,
                              err);
}

static int cuda_copy(struct driver *driver, const struct memory *memory, const struct rows *rows,
                     struct error *err)
{
    CUdeviceptr address = memory->address + rows->offset;
    if (rows->rows == 1 && rows->to_device)
        return CALL(err, cuMemcpyHtoDAsync_v2, address, rows->host, rows->width, driver->stream);
    if (rows->rows == 1)
        return CALL(err, cuMemcpyDtoHAsync_v2, rows->host, address, rows->width, driver->stream);
    struct cuda_place host = {.memory = CUDA_ON_HOST, .host = rows->host, .pitch = rows->width};
    struct cuda_place device = {.memory = CUDA_ON_DEVICE, .device = address, .pitch = rows->pitch};
    struct cuda_copy copy = {rows->to_device ? host : device, rows->to_device ? device : host,
                             rows->width, rows->rows};
    return CALL(err, cuMemcpy2DAsync_v2, &copy, driver->stream);
}

static void on_reached(CUstream stream, CUresult status, void *argument)
{
    struct signal *signal = argument;
    (void)stream;
    signal->done(signal, status != 0);
}

/* Unlike cuLaunchHostFunc, this calls back after a fault too. */
static int cuda_signal(struct driver *driver, struct signal *signal, struct error *err)
{
    if (CALL(err, cuEventRecord, driver->progress, driver->stream) ||
        CALL(err, cuStreamWaitEvent, driver->callbacks, driver->progress, 0))
        return err->status;
    return CALL(err, cuStreamAddCallback, driver->callbacks, on_reached, signal, 0);
}

static int cuda_finish(struct driver *driver, struct error *err)
{
    return CALL(err, cuStreamSynchronize, driver->stream);
}

const struct backend cuda_backend = {
    .name = "cuda",
    .list = cuda_list,
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .compile = cuda_compile,
    .unload = cuda_unload,
    .launch = cuda_launch,
    .call = cuda_call,
    .copy = cuda_copy,
    .signal = cuda_signal,
    .finish = cuda_finish,
};
