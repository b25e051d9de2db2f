/* interpreter/bodies.c: launches whose body is source text go to PoCL. */
#include "tests/interpreter/bodies.h"

#include <pthread.h>

/* The real back end, under another name. */
#define opencl_backend pocl_backend
#include "backend/opencl.c" /* NOLINT(bugprone-suspicious-include) */

static struct driver *pocl;

static void open_pocl(void)
{
    struct error err;
    must(opencl_open(0, &pocl, &err) ? NULL : pocl);
}

int bodies_compile(const char *source, int threads, struct kernel **out, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *out = NULL;
    if (!strstr(source, "stride_body"))
        return 0;
    pthread_once(&once, open_pocl);
    return opencl_compile(pocl, source, NULL, threads, out, err);
}

void bodies_unload(struct kernel *kernel)
{
    opencl_unload(pocl, kernel);
}

int bodies_launch(struct kernel *kernel, const struct launch *launch, struct error *err)
{
    int rc = opencl_launch(pocl, kernel, launch, NULL, 0, err);
    return rc ? rc : opencl_finish(pocl, err);
}
