/* cuda/compile.c: puts generated kernels through NVRTC, as the CUDA back end would.
 *
 * Usage: compile FOLDER */
#include <glob.h>
#include <limits.h>

#include "backend/nvrtc.h"
#include "ir/host.h"

enum { NEWEST_MAJOR = 20, HOPPER = 90 };

static bool compile_file(const char *path)
{
    FILE *file = must(fopen(path, "re"));
    char *source = NULL;
    struct cubin cubin;
    struct error err = {.message = "it is empty"};
    bool compiled = getdelim(&source, &(size_t){0}, 0, file) > 0 &&
                    !nvrtc_compile(source, NULL, HOPPER, &cubin, &err);
    if (compiled)
        free(cubin.image);
    else
        (void)fprintf(stderr, "%s: %s\n", path, err.message);
    free(source);
    (void)fclose(file);
    return compiled;
}

int main(int argc, char **argv)
{
    struct error err;
    if (argc != 2)
        return EXIT_FAILURE;
    if (nvrtc_load(NEWEST_MAJOR, &err)) {
        puts("Skipped compiling the kernels as CUDA: there is no NVRTC.");
        return EXIT_SUCCESS;
    }
    char pattern[PATH_MAX];
    glob_t sources = {0};
    size_t compiled = 0;
    (void)snprintf(pattern, sizeof pattern, "%s/*.cl", argv[1]);
    glob(pattern, 0, NULL, &sources);
#pragma omp parallel for schedule(dynamic) reduction(+ : compiled)
    for (size_t i = 0; i < sources.gl_pathc; i++)
        compiled += compile_file(sources.gl_pathv[i]);
    printf("NVRTC compiled %zu of %zu kernels for sm_%d.\n", compiled, sources.gl_pathc, HOPPER);
    bool all = compiled == sources.gl_pathc;
    globfree(&sources);
    return all ? EXIT_SUCCESS : EXIT_FAILURE;
}
