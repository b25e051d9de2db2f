/* backend/opencl.c: OpenCL devices, through the ICD loader. Memory is coarse-grained SVM. */
#include <sys/mman.h>

#include "backend/backend.h"
#include "backend/opencl_routines.h"

enum { MAX_PLATFORMS = 16, MAX_OPENCL_DEVICES = 32, ALIGNMENT = 128, HUGE_PAGE = 2 << 20 };

#define OPTIONS "-cl-fp32-correctly-rounded-divide-sqrt -w"

struct driver {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue warm_up; /* the compiling threads' */
    struct tables tables;
    struct opencl_routines routines;
    bool is_cpu;
};

struct kernel {
    cl_program program;
    cl_kernel kernel;
    size_t threads;
};

static int check(cl_int code, const char *call, struct error *err)
{
    if (code == CL_SUCCESS)
        return 0;
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return fail(err, memory ? ERR(MEMORY) : ERR(DEVICE), "%s failed with OpenCL error %d", call,
                code);
}

#define CALL(err, function, ...) check(function(__VA_ARGS__), #function, (err))
#define QUERY(device, name, variable) \
    clGetDeviceInfo((device), (name), sizeof(variable), &(variable), NULL)

static int enumerate(cl_device_id *devices, int capacity)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    int count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS && count < capacity; p++) {
        cl_uint found = 0, room = (cl_uint)(capacity - count);
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, devices + count, &found) ==
            CL_SUCCESS)
            count += (int)(found < room ? found : room);
    }
    return count;
}

static const char *find_lack(cl_device_id device)
{
    cl_device_svm_capabilities svm = 0;
    cl_device_fp_config singles = 0, doubles = 0;
    cl_bool compiler = CL_FALSE;
    QUERY(device, CL_DEVICE_SVM_CAPABILITIES, svm);
    QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, singles);
    QUERY(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, compiler);
    return !compiler                                          ? "a compiler"
           : !(svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)       ? "shared virtual memory (OpenCL 2.0)"
           : !doubles                                         ? "float64"
           : !(singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) ? "correctly rounded float32 division"
           : !(singles & CL_FP_DENORM)                        ? "float32 subnormals"
                                                              : NULL;
}

static cl_device_type type_of(cl_device_id device)
{
    cl_device_type type = 0;
    QUERY(device, CL_DEVICE_TYPE, type);
    return type;
}

static int opencl_list(struct device_info *out, int capacity, struct error *problem)
{
    cl_device_id devices[MAX_OPENCL_DEVICES];
    int count = enumerate(devices, capacity < MAX_OPENCL_DEVICES ? capacity : MAX_OPENCL_DEVICES);
    if (!count)
        error_set(problem, ERR(DEVICE),
                  "no OpenCL device was found. To use the CPU, install pocl-opencl-icd; it needs a "
                  "writable cache folder ($POCL_CACHE_DIR, else ~/.cache)");
    for (int i = 0; i < count; i++) {
        cl_uint units = 1;
        char name[1024] = "";
        QUERY(devices[i], CL_DEVICE_NAME, name);
        QUERY(devices[i], CL_DEVICE_MAX_COMPUTE_UNITS, units);
        QUERY(devices[i], CL_DEVICE_GLOBAL_MEM_SIZE, out[i].memory);
        QUERY(devices[i], CL_DEVICE_MAX_MEM_ALLOC_SIZE, out[i].largest_block);
        QUERY(devices[i], CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, out[i].cache_size);
        (void)snprintf(out[i].name, sizeof out[i].name, "%.127s", name);
        out[i].units = (int)units;
        out[i].gpu = !(type_of(devices[i]) & CL_DEVICE_TYPE_CPU);
        out[i].makes_progress = !out[i].gpu;
        const char *lack = find_lack(devices[i]);
        if (lack)
            (void)snprintf(out[i].problem, sizeof out[i].problem,
                           "its OpenCL driver lacks %s. Install a newer one, or pocl-opencl-icd to "
                           "use the CPU",
                           lack);
    }
    return count;
}

