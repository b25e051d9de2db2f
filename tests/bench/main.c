/* bench/main.c: times each case beside the device's copy bandwidth and the installed peers.
 *
 * Usage: bench [-s SIDE] [CASE]...   (a case may be a pattern, and so are "transfers",
 * "libraries", "scheduler" and "remote") */
#include <err.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/bench/libraries.h"
#include "tests/bench/peers.h"
#include "tests/bench/remote.h"
#include "tests/bench/scheduler.h"
#include "tests/bench/timing.h"

enum { SMALL_SIDE = 63, LEAST_LARGE_BYTES = 128 << 20, HUGE_PAGE = 2 << 20 };

struct bench {
    stride_session *session;
    bool gpu;
    char **names; /* of the cases to run, up to NULL; if there are none, all */
    struct host host;
    float *result;
    const struct bench_case *current;
    stride_array inputs[2]; /* the host's a and b, on the device */
    stride_array a, b;      /* the current case's copies */
    double copy_rate;       /* bytes a second: the best that anyone has shown */
};

static void check(const struct bench *bench, stride_status status)
{
    if (status)
        errx(EXIT_FAILURE, "%s", stride_error(bench->session));
}

static bool is_wanted(const struct bench *bench, const char *name)
{
    bool wanted = !*bench->names;
    for (char **given = bench->names; *given; given++)
        wanted |= !fnmatch(*given, name, 0);
    return wanted;
}

static size_t host_bytes(const struct host *host)
{
    return (size_t)(host->side * host->side) * sizeof(float);
}

/* On huge pages, as the daemon's memory and NumPy's are. */
static float *random_array(const struct host *host)
{
    size_t size = (host_bytes(host) / HUGE_PAGE + 1) * HUGE_PAGE;
    float *array = aligned_alloc(HUGE_PAGE, size);
    if (!array)
        err(EXIT_FAILURE, "%zu bytes", size);
    madvise(array, size, MADV_HUGEPAGE);
    for (size_t i = 0; i < size / sizeof *array; i++)
        array[i] = 0.5F + (float)drand48();
    return array;
}

static stride_array upload(const struct bench *bench, const float *data)
{
    return stride_upload(bench->session, data, STRIDE_F32,
                         STRIDE_SHAPE(bench->host.side, bench->host.side));
}

static stride_array run_once(const struct bench *bench)
{
    stride_scope scope = stride_begin(bench->session);
    return stride_end_with(scope, bench->current->run(bench->a, bench->b));
}

/* The flush makes the daemon store each result, which it would otherwise drop unread. */
static void run_strided(void *argument, long count)
{
    const struct bench *bench = argument;
    while (count--) {
        stride_array result = run_once(bench);
        stride_flush(bench->session);
        stride_free(result);
    }
    check(bench, stride_sync(bench->session));
}

static void run_loop(void *argument, long count)
{
    const struct bench *bench = argument;
    while (count--)
        bench->current->loop(&bench->host);
}

static void compare_with_loop(struct bench *bench)
{
    stride_layout layout;
    stride_array result = run_once(bench);
    check(bench, stride_describe(result, &layout));
    check(bench, stride_read(result, bench->result, host_bytes(&bench->host)));
    run_loop(bench, 1);
    for (int64_t i = 0; i < layout.count; i++)
        if (!(fabsf(bench->result[i] - bench->host.out[i]) <=
              bench->current->tolerance * fabsf(bench->result[i])))
            errx(EXIT_FAILURE, "%s: element %lld is %.9g, and the loop's %.9g",
                 bench->current->name, (long long)i, bench->result[i], bench->host.out[i]);
    stride_free(result);
}

static void run_case(struct bench *bench, const struct bench_case *current)
{
    stride_scope scope = stride_begin(bench->session);
    bench->current = current;
    bench->a = stride_astype(bench->inputs[0], current->type);
    bench->b = stride_astype(bench->inputs[1], current->type);
    double bytes = current->prepare
                       ? current->prepare(bench->a)
                       : current->traffic * (double)(bench->host.side * bench->host.side) *
                             (double)stride_type_size(current->type);
    if (current->loop)
        compare_with_loop(bench);
    struct timed timed[] = {{run_strided, bench}, {run_loop, bench}};
    struct peer_time peers[1 + MAX_PEERS];
    int count = current->loop && !bench->gpu;
    timing_measure(timed, 1 + count);
    stride_end(scope);
    check(bench, stride_sync(bench->session));
    peers[0] = current->one_thread ? (struct peer_time){"one thread", timed[1].seconds}
                                   : (struct peer_time){"OpenMP", timed[1].seconds};
    count += current->one_thread ? 0 : peers_time(current, bench->host.side, peers + count);

    double ours = timed[0].seconds, best = ours;
    for (int i = 0; i < count; i++)
        best = fmin(best, peers[i].seconds);
    if (current == bench_cases)
        bench->copy_rate = bytes / best;
    printf("%-16s %-8s %10.4f %7.1f %6.0f%% ", current->name, stride_type_name(current->type),
           1e3 * ours, 1e-9 * bytes / ours, 100 * bytes / ours / bench->copy_rate);
    for (int i = 0; i < count; i++)
        printf(" %5.2fx %s", peers[i].seconds / ours, peers[i].name);
    putchar('\n');
}

