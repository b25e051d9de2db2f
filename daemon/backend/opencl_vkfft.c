/* backend/opencl_vkfft.c: transforms on an OpenCL GPU. */
#include "backend/opencl_routines.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

struct vkfft_plan {
    VkFFTApplication application;
    uint64_t size; /* which the application points to */
};

void vkfft_destroy(void *plan)
{
    if (plan)
        deleteVkFFT(&((struct vkfft_plan *)plan)->application);
    free(plan);
}

static VkFFTResult make_plan(struct opencl_routines *routines, const struct transform *transform,
                             void **out)
{
    struct vkfft_plan *plan = NEW(struct vkfft_plan);
    VkFFTConfiguration configuration = {
        .numberBatches = (uint64_t)transform->batches,
        .device = &routines->device,
        .context = &routines->context,
        .bufferSize = &plan->size,
        .inputBufferSize = &plan->size,
        .isInputFormatted = true,
        .specifyOffsetsAtLaunch = true,
        .doublePrecision = transform->type == TYPE_C128,
        .useLUT = true, /* A GPU's own sines are too rough. */
        .makeForwardPlanOnly = !transform->inverse,
        .makeInversePlanOnly = (uint64_t)transform->inverse,
    };
    plan->size = configuration.numberBatches * (uint64_t)type_info[transform->type].size;
    for (int64_t k = transform->rank - 1; k >= 0; k--) {
        if (transform->lengths[k] > 1)
            configuration.size[configuration.FFTdim++] = (uint64_t)transform->lengths[k];
        plan->size *= (uint64_t)transform->lengths[k];
    }
    VkFFTResult code = initializeVkFFT(&plan->application, configuration);
    if (code)
        free(plan);
    *out = code ? NULL : plan;
    return code;
}

int vkfft_transform(struct opencl_routines *routines, const struct transform *transform,
                    const uint64_t *addresses, struct opencl_place *places, struct error *err)
{
    void *evicted, **plan = transforms_find(&routines->plans, transform, 0, &evicted);
    vkfft_destroy(evicted);
    VkFFTResult code = *plan ? VKFFT_SUCCESS : make_plan(routines, transform, plan);
    if (!code)
        code =
            VkFFTAppend(&((struct vkfft_plan *)*plan)->application, transform->inverse ? 1 : -1,
                        &(VkFFTLaunchParams){.commandQueue = &routines->queue,
                                             .buffer = &places[0].buffer,
                                             .inputBuffer = &places[1].buffer,
                                             .bufferOffset = addresses[0] - places[0].start,
                                             .inputBufferOffset = addresses[1] - places[1].start});
    return code ? fail(err, ERR(DEVICE), "VkFFT failed with error %d", code) : 0;
}
