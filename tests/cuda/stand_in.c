/* cuda/stand_in.c: libcuda and NVRTC, imitated over our OpenCL back end, so that the CUDA back
 * end's own code runs without a GPU. Its "cubin" is the source, which is valid OpenCL C too. It
 * shows nothing about NVIDIA's driver or hardware.
 *
 * A raw kernel says what a cubin would in a line such as "// arguments: a4l", for an address, a
 * value of 4 bytes and local memory.
 *
 * STAND_IN_MEMORY is the bytes that it will allocate, and STAND_IN_FAULT_AT the launch, from 1,
 * that spoils the context. With STAND_IN_REFUSES=1, nothing compiles. */
#include "backend/backend.h"
#include "backend/cuda_api.h"

#pragma GCC visibility push(default)
#define DECLARE(name, ...) unsigned name(__VA_ARGS__);
/* NOLINTBEGIN(misc-use-internal-linkage): found by dlsym */
CUDA_FUNCTIONS(DECLARE)
CUDA_NEWER_FUNCTIONS(DECLARE)
NVRTC_FUNCTIONS(DECLARE)
/* NOLINTEND(misc-use-internal-linkage) */
#pragma GCC visibility pop

enum {
    INVALID_VALUE = CUDA_INVALID_VALUE,
    INVALID_CONTEXT = 201,
    INVALID_IMAGE = 200,
    ILLEGAL_ADDRESS = 700,
    MAX_BLOCKS = 1 << 16
};

static const struct backend *const inner = &opencl_backend;
static struct driver *driver;
static struct device_info info;
static struct memory blocks[MAX_BLOCKS];
static int block_count;
static uint64_t allocated, launches;
static CUresult fault;
static _Thread_local bool has_context;
static _Thread_local struct error err;

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 0) : otherwise;
}

static CUresult state(void)
{
    return has_context ? fault : INVALID_CONTEXT;
}

CUresult cuInit(unsigned flags)
{
    return inner->list(&info, 1, &err) && !*info.problem ? 0 : CUDA_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

CUresult cuGetErrorString(CUresult code, const char **text)
{
    *text = code == ILLEGAL_ADDRESS ? "an illegal memory access" : err.message;
    return 0;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return ordinal ? INVALID_VALUE : 0;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    (void)snprintf(name, (size_t)size, "stand-in");
    return 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device)
{
    *value = which == CUDA_MAJOR ? 9 : which == CUDA_UNITS ? info.units : 0;
    return 0;
}

CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device)
{
    *size = info.largest_block;
    return 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    int rc = inner->open(0, &driver, &err);
    *context = (CUcontext)driver;
    return rc ? INVALID_VALUE : 0;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    inner->close(driver);
    return 0;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    has_context = context;
    return 0;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    *stream = (CUstream)driver;
    return state();
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    return state();
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return inner->finish(driver, &err) ? INVALID_VALUE : state();
}

/* All streams are one, so there is nothing to wait for. */
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return state();
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = must(malloc(1));
    return state();
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return event ? state() : INVALID_VALUE;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    free(event);
    return state();
}

struct callback {
    struct signal signal;
    void (*call)(CUstream stream, CUresult status, void *argument);
    void *argument;
    CUresult status;
};

static void call_back(struct signal *signal, bool failed)
{
    struct callback callback = *(struct callback *)signal;
    free(signal);
    callback.call(NULL, failed ? INVALID_VALUE : callback.status, callback.argument);
}

CUresult cuStreamAddCallback(CUstream stream, void (*call)(CUstream, CUresult, void *),
                             void *argument, unsigned flags)
{
    struct callback *callback = NEW(struct callback);
    *callback = (struct callback){{call_back}, call, argument, state()};
    return inner->signal(driver, &callback->signal, &err) ? INVALID_VALUE : 0;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    if (state())
        return state();
    if (block_count == MAX_BLOCKS || allocated + size > setting("STAND_IN_MEMORY", UINT64_MAX))
        return CUDA_OUT_OF_MEMORY;
    blocks[block_count].size = size;
    if (inner->allocate(driver, &blocks[block_count], &err))
        return CUDA_OUT_OF_MEMORY;
    allocated += size;
    *address = blocks[block_count++].address;
    return 0;
}

