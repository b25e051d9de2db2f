/* backend/opencl_routines.c: library calls on an OpenCL device. */
#include "backend/opencl_routines.h"

#include "backend/host.h"

struct host_call {
    struct routine routine;
    uint64_t addresses[ROUTINE_ADDRESSES];
    void *room;
    int threads;
};

static void CL_CALLBACK run_on_host(void *argument)
{
    struct host_call call;
    memcpy(&call, argument, sizeof call);
    host_run(&call.routine, call.addresses, call.room, call.threads);
}

static int enqueue_on_host(struct opencl_routines *routines, const struct launch *launch,
                           struct workspace *workspace, struct error *err)
{
    struct host_call call = {*launch->routine, .threads = routines->units};
    memcpy(call.addresses, launch->table + 1, sizeof call.addresses);
    if (host_prepare(launch->routine, workspace, &call.room, err))
        return err->status;
    cl_int code = clEnqueueNativeKernel(routines->queue, run_on_host, &call, sizeof call, 0, NULL,
                                        NULL, 0, NULL, NULL);
    return code ? fail(err, ERR(DEVICE), "the OpenCL driver cannot run a library's code (error %d)",
                       code)
                : 0;
}

/* A buffer that is made over SVM shares its storage. Two over one block would be undefined. */
static cl_int wrap(const struct opencl_routines *routines, const struct memory *const *memories,
                   int i, struct opencl_place *places)
{
    cl_int code;
    places[i] = (struct opencl_place){NULL, memories[i]->address, memories[i]->size};
    for (int other = 0; other < i; other++)
        if (memories[other] == memories[i])
            return clRetainMemObject(places[i].buffer = places[other].buffer);
    places[i].buffer = clCreateBuffer(routines->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                      places[i].size, memory_pointer(places[i].start), &code);
    return code;
}

int opencl_routines_call(struct opencl_routines *routines, const struct launch *launch,
                         const struct memory *const *memories, struct workspace *workspace,
                         struct error *err)
{
    const struct routine *routine = launch->routine;
    if (routines->is_cpu && (!routine->gpu_shape || routine->batches))
        return enqueue_on_host(routines, launch, workspace, err);
    if (routine->batches)
        return fail(err, ERR(DEVICE),
                    "an OpenCL GPU has no library for this. Use a CUDA device or a CPU");
    struct opencl_place places[3] = {};
    int count = op_find(routine->code)->arity, rc = 0;
    for (int i = 0; !rc && i < count; i++)
        if (wrap(routines, memories, i, places))
            rc =
                fail(err, ERR(DEVICE), "the OpenCL driver cannot make a buffer over shared memory");
    if (!rc)
        rc = routine->code == OP(MATMUL)
                 ? clblast_multiply(routines, routine, launch->table + 1, places, err)
                 : vkfft_transform(routines, &routine->transform, launch->table + 1, places, err);
    for (int i = 0; i < count && places[i].buffer; i++)
        clReleaseMemObject(places[i].buffer);
    return rc;
}

void opencl_routines_destroy(struct opencl_routines *routines)
{
    for (int i = 0; i < KEPT_TRANSFORMS; i++)
        vkfft_destroy(routines->plans.list[i].plan);
}
