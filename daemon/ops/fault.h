/* ops/fault.h: reads the status that report_fault in kernels/launch.h has written. */
#pragma once

#include "ir/batch.h"

/* A user's kernel can write anything there, so no member can be trusted as an index. */
struct fault {
    int64_t item, value;
    int cause;
};

static inline struct fault fault_read(const int64_t *status)
{
    const uint64_t low = (1U << FAULT_BITS) - 1;
    uint64_t value = 0;
    for (int w = STATUS_WORDS - 1; w; w--)
        value = value << FAULT_BITS | ((uint64_t)status[w] & low);
    return (struct fault){(*status & INT64_MAX) >> FAULT_BITS, (int64_t)value,
                          (int)((uint64_t)*status & low)};
}
