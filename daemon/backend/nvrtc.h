/* backend/nvrtc.h: NVIDIA's run-time compiler. Needs no GPU and no driver. */
#pragma once

#include "proto/error.h"

/* Loads the newest NVRTC that a driver for this major version of CUDA can run. Call before the
 * others, on one thread. */
int nvrtc_load(int newest_major, struct error *err);
/* The newest architecture that NVRTC knows and that runs on this one; 90 stands for sm_90. */
int nvrtc_choose_architecture(int device, int *out, struct error *err);
/* Its version and our options. */
void nvrtc_describe(char *out, size_t size);

struct cubin {
    char *image;
    const char *symbol; /* of the kernel; it follows the image, in the same memory */
};

/* Any thread. entry is a raw kernel's name in C++, or NULL. On success the caller frees the image.
 */
int nvrtc_compile(const char *source, const char *entry, int architecture, struct cubin *out,
                  struct error *err);
