/* interpreter/bodies.c: launches whose body is source text go to PoCL. */
#include "tests/interpreter/bodies.h"

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

/* The real back end, under another name. */
#define opencl_backend pocl_backend
#include "backend/opencl.c" /* NOLINT(bugprone-suspicious-include) */

static struct driver *pocl;

static void open_pocl(void)
{
    struct error err;
    must(opencl_open(0, &pocl, &err) ? NULL : pocl);
}

/* For NVRTC: see tests/main.c. */
static void dump(const char *source)
{
    const char *folder = getenv("STRIDE_TEST_BODIES");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/XXXXXX.cl", folder ? folder : "");
    int fd = folder ? mkstemps(path, strlen(".cl")) : -1;
    if (fd >= 0 && (dprintf(fd, "%s", source) < 0 || close(fd)))
        abort();
}

int bodies_compile(const char *source, int threads, struct kernel **out, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *out = NULL;
    if (!strstr(source, "stride_body"))
        return 0;
    if (threads > 1)
        dump(source);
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
