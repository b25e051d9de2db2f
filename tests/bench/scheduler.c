/* bench/scheduler.c: small operations, many clients, fairness and latency. */
#include "tests/bench/scheduler.h"

#include <err.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/bench/floor.h"
#include "tests/bench/growth.h"
#include "tests/bench/peers.h"
#include "tests/bench/timing.h"
#include "tests/support/daemon.h"

enum { SIDE = 16, STEP_OPERATIONS = 4, CLIENTS = 32, IDLE_SESSIONS = 1000, PROBES = 1000 };
/* Between two syncs of a lone client. A loop of another length would end with another program. */
enum { LOOP_STEPS = 1 << 13 };

struct client {
    stride_session *session;
    stride_array a, b;
};

static stride_options options;

static void check(const struct client *client, stride_status status)
{
    if (status)
        errx(EXIT_FAILURE, "%s", stride_error(client->session));
}

static struct client join(bool unbatched, int64_t side)
{
    options.unbatched = unbatched;
    stride_session *s = stride_connect_with(&options);
    struct client client = {s, stride_ones(s, STRIDE_F32, STRIDE_SHAPE(side, side)),
                            stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(side, side))};
    check(&client, stride_sync(s));
    return client;
}

static stride_counters count_of(const struct client *client)
{
    stride_counters counters;
    check(client, stride_count(client->session, &counters));
    return counters;
}

/* As small_steps in peers.py. */
static stride_array step(const struct client *client)
{
    stride_scope scope = stride_begin(client->session);
    stride_array a = client->a, b = client->b;
    return stride_end_with(
        scope, stride_subtract(stride_multiply(stride_add(stride_multiply(a, b), a), 0.5), b));
}

/* Each step needs the last. */
static void run_chain(void *argument, long count)
{
    struct client *client = argument;
    for (; count--; count_of(client))
        for (int i = 0; i < LOOP_STEPS; i++) {
            stride_array next = step(client);
            stride_free(client->a);
            client->a = next;
        }
}

/* Each result is stored, and needs no other. */
static void run_independent(void *argument, long count)
{
    enum { AT_ONCE = 64 };
    const struct client *client = argument;
    for (count *= LOOP_STEPS / AT_ONCE; count--;) {
        stride_scope scope = stride_begin(client->session);
        for (int i = 0; i < AT_ONCE; i++)
            step(client);
        stride_flush(client->session);
        stride_end(scope);
    }
    count_of(client);
}

static void time_one_client(void)
{
    struct client client = join(false, SIDE);
    struct timed timed[] = {{run_chain, &client}, {run_independent, &client}};
    struct peer_time peers[MAX_PEERS];
    timing_measure(timed, 2);
    int count = peers_time(&(struct bench_case){"small_steps", STRIDE_F32}, SIDE, peers);
    for (int i = 0; i < 2; i++) {
        timed[i].seconds /= LOOP_STEPS;
        printf("one client, %-18s %6.2f M operations/s ",
               i ? "independent steps" : "a chain of steps",
               1e-6 * STEP_OPERATIONS / timed[i].seconds);
        for (int k = 0; k < count; k++)
            printf(" %5.2fx %s", peers[k].seconds / timed[i].seconds, peers[k].name);
        putchar('\n');
    }
    stride_close(client.session);
}

/* As CROWD in peers.py. */
enum { DOZEN = 12 };

static void run_dozen(void *argument, long count)
{
#pragma omp parallel for num_threads(DOZEN)
    for (int c = 0; c < DOZEN; c++)
        run_independent((struct client *)argument + c, count);
}

static void time_dozen(void)
{
    struct client clients[DOZEN];
    struct timed timed = {run_dozen, clients};
    struct peer_time peers[MAX_PEERS];
    for (int c = 0; c < DOZEN; c++)
        clients[c] = join(false, SIDE);
    timing_measure(&timed, 1);
    timed.seconds /= LOOP_STEPS * DOZEN;
    printf("%d clients, independent steps  %6.2f M operations/s ", DOZEN,
           1e-6 * STEP_OPERATIONS / timed.seconds);
    if (peers_time(&(struct bench_case){"crowd", STRIDE_F32}, SIDE, peers))
        printf(" %5.2fx as many %s processes", peers->seconds / timed.seconds, peers->name);
    putchar('\n');
    for (int c = 0; c < DOZEN; c++)
        stride_close(clients[c].session);
}

/* Each client flushes each step by itself, without waiting for it. */
static void run_crowd(void *argument, long count)
{
    const struct client *clients = argument;
#pragma omp parallel for num_threads(CLIENTS)
    for (int c = 0; c < CLIENTS; c++) {
        for (long i = 0; i < count; i++) {
            stride_array result = step(&clients[c]);
            stride_flush(clients[c].session);
            stride_free(result);
        }
        count_of(&clients[c]);
    }
}

