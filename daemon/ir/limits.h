/* ir/limits.h: what the operator allows a tenant. docs/strided.conf.5.md describes each. */
#pragma once

#include <stdint.h>

/* Bytes, or if those are 0, a share of what there is. */
struct amount {
    uint64_t bytes;
    double share;
};

struct limits {
    bool allowed, kernels;
    int sessions;
    char devices[200];           /* ids, each between spaces; or empty for all */
    struct amount device_memory; /* all zeros leaves a margin of each device to others */
    struct amount host_memory;
    uint64_t kept;
    double launch_time, idle_time; /* seconds */
};

static inline uint64_t amount_of(struct amount amount, uint64_t total)
{
    return amount.bytes ? amount.bytes : (uint64_t)(amount.share * (double)total);
}