/* NULL unless one block holds the whole range. */
static struct memory *find_block(CUdeviceptr address, size_t size)
{
    for (struct memory *block = blocks; block < blocks + block_count; block++)
        if (address >= block->address && address + size <= block->address + block->size)
            return block;
    return NULL;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    struct memory *block = must(find_block(address, 1));
    allocated -= block->size;
    inner->release(driver, block);
    *block = blocks[--block_count];
    return state();
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size, CUstream stream)
{
    /* A block is new, so no launch uses it yet. */
    must(find_block(address, size));
    memset(memory_pointer(address), value, size);
    return state();
}

static struct memory pinned[MAX_BLOCKS];
static int pinned_count;

static struct memory *find_pinned(const void *host, size_t size)
{
    for (struct memory *range = pinned; range < pinned + pinned_count; range++)
        if ((uintptr_t)host >= range->address &&
            (uintptr_t)host + size <= range->address + range->size)
            return range;
    return NULL;
}

CUresult cuMemHostRegister_v2(void *host, size_t size, unsigned flags)
{
    if (state() || pinned_count == MAX_BLOCKS || find_pinned(host, 1))
        return INVALID_VALUE;
    pinned[pinned_count++] = (struct memory){(uintptr_t)host, size};
    return 0;
}

CUresult cuMemHostUnregister(void *host)
{
    struct memory *range = must(find_pinned(host, 1));
    *range = pinned[--pinned_count];
    return state();
}

static CUresult copy(CUdeviceptr address, struct rows rows)
{
    if (setting("STAND_IN_PINNED_ONLY", 0) && !find_pinned(rows.host, rows.rows * rows.width))
        return INVALID_VALUE;
    const struct memory *block = find_block(address, (rows.rows - 1) * rows.pitch + rows.width);
    if (state() || !block || rows.pitch < rows.width)
        return state() ? state() : INVALID_VALUE;
    rows.offset = address - block->address;
    return inner->copy(driver, block, &rows, &err) ? INVALID_VALUE : 0;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return copy(to, (struct rows){(void *)from, 0, size, 1, size, true});
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy(from, (struct rows){to, 0, size, 1, size, false});
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    if (cuStreamSynchronize(stream) || !find_block(to, size) || !find_block(from, size))
        return INVALID_VALUE;
    memcpy(memory_pointer(to), memory_pointer(from), size);
    return 0;
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *given, CUstream stream)
{
    bool to_device = given->to.memory == CUDA_ON_DEVICE;
    const struct cuda_place *device = to_device ? &given->to : &given->from,
                            *host = to_device ? &given->from : &given->to;
    if (device->memory != CUDA_ON_DEVICE || host->memory != CUDA_ON_HOST ||
        host->pitch != given->width)
        return INVALID_VALUE;
    return copy(device->device, (struct rows){(void *)host->host, 0, given->width, given->height,
                                              device->pitch, to_device});
}

struct CUmod_st {
    struct kernel *kernel;
    char *source;
    const char *arguments; /* of a raw kernel */
    int record_words;
};

static const char *find_after(const char *source, const char *text)
{
    const char *found = strstr(source, text);
    return found ? found + strlen(text) : NULL;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    if (state())
        return state();
    char *source = must(strdup(image));
    const char *words = find_after(source, "#define RECORD_WORDS");
    *module = NEW(struct CUmod_st);
    **module = (struct CUmod_st){NULL, source, find_after(source, "// arguments: "),
                                 words ? (int)strtol(words, NULL, 10) : 0};
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)module;
    if (!module->arguments && strcmp(name, "run") != 0)
        return INVALID_VALUE;
    return inner->compile(driver, module->source, module->arguments ? name : NULL, GROUP_THREADS,
                          &module->kernel, &err)
               ? INVALID_IMAGE
               : state();
}

