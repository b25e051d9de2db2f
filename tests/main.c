/* tests/main.c: starts the daemons that the tests share, runs the tests, and checks that the
 * daemons came through unharmed. */
#include <criterion/options.h>
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/daemon.h"
#include "tests/support/fixture.h"

/* A worker that dies is replaced, so only the log tells. */
static bool stop_unharmed(struct daemon *daemon)
{
    bool harmed = daemon_logged(daemon, "strided: worker");
    if (harmed)
        daemon_print_log(daemon);
    return daemon_stop(daemon) && !harmed;
}

static bool compile_with_nvrtc(char *folder)
{
    char *words[] = {(char *)built("tests/compile"), folder, NULL};
    pid_t child;
    int status;
    if (posix_spawn(&child, words[0], NULL, NULL, words, environ))
        errx(EXIT_FAILURE, "%s cannot be started", words[0]);
    return waitpid(child, &status, 0) == child && !status;
}

/* criterion looks this up by name, to run a test in its place. */
__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    struct criterion_test_set *tests = criterion_initialize();
    if (!criterion_handle_args(argc, argv, true))
        return EXIT_SUCCESS;
    char kernels[] = "/tmp/strided-kernels-XXXXXX", libraries[4200];
    if (!mkdtemp(kernels))
        err(EXIT_FAILURE, "%s", kernels);
    (void)snprintf(libraries, sizeof libraries, "LD_LIBRARY_PATH=%s", built("tests/stand-in"));

    setenv("CACHE_DIRECTORY", kernels, true);
    setenv("STRIDE_TEST_BODIES", kernels, true);

    /* PoCL compiles one kernel at a time, so each shape gets a process. CUDA runs only the GPU
     * shapes, so those go through NVRTC. */
    const char *dumping[] = {"--dump-kernels", kernels, NULL};
    struct daemon real, gpu_shape, stand_in, interpreter;
    daemon_start(&real, "bin/strided", NULL, NULL);
    daemon_start(&gpu_shape, "bin/strided", dumping, NULL);
    daemon_start(&stand_in, "bin/strided", dumping, (const char *[]){libraries, NULL});
    daemon_start(&interpreter, "tests/interpreter", NULL, NULL);
    setenv("STRIDE_URL", real.url, true);
    setenv(GPU_SHAPE_URL, gpu_shape.url, true);
    setenv(STAND_IN_URL, stand_in.url, true);
    setenv(INTERPRETER_URL, interpreter.url, true);
    unsetenv("STRIDE_FUSE");
    unsetenv("STRIDE_BATCH");
    unsetenv("STRIDE_EXPLAIN");

    bool passed = criterion_run_all_tests(tests);
    criterion_finalize(tests);
    passed &= stop_unharmed(&real);
    passed &= stop_unharmed(&gpu_shape);
    passed &= stop_unharmed(&stand_in);
    passed &= stop_unharmed(&interpreter);
    passed &= compile_with_nvrtc(kernels);
    remove_folder(kernels);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
