/* backend/libraries.h: the libraries that are loaded when they are first needed, and stay. Any
 * thread. */
#pragma once

#include "ir/routine.h"

struct library {
    const char *file, *package;
    void *_Atomic handle;
};

/* The error says what to install. */
int library_load(struct library *library, struct error *err);
/* A function of a loaded library. It must be there. */
[[gnu::format(printf, 2, 3)]] void *library_function(const struct library *library,
                                                     const char *format, ...);
/* libNAME.so.VERSION from the usual places or from a CUDA toolkit; or NULL. */
void *library_open_cuda(const char *name, int version);

/* The letter of a type in BLAS and LAPACK. */
static inline char library_letter(enum type type)
{
    return "sdcz"[type - TYPE_F32];
}

/* 0 or 1, as the type or its complex form. */
const void *library_number(enum type type, bool one);

/* Memory on the device for one call, under the tenant's quota. */
struct workspace {
    /* At most once. */
    int (*take)(struct workspace *workspace, uint64_t size, uint64_t *address, struct error *err);
};

/* The latest plans of a library for transforms, newest first. All zeros is empty. */
enum { KEPT_TRANSFORMS = 16 };
struct transforms {
    struct kept_transform {
        struct transform key;
        int variant;
        void *plan; /* NULL until its user has made it */
    } list[KEPT_TRANSFORMS];
};

/* The place for a plan. Sets *evicted to one that the caller must destroy, or to NULL. */
void **transforms_find(struct transforms *transforms, const struct transform *key, int variant,
                       void **evicted);
