/* ir/device.h: what the planner and the clients know about a device. */
#pragma once

#include <stdint.h>

/* Each back end has as many places. A device's *number* is its place among them all. */
enum { BACKEND_DEVICES = 32, MAX_DEVICES = 2 * BACKEND_DEVICES };

struct device_info {
    char id[32], name[128];
    char problem[500]; /* why it cannot be used, and what to install; or empty */
    bool gpu;
    bool makes_progress;   /* a group that has started goes on while others wait for it */
    bool transforms_reals; /* in the GPU shapes too, and not only complex numbers */
    int units;             /* cores or multiprocessors */
    uint64_t memory, largest_block, cache_size;
};