static void opencl_close(struct driver *driver)
{
    opencl_routines_destroy(&driver->routines);
    tables_destroy(&driver->tables);
    if (driver->warm_up)
        clReleaseCommandQueue(driver->warm_up);
    if (driver->queue)
        clReleaseCommandQueue(driver->queue);
    if (driver->context)
        clReleaseContext(driver->context);
    free(driver);
}

static int opencl_open(int ordinal, struct driver **out, struct error *err)
{
    cl_device_id devices[MAX_OPENCL_DEVICES];
    if (ordinal >= enumerate(devices, MAX_OPENCL_DEVICES))
        return fail(err, ERR(DEVICE), "the device has gone");
    struct driver *driver = NEW(struct driver);
    cl_int code;
    driver->device = devices[ordinal];
    driver->is_cpu = type_of(driver->device) & CL_DEVICE_TYPE_CPU;
    driver->context = clCreateContext(NULL, 1, &driver->device, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        driver->queue =
            clCreateCommandQueueWithProperties(driver->context, driver->device, NULL, &code);
    if (code == CL_SUCCESS)
        driver->warm_up =
            clCreateCommandQueueWithProperties(driver->context, driver->device, NULL, &code);
    if (code != CL_SUCCESS) {
        opencl_close(driver);
        return check(code, "opening the device", err);
    }
    cl_device_svm_capabilities svm = 0;
    QUERY(driver->device, CL_DEVICE_SVM_CAPABILITIES, svm);
    driver->tables = (struct tables){driver->context, driver->queue,
                                     driver->is_cpu && svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER};
    cl_uint units = 1;
    QUERY(driver->device, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    driver->routines = (struct opencl_routines){driver->device, driver->context, driver->queue,
                                                driver->is_cpu, (int)units};
    *out = driver;
    return 0;
}

static int opencl_allocate(struct driver *driver, struct memory *memory, struct error *err)
{
    char *start = clSVMAlloc(driver->context, CL_MEM_READ_WRITE, memory->size, ALIGNMENT);
    if (!start)
        return fail(err, ERR(MEMORY), "the device has no room for %zu bytes", memory->size);
    memory->address = (uintptr_t)start;
    if (!driver->is_cpu &&
        CALL(err, clEnqueueSVMMemFill, driver->queue, start, "", 1, memory->size, 0, NULL, NULL)) {
        clSVMFree(driver->context, start);
        return err->status;
    }
    /* Huge pages take far fewer faults and TLB entries. The kernel is free to refuse. */
    size_t skipped = -memory->address % HUGE_PAGE;
    if (driver->is_cpu && memory->size >= skipped + HUGE_PAGE)
        (void)madvise(start + skipped, (memory->size - skipped) / HUGE_PAGE * HUGE_PAGE,
                      MADV_HUGEPAGE);
    return 0;
}

static void opencl_release(struct driver *driver, const struct memory *memory)
{
    clSVMFree(driver->context, memory_pointer(memory->address));
}

static void opencl_unload(struct driver *driver, struct kernel *kernel)
{
    (void)driver;
    if (kernel->kernel)
        clReleaseKernel(kernel->kernel);
    if (kernel->program)
        clReleaseProgram(kernel->program);
    free(kernel);
}

static int enqueue(cl_command_queue queue, const struct kernel *kernel, const void *table,
                   cl_long first_group, size_t groups, struct error *err)
{
    size_t size = groups * kernel->threads;
    int rc = CALL(err, clSetKernelArgSVMPointer, kernel->kernel, 0, table);
    if (!rc)
        rc = CALL(err, clSetKernelArg, kernel->kernel, 1, sizeof first_group, &first_group);
    return rc ? rc
              : CALL(err, clEnqueueNDRangeKernel, queue, kernel->kernel, 1, NULL, &size,
                     &kernel->threads, 0, NULL, NULL);
}

static int build_error(const struct driver *driver, cl_program program, struct error *err)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, driver->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = must(calloc(size + 1, 1));
    clGetProgramBuildInfo(program, driver->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(err, ERR(COMPILE), "the OpenCL compiler refused it:\n%s", log);
    free(log);
    return ERR(COMPILE);
}

static int opencl_compile(struct driver *driver, const char *source, const char *entry, int threads,
                          struct kernel **out, struct error *err)
{
    struct kernel *kernel = NEW(struct kernel);
    cl_int code;
    kernel->threads = (size_t)threads;
    kernel->program = clCreateProgramWithSource(driver->context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(kernel->program, 1, &driver->device,
                              entry ? OPTIONS " -cl-kernel-arg-info" : OPTIONS, NULL, NULL);
    if (code == CL_SUCCESS)
        kernel->kernel = clCreateKernel(kernel->program, entry ? entry : "run", &code);
    int rc = code == CL_BUILD_PROGRAM_FAILURE ? build_error(driver, kernel->program, err)
             : code == CL_INVALID_KERNEL_NAME
                 ? fail(err, ERR(COMPILE), "the source has no kernel of this name")
                 : check(code, "building a kernel", err);
    /* PoCL generates machine code at the first launch, which would hold up the device's queue. */
    if (!rc && !entry)
        rc = enqueue(driver->warm_up, kernel, NULL, -1, 1, err);
    if (!rc)
        rc = CALL(err, clFinish, driver->warm_up);
    if (rc)
        opencl_unload(driver, kernel);
    else
        *out = kernel;
    return rc;
}

static int set_raw_argument(cl_kernel kernel, cl_uint i, struct raw_argument given,
                            const uint64_t *words, struct error *err)
{
    cl_kernel_arg_address_qualifier space = 0;
    int rc = CALL(err, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                  &space, NULL);
    if (rc)
        return rc;
    bool fits = given.kind == (space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? RAW_VALUE
                               : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? RAW_LOCAL
                                                                      : RAW_ADDRESS);
    if (fits && given.kind == RAW_ADDRESS)
        return CALL(err, clSetKernelArgSVMPointer, kernel, i, memory_pointer(*words));
    if (fits && (given.kind == RAW_VALUE ? clSetKernelArg(kernel, i, given.size, words)
                                         : clSetKernelArg(kernel, i, *words, NULL)) == CL_SUCCESS)
        return 0;
    return fail(err, ERR(TYPE), RAW_MISDECLARED, (int)i + 1);
}

static int launch_raw(struct driver *driver, cl_kernel kernel, const struct launch *launch,
                      struct error *err)
{
    const struct raw *raw = launch->raw;
    cl_uint count = 0;
    cl_ulong local = 0, most_local = 0;
    size_t sizes[3], threads[3];
    int rc = CALL(err, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (!rc && count != (cl_uint)raw->count)
        return fail(err, ERR(TYPE), RAW_MISCOUNTED, (int)count, raw->count);
    for (cl_uint i = 0; !rc && i < count; i++)
        rc = set_raw_argument(kernel, i, raw->arguments[i], launch->table + (size_t)RAW_WORDS * i,
                              err);
    if (rc || CALL(err, clGetKernelWorkGroupInfo, kernel, driver->device, CL_KERNEL_LOCAL_MEM_SIZE,
                   sizeof local, &local, NULL))
        return err->status;
    /* PoCL aborts instead of refusing. */
    QUERY(driver->device, CL_DEVICE_LOCAL_MEM_SIZE, most_local);
    if (local > most_local)
        return fail(err, ERR(RANGE), "%lu bytes of local memory are over the device's %lu", local,
                    most_local);
    for (int k = 0; k < 3; k++) {
        threads[k] = raw->threads[k];
        sizes[k] = threads[k] * raw->groups[k];
    }
    cl_int code =
        clEnqueueNDRangeKernel(driver->queue, kernel, 3, NULL, sizes, threads, 0, NULL, NULL);
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE)
        return fail(err, ERR(RANGE),
                    "the device cannot run it in groups of (%zu, %zu, %zu) threads", threads[0],
                    threads[1], threads[2]);
    return check(code, "clEnqueueNDRangeKernel", err);
}

static int opencl_launch(struct driver *driver, struct kernel *kernel, const struct launch *launch,
                         const struct memory *const *memories, int count, struct error *err)
{
    if (launch->raw)
        return launch_raw(driver, kernel->kernel, launch, err);
    void **pointers = must(calloc((size_t)count + 1, sizeof *pointers));
    for (int i = 0; i < count; i++)
        pointers[i] = memory_pointer(memories[i]->address);
    int rc = !count ? 0
                    : CALL(err, clSetKernelExecInfo, kernel->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                           (size_t)count * sizeof pointers[0], pointers);
    free(pointers);
    if (rc)
        return rc;

    void *table = NULL;
    size_t size = (size_t)launch->record_count * (size_t)launch->record_words * sizeof(uint64_t);
    rc = CALL(err, tables_put, &driver->tables, launch->table, size, &table);
    return rc ? rc
              : enqueue(driver->queue, kernel, table, launch->first_group,
                        (size_t)(launch->end_group - launch->first_group), err);
}

static int opencl_call(struct driver *driver, const struct launch *launch,
                       const struct memory *const *memories, struct workspace *workspace,
                       struct error *err)
{
    return opencl_routines_call(&driver->routines, launch, memories, workspace, err);
}

/* SVM has no pitched copy, but a buffer made over it shares its storage. */
static int copy_pitched(struct driver *driver, const struct memory *memory, const struct rows *rows,
                        struct error *err)
{
    cl_int code;
    cl_mem buffer = clCreateBuffer(driver->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   memory->size, memory_pointer(memory->address), &code);
    if (code != CL_SUCCESS)
        return check(code, "clCreateBuffer", err);
    const size_t origin[] = {rows->offset, 0, 0}, start[] = {0, 0, 0},
                 region[] = {rows->width, rows->rows, 1};
    int rc = rows->to_device
                 ? CALL(err, clEnqueueWriteBufferRect, driver->queue, buffer, CL_FALSE, origin,
                        start, region, rows->pitch, 0, rows->width, 0, rows->host, 0, NULL, NULL)
                 : CALL(err, clEnqueueReadBufferRect, driver->queue, buffer, CL_FALSE, origin,
                        start, region, rows->pitch, 0, rows->width, 0, rows->host, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    return rc;
}

static int opencl_copy(struct driver *driver, const struct memory *memory, const struct rows *rows,
                       struct error *err)
{
    if (rows->rows > 1)
        return copy_pitched(driver, memory, rows, err);
    void *device = memory_pointer(memory->address + rows->offset);
    return CALL(err, clEnqueueSVMMemcpy, driver->queue, CL_FALSE,
                rows->to_device ? device : rows->host, rows->to_device ? rows->host : device,
                rows->width, 0, NULL, NULL);
}

static void CL_CALLBACK on_marker(cl_event event, cl_int status, void *argument)
{
    struct signal *signal = argument;
    (void)event;
    signal->done(signal, status < 0);
}

static int opencl_signal(struct driver *driver, struct signal *signal, struct error *err)
{
    cl_event event;
    int rc = CALL(err, clEnqueueMarkerWithWaitList, driver->queue, 0, NULL, &event);
    if (rc)
        return rc;
    rc = CALL(err, clFlush, driver->queue);
    if (!rc)
        rc = CALL(err, clSetEventCallback, event, CL_COMPLETE, on_marker, signal);
    clReleaseEvent(event);
    return rc;
}

static int opencl_finish(struct driver *driver, struct error *err)
{
    return CALL(err, clFinish, driver->queue);
}

const struct backend opencl_backend = {
    .name = "opencl",
    .list = opencl_list,
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .compile = opencl_compile,
    .unload = opencl_unload,
    .launch = opencl_launch,
    .call = opencl_call,
    .copy = opencl_copy,
    .signal = opencl_signal,
    .finish = opencl_finish,
};
