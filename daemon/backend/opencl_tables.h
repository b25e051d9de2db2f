/* backend/opencl_tables.h: memory for launches' tables, reused so that a launch allocates none. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <sys/queue.h>

enum { MAX_TABLE_BYTES = 1 << 20 };

/* All zeros but for the first three is empty. */
struct tables {
    cl_context context;
    cl_command_queue queue;
    bool coherent;             /* the device sees the host's writes to fine-grained memory */
    STAILQ_HEAD(, sheet) full; /* oldest first */
    struct sheet *open;
    size_t used;
};

/* Copies a table to where the queue's next launch can read it. */
cl_int tables_put(struct tables *tables, const void *table, size_t size, void **out);
/* The queue must be idle. */
void tables_destroy(struct tables *tables);
