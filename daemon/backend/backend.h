/* backend/backend.h: memory, programs, launches and library calls on one kind of device. No
 * operation's logic.
 *
 * A device runs what it is given in order. Only its queue's thread calls these, but for compile. */
#pragma once

#include "backend/libraries.h"
#include "ir/batch.h"
#include "ir/device.h"

/* Each back end defines its own. */
struct driver;
struct kernel;

struct memory {
    uint64_t address;
    size_t size;
};

/* Between dense host memory and `rows` of `width` bytes on the device, `pitch` apart. */
struct rows {
    void *host;
    size_t offset, width, rows, pitch;
    bool to_device;
};

/* The back end calls `done` once, on any thread, when all earlier work has ended. */
struct signal {
    void (*done)(struct signal *signal, bool failed);
};

struct backend {
    const char *name;
    /* Fills one entry for each device and returns how many; or none, and says why in *problem. */
    int (*list)(struct device_info *out, int capacity, struct error *problem);
    int (*open)(int ordinal, struct driver **out, struct error *err);
    void (*close)(struct driver *driver);

    /* Fails with ERR(MEMORY) if the device is full. The bytes may be stale, but never another
     * process's. */
    int (*allocate)(struct driver *driver, struct memory *memory, struct error *err);
    /* No work that uses it may be pending. */
    void (*release)(struct driver *driver, const struct memory *memory);

    /* NULL, or lets the device reach host memory directly, until unpin. False if it cannot. */
    bool (*pin)(struct driver *driver, void *host, size_t size);
    void (*unpin)(struct driver *driver, void *host);

    /* Any thread. entry is the name of a raw kernel, or NULL for one of ours with so many threads.
     * Fails with ERR(COMPILE) if the compiler refuses the source. */
    int (*compile)(struct driver *driver, const char *source, const char *entry, int threads,
                   struct kernel **out, struct error *err);
    /* No launch of it may be pending. */
    void (*unload)(struct driver *driver, struct kernel *kernel);

    /* Runs the launch's range of groups. The table holds addresses, all within the given memories,
     * and is copied before this returns.
     */
    int (*launch)(struct driver *driver, struct kernel *kernel, const struct launch *launch,
                  const struct memory *const *memories, int count, struct error *err);
    /* Runs a launch that is a library call. Operand i lies in memories[i]. */
    int (*call)(struct driver *driver, const struct launch *launch,
                const struct memory *const *memories, struct workspace *workspace,
                struct error *err);
    /* The host memory must live until a later signal. */
    int (*copy)(struct driver *driver, const struct memory *memory, const struct rows *rows,
                struct error *err);
    int (*signal)(struct driver *driver, struct signal *signal, struct error *err);
    /* Waits for all work. A failure means that the device is lost. */
    int (*finish)(struct driver *driver, struct error *err);
};

#define RAW_MISCOUNTED "the source has %d parameters, and %d are declared"
#define RAW_MISDECLARED "parameter %d has another kind or size in the source than is declared"

extern const struct backend cuda_backend, opencl_backend;