CUresult cuModuleUnload(CUmodule module)
{
    if (module->kernel)
        inner->unload(driver, module->kernel);
    free(module->source);
    free(module);
    return state();
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    const char *arguments = ((CUmodule)function)->arguments;
    if (index >= strcspn(arguments, "l\n"))
        return INVALID_VALUE;
    *offset = 8 * index;
    *size = arguments[index] == 'a' ? 8 : (size_t)(arguments[index] - '0');
    return state();
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value)
{
    return which != CUDA_MOST_SHARED || value > 227 << 10 ? INVALID_VALUE : state();
}

static CUresult launch_raw(CUmodule module, struct raw raw, unsigned shared, void **arguments)
{
    uint64_t table[RAW_WORDS * MAX_ARGUMENTS];
    for (const char *kind = module->arguments; *kind != '\n'; kind++, raw.count++) {
        struct raw_argument *argument = &raw.arguments[raw.count];
        *argument = *kind == 'l'   ? (struct raw_argument){RAW_LOCAL}
                    : *kind == 'a' ? (struct raw_argument){RAW_ADDRESS, 8}
                                   : (struct raw_argument){RAW_VALUE, (uint32_t)(*kind - '0')};
        table[(ptrdiff_t)RAW_WORDS * raw.count] = shared;
        if (*kind != 'l')
            memcpy(table + (ptrdiff_t)RAW_WORDS * raw.count, arguments[raw.count], argument->size);
    }
    return inner->launch(driver, module->kernel, &(struct launch){.raw = &raw, .table = table},
                         NULL, 0, &err)
               ? INVALID_VALUE
               : 0;
}

/* Takes as many bytes of the table as the kernel's parameter has. */
CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned groups_y, unsigned groups_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                        CUstream stream, void **arguments, void **extra)
{
    CUmodule module = (CUmodule)function;
    if (module->arguments && !state())
        return launch_raw(
            module, (struct raw){{groups, groups_y, groups_z}, {threads, threads_y, threads_z}},
            shared, arguments);
    if (state() || !groups || threads != GROUP_THREADS ||
        groups_y * groups_z * threads_y * threads_z != 1)
        return state() ? state() : INVALID_VALUE;
    if (++launches == setting("STAND_IN_FAULT_AT", 0)) {
        fault = ILLEGAL_ADDRESS;
        return 0;
    }
    size_t record_size = (size_t)module->record_words * sizeof(u64),
           size = TABLE_CAPACITY(record_size) * record_size;
    struct launch launch = {.table = memcpy(must(malloc(size)), arguments[0], size),
                            .record_words = module->record_words};
    launch.first_group = *(const i64 *)arguments[1];
    launch.end_group = launch.first_group + groups;
    while (launch_groups(&launch, launch.record_count) < launch.end_group)
        launch.record_count++;
    /* PoCL does not mind which blocks it is told of. */
    int rc =
        inner->launch(driver, module->kernel, &launch, (const struct memory *[]){blocks}, 1, &err);
    free(launch.table);
    return rc ? INVALID_VALUE : 0;
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = 13;
    *minor = 999; /* so that no cache takes its cubins for real ones */
    return 0;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    *count = 1;
    return 0;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures)
{
    *architectures = 90;
    return 0;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names)
{
    *program = must(strdup(source));
    return 0;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    free(*program);
    return 0;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *name)
{
    return 0;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *name, const char **lowered)
{
    *lowered = name;
    return 0;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options)
{
    return setting("STAND_IN_REFUSES", 0) ? NVRTC_REFUSED : 0;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size)
{
    *size = 1;
    return 0;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
    *log = 0;
    return 0;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size)
{
    *size = strlen((char *)program) + 1;
    return 0;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
    memcpy(cubin, program, strlen((char *)program) + 1);
    return 0;
}