static void run_write(void *argument, long count)
{
    const struct bench *bench = argument;
    while (count--)
        stride_write(bench->b, bench->host.a, host_bytes(&bench->host));
    check(bench, stride_sync(bench->session));
}

static void run_read(void *argument, long count)
{
    const struct bench *bench = argument;
    while (count--)
        check(bench, stride_read(bench->b, bench->result, host_bytes(&bench->host)));
}

static void run_memcpy(void *argument, long count)
{
    const struct bench *bench = argument;
    while (count--)
        memcpy(*(float *volatile *)&bench->result, bench->host.a, host_bytes(&bench->host));
}

static void run_transfers(struct bench *bench)
{
    static const char *const names[] = {"dense", "reversed", "transposed"};
    stride_scope scope = stride_begin(bench->session);
    stride_array x = upload(bench, bench->host.a);
    const stride_array views[] = {x, stride_flip(x, STRIDE_ALL_AXES), stride_matrix_transpose(x)};
    for (int i = 0; i < 3; i++) {
        struct timed timed[] = {{run_write, bench}, {run_read, bench}, {run_memcpy, bench}};
        bench->b = views[i];
        timing_measure(timed, 3);
        for (int way = 0; way < 2; way++)
            printf("%-5s %-19s %10.4f %7.1f          %5.2fx memcpy\n", way ? "read" : "write",
                   names[i], 1e3 * timed[way].seconds,
                   1e-9 * (double)host_bytes(&bench->host) / timed[way].seconds,
                   timed[2].seconds / timed[way].seconds);
    }
    stride_end(scope);
}

static void run_size(struct bench *bench, int64_t side)
{
    struct host *host = &bench->host;
    host->side = side;
    float **arrays[] = {&host->a, &host->b, &host->out, &bench->result};
    for (int i = 0; i < 4; i++)
        *arrays[i] = random_array(host);
    stride_scope scope = stride_begin(bench->session);
    bench->inputs[0] = upload(bench, host->a);
    bench->inputs[1] = upload(bench, host->b);
    printf("\n%lld x %lld elements\n%-16s %-8s %10s %7s %7s  %s\n", (long long)side,
           (long long)side, "case", "type", "ms", "GB/s", "of copy",
           "strided's speed over each peer's");
    const struct bench_case *const tables[] = {bench_cases, bench_procedures, bench_indexing};
    for (size_t table = 0; table < sizeof tables / sizeof(void *); table++)
        for (const struct bench_case *next = tables[table]; next->name; next++)
            if (next == bench_cases || is_wanted(bench, next->name))
                run_case(bench, next);
    if (is_wanted(bench, "transfers"))
        run_transfers(bench);
    stride_end(scope);
    for (int i = 0; i < 4; i++)
        free(*arrays[i]);
}

int main(int argc, char **argv)
{
    int64_t side = 0;
    for (int option; (option = getopt(argc, argv, "s:")) != -1;) {
        side = option == 's' ? strtoll(optarg, NULL, 10) : 0;
        if (side < 8)
            errx(2, "usage: bench [-s SIDE] [CASE]...; a side is at least 8");
    }
    struct bench bench = {stride_connect(NULL), .names = argv + optind};
    check(&bench, stride_state(bench.session));
    const stride_device *device = stride_devices(bench.session, NULL);
    bench.gpu = device->gpu;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s (%s): %d compute units, %.0f MiB of cache\n", device->id, device->name,
           device->compute_units, (double)device->cache_size / 0x1p20);
    peers_start(device->gpu);

    /* An odd side, so that no row is aligned. */
    double bytes = fmax(4 * (double)device->cache_size, LEAST_LARGE_BYTES);
    run_size(&bench, side ? side : (int64_t)ceil(sqrt(bytes / sizeof(float))) | 1);
    if (!side)
        run_size(&bench, SMALL_SIDE);
    if (is_wanted(&bench, "libraries"))
        libraries_run(bench.session);
    if (is_wanted(&bench, "scheduler"))
        scheduler_run(device);
    if (is_wanted(&bench, "remote"))
        remote_run(device);
    peers_stop();
    stride_close(bench.session);
    return EXIT_SUCCESS;
}
