/* ops/family.h: the families of operations: how each may fuse, and how its jobs become steps. */
#pragma once

#include "ir/batch.h"
#include "ir/device.h"
#include "ir/job.h"

/* Where steps go, and the device that they are for. */
struct lowering {
    struct batch *batch;
    bool gpu_shape, explain;
    const struct device_info *device;
};

struct family {
    bool elementwise;   /* the root's result is an ordinary output */
    bool inlines;       /* other jobs may compute its instructions */
    bool takes_outputs; /* its jobs may store other instructions' results on the way, and make their
                           checks */
    bool fuses_inputs;  /* a procedure whose operands all have the shape that it runs over */
    bool can_fail;      /* so it runs even if nothing reads its result */
    /* Whether a job may write this instruction to new memory, to read the old freely. NULL if
     * never. */
    bool (*can_renew)(const struct instruction *instruction);
    /* Appends the job's steps to the batch. */
    void (*lower)(struct job *job, const struct lowering *lowering);
};

extern const struct family map_family, checked_map_family, reduce_family, scan_family,
    tridiagonal_family, kernel_family, select_family, sort_family, products_family, sparse_family,
    routine_family;

const struct family *family_of(const struct instruction *instruction);
