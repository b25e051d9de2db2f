/* backend/opencl_routines.h: library calls on an OpenCL device. A CPU runs the host's libraries in
 * its queue, and a GPU runs CLBlast and VkFFT. */
#pragma once

#include "backend/backend.h"
#include "backend/opencl_tables.h"

/* The back end sets the first five members, and the rest starts as zeros. */
struct opencl_routines {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool is_cpu;
    int units;
    struct transforms plans;
};

/* A place in SVM, as the libraries take it. */
struct opencl_place {
    cl_mem buffer;
    uint64_t start; /* the buffer's address */
    size_t size;
};

int opencl_routines_call(struct opencl_routines *routines, const struct launch *launch,
                         const struct memory *const *memories, struct workspace *workspace,
                         struct error *err);
/* No call may be pending. */
void opencl_routines_destroy(struct opencl_routines *routines);

int clblast_multiply(struct opencl_routines *routines, const struct routine *routine,
                     const uint64_t *addresses, const struct opencl_place *places,
                     struct error *err);
int vkfft_transform(struct opencl_routines *routines, const struct transform *transform,
                    const uint64_t *addresses, struct opencl_place *places, struct error *err);
/* Accepts NULL. */
void vkfft_destroy(void *plan);
