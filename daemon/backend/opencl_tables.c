/* backend/opencl_tables.c: memory for launches' tables. */
#include "backend/opencl_tables.h"

#include "ir/host.h"
#include "proto/util.h"

enum { ALIGNMENT = 128 };

struct sheet {
    STAILQ_ENTRY(sheet) link;
    cl_event read; /* complete once every launch that it has served is over */
    char *device;
    char staged[]; /* unless the memory is coherent */
};

static bool is_free(const struct sheet *sheet)
{
    cl_int status = CL_QUEUED;
    clGetEventInfo(sheet->read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status == CL_COMPLETE;
}

static cl_int open_sheet(struct tables *tables)
{
    struct sheet *sheet = tables->open;
    cl_int code = sheet ? clEnqueueMarkerWithWaitList(tables->queue, 0, NULL, &sheet->read) : 0;
    if (code != CL_SUCCESS)
        return code;
    if (STAILQ_EMPTY(&tables->full))
        STAILQ_INIT(&tables->full);
    if (sheet)
        STAILQ_INSERT_TAIL(&tables->full, sheet, link);
    tables->open = NULL;
    tables->used = 0;

    sheet = STAILQ_FIRST(&tables->full);
    if (sheet && is_free(sheet)) {
        STAILQ_REMOVE_HEAD(&tables->full, link);
        clReleaseEvent(sheet->read);
        tables->open = sheet;
        return CL_SUCCESS;
    }
    char *device = clSVMAlloc(
        tables->context, CL_MEM_READ_WRITE | (tables->coherent ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0),
        MAX_TABLE_BYTES, ALIGNMENT);
    if (!device)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    tables->open = must(malloc(sizeof *sheet + (tables->coherent ? 0 : MAX_TABLE_BYTES)));
    tables->open->device = device;
    return CL_SUCCESS;
}

cl_int tables_put(struct tables *tables, const void *table, size_t size, void **out)
{
    cl_int code = tables->open && tables->used + size <= MAX_TABLE_BYTES ? 0 : open_sheet(tables);
    if (code != CL_SUCCESS)
        return code;
    *out = tables->open->device + tables->used;
    void *host = memcpy(tables->coherent ? *out : tables->open->staged + tables->used, table, size);
    tables->used += (size_t)round_up((int64_t)size, ALIGNMENT);
    return tables->coherent
               ? CL_SUCCESS
               : clEnqueueSVMMemcpy(tables->queue, CL_FALSE, *out, host, size, 0, NULL, NULL);
}

static void destroy_sheet(const struct tables *tables, struct sheet *sheet)
{
    clSVMFree(tables->context, sheet->device);
    free(sheet);
}

void tables_destroy(struct tables *tables)
{
    if (tables->open)
        destroy_sheet(tables, tables->open);
    for (struct sheet *sheet = STAILQ_FIRST(&tables->full), *next; sheet; sheet = next) {
        next = STAILQ_NEXT(sheet, link);
        clReleaseEvent(sheet->read);
        destroy_sheet(tables, sheet);
    }
}