/* The third crowd has a daemon of its own, and idle sessions for company. */
static void time_crowds(void)
{
    static stride_session *idle[IDLE_SESSIONS];
    struct client crowds[3][CLIENTS];
    struct timed timed[] = {{run_crowd, crowds[0]}, {run_crowd, crowds[1]}, {run_crowd, crowds[2]}};
    struct daemon other;
    const char *url = options.url;
    double jobs = 0, launches = 0;
    daemon_start(&other, "bin/strided", NULL, NULL);
    for (int c = 0; c < 3 * CLIENTS; c++) {
        options.url = c < 2 * CLIENTS ? url : other.url;
        crowds[c / CLIENTS][c % CLIENTS] = join(c / CLIENTS == 1, SIDE);
    }
    for (int i = 0; i < IDLE_SESSIONS; i++)
        idle[i] = join(false, 1).session;
    options.url = url;
    timing_measure(timed, 3);
    for (int c = 0; c < CLIENTS; c++) {
        stride_counters counters = count_of(&crowds[0][c]);
        jobs += (double)counters.jobs;
        launches += (double)counters.launches;
    }
    printf("%d clients, a flush for each step %6.0f k jobs/s, %.1f jobs a launch, %.2fx the rate "
           "without batching\n",
           CLIENTS, 1e-3 * CLIENTS / timed[0].seconds, jobs / launches,
           timed[1].seconds / timed[0].seconds);
    printf("the same beside %d idle sessions %5.2fx that rate\n", IDLE_SESSIONS,
           timed[0].seconds / timed[2].seconds);
    for (int i = 0; i < IDLE_SESSIONS; i++)
        stride_close(idle[i]);
    for (int c = 0; c < 3 * CLIENTS; c++)
        stride_close(crowds[c / CLIENTS][c % CLIENTS].session);
    daemon_stop(&other);
}

static void run_round_trips(void *argument, long count)
{
    const struct client *client = argument;
    for (float result[SIDE * SIDE]; count--;) {
        stride_array sum = stride_add(client->a, client->b);
        check(client, stride_read(sum, result, sizeof result));
        stride_free(sum);
    }
}

static void time_latency(void)
{
    struct client client = join(false, SIDE);
    struct timed timed[3] = {{run_round_trips, &client}};
    floor_open(options.device, timed + 1);
    timing_measure(timed, 3);
    floor_close();
    double ours = timed[0].seconds, socket = timed[1].seconds, device = timed[2].seconds;
    printf("an operation and its read       %6.1f us, %.2fx a socket's round trip (%.1f) plus the "
           "device's (%.1f)\n",
           1e6 * ours, ours / (socket + device), 1e6 * socket, 1e6 * device);
    stride_close(client.session);
}

static void run_long_jobs(void *argument, long count)
{
    const struct client *client = argument;
    while (count--) {
        stride_array result = stride_add(client->a, client->b);
        stride_flush(client->session);
        stride_free(result);
    }
    count_of(client);
}

/* A client whose jobs take about a millisecond. */
static struct client join_with_long_jobs(double *seconds)
{
    for (int64_t side = 500;; side += side / 8) {
        struct client client = join(false, side);
        run_long_jobs(&client, 2);
        double start = omp_get_wtime();
        run_long_jobs(&client, 20);
        *seconds = (omp_get_wtime() - start) / 20;
        if (*seconds > 0.9e-3)
            return client;
        stride_close(client.session);
    }
}

static void time_fairness(void)
{
    static double waits[PROBES];
    double job_seconds;
    struct client small = join(false, SIDE), hog = join_with_long_jobs(&job_seconds);
    static atomic_bool done;
#pragma omp parallel sections num_threads(2)
    {
        while (!done)
            run_long_jobs(&hog, 200);
#pragma omp section
        {
            for (int i = 0; i < PROBES; i++) {
                usleep(i % 10 * 100);
                double start = omp_get_wtime();
                run_round_trips(&small, 1);
                waits[i] = omp_get_wtime() - start;
            }
            done = true;
        }
    }
    timing_sort(waits, PROBES);
    printf("the same beside a queue of %.1f ms jobs: median %.2f ms, 99th percentile %.2f ms\n",
           1e3 * job_seconds, 1e3 * waits[PROBES / 2], 1e3 * waits[PROBES * 99 / 100]);
    stride_close(small.session);
    stride_close(hog.session);
}

void scheduler_run(const stride_device *device)
{
    struct daemon daemon;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    daemon_start(&daemon, "bin/strided", NULL, NULL);
    options = (stride_options){.url = daemon.url, .device = device->id};
    printf("\nThe scheduler, with %d-element arrays and %d operations a step\n", SIDE * SIDE,
           STEP_OPERATIONS);
    time_one_client();
    time_dozen();
    time_crowds();
    time_latency();
    time_fairness();
    growth_run(&daemon, &options);
    daemon_stop(&daemon);
    options = (stride_options){0};
}
