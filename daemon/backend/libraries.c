/* backend/libraries.c: the libraries that are loaded when they are first needed. */
#include "backend/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>

#include "ir/host.h"
#include "proto/util.h"

int library_load(struct library *library, struct error *err)
{
    if (!library->handle)
        library->handle = dlopen(library->file, RTLD_NOW);
    return library->handle ? 0
                           : fail(err, ERR(DEVICE), "%s. Install %s", dlerror(), library->package);
}

void *library_function(const struct library *library, const char *format, ...)
{
    char name[80];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(name, sizeof name, format, args);
    va_end(args);
    return must(dlsym(library->handle, name));
}

void *library_open_cuda(const char *name, int version)
{
    const char *homes[] = {NULL, getenv("CUDA_HOME"), "/usr/local/cuda"};
    void *library = NULL;
    for (int i = 0; !library && i < COUNT_OF(homes); i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s%slib%s.so.%d", homes[i] ? homes[i] : "",
                       homes[i] ? "/lib64/" : "", name, version);
        /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the operator sets CUDA_HOME. */
        library = dlopen(path, RTLD_NOW);
    }
    return library;
}

const void *library_number(enum type type, bool one)
{
    static const alignas(16) float singles[2][2] = {{0}, {1}};
    static const alignas(16) double doubles[2][2] = {{0}, {1}};
    return type_component(type) == TYPE_F32 ? (const void *)singles[one] : doubles[one];
}

void **transforms_find(struct transforms *transforms, const struct transform *key, int variant,
                       void **evicted)
{
    struct kept_transform *list = transforms->list, found = {*key, variant};
    int at = 0;
    while (at < KEPT_TRANSFORMS &&
           (list[at].variant != variant || memcmp(&list[at].key, key, sizeof *key) != 0))
        at++;
    *evicted = at < KEPT_TRANSFORMS ? NULL : list[--at].plan;
    found.plan = *evicted ? NULL : list[at].plan;
    memmove(list + 1, list, (size_t)at * sizeof *list);
    *list = found;
    return &list->plan;
}
