/* bench/growth.c: how cost grows with the load, and what a start costs. */
#include "tests/bench/growth.h"

#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/timing.h"

struct load {
    const stride_options *options;
    void (*run)(const stride_options *options, long size);
    long size;
};

static void finish(stride_session *s)
{
    if (stride_sync(s))
        errx(EXIT_FAILURE, "%s", stride_error(s));
    stride_close(s);
}

static void step(stride_array u, long steps)
{
    while (steps--) {
        stride_scope scope = stride_begin(u.session);
        stride_assign(stride_at(u, "1:-1"),
                      stride_multiply(0.5, stride_add(stride_at(u, ":-2"), stride_at(u, "2:"))));
        stride_end(scope);
    }
}

static stride_array start(const stride_options *options)
{
    return stride_ones(stride_connect_with(options), STRIDE_F32, STRIDE_SHAPE(256));
}

static void take_steps(const stride_options *options, long size)
{
    stride_array u = start(options);
    step(u, size);
    finish(u.session);
}

static void hold_arrays(const stride_options *options, long size)
{
    stride_array u = start(options);
    while (size--)
        stride_add(u, 1);
    finish(u.session);
}

static void hold_sessions(const stride_options *options, long size)
{
    stride_session *s = start(options).session;
    stride_flush(s);
    if (size > 1)
        hold_sessions(options, size - 1);
    finish(s);
}

static void run_load(void *argument, long count)
{
    const struct load *load = argument;
    while (count--)
        load->run(load->options, load->size);
}

static long first_number(const char *path)
{
    char text[100] = "";
    FILE *file = fopen(path, "re");
    if (!file || !fgets(text, sizeof text, file))
        err(EXIT_FAILURE, "%s", path);
    (void)fclose(file);
    return strtol(text, NULL, 10);
}

/* Its address space, which a leak or a growing table enlarges. */
static double worker_mebibytes(const struct daemon *daemon)
{
    char path[100];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/children", daemon->pid, daemon->pid);
    (void)snprintf(path, sizeof path, "/proc/%ld/statm", first_number(path));
    return (double)(first_number(path) * getpagesize()) / 0x1p20;
}

static void watch_memory(const struct daemon *daemon, const stride_options *options)
{
    enum { STEPS = 1000000 };
    stride_array u = start(options);
    step(u, STEPS / 10);
    stride_sync(u.session);
    double before = worker_mebibytes(daemon);
    step(u, STEPS);
    stride_sync(u.session);
    printf("a loop of %d steps grows the worker by %.1f MiB\n", STEPS,
           worker_mebibytes(daemon) - before);
    finish(u.session);
}

void growth_run(const struct daemon *daemon, const stride_options *options)
{
    static const char *const names[] = {"steps", "live arrays", "sessions"};
    struct load loads[] = {
        {options, take_steps, 2000}, {options, hold_arrays, 3000}, {options, hold_sessions, 100}};
    for (int i = 0; i < 3; i++) {
        struct load tenfold = {options, loads[i].run, 10 * loads[i].size};
        struct timed timed[] = {{run_load, &loads[i]}, {run_load, &tenfold}};
        timing_measure(timed, 2);
        printf("%ld %s take %.1fx the time of %ld\n", tenfold.size, names[i],
               timed[1].seconds / timed[0].seconds, loads[i].size);
    }
    watch_memory(daemon, options);

    struct load first = {&(stride_options){.url = "private:", .device = options->device},
                         take_steps, 1};
    struct timed timed = {run_load, &first};
    timing_measure(&timed, 1);
    printf("a private daemon's start, first step and end, with its kernels on disk: %.0f ms\n",
           1e3 * timed.seconds);
    /* The daemon's folder is new, and the private one is the last to start. */
    setenv("CACHE_DIRECTORY", daemon->folder, true);
    setenv("POCL_CACHE_DIR", daemon->folder, true);
    double start = omp_get_wtime();
    run_load(&first, 1);
    printf("the same with none on disk: %.0f ms\n", 1e3 * (omp_get_wtime() - start));
}
