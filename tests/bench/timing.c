/* bench/timing.c: times work in batches. */
#include "tests/bench/timing.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCHES = 15, MAX_TIMED = 4, SETTLE_MICROSECONDS = 5000 };
static const double batch_seconds = 0.015;

static double time_batch(const struct timed *timed, long count)
{
    /* OpenMP's idle threads spin for a while. */
    usleep(SETTLE_MICROSECONDS);
    double start = omp_get_wtime();
    timed->run(timed->argument, count);
    return omp_get_wtime() - start;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void timing_sort(double *seconds, int count)
{
    qsort(seconds, (size_t)count, sizeof *seconds, ascending);
}

void timing_measure(struct timed *timed, int count)
{
    double seconds[MAX_TIMED][BATCHES];
    long repeats[MAX_TIMED];
    for (int i = 0; i < count; i++) {
        time_batch(&timed[i], 2);
        for (repeats[i] = 1; time_batch(&timed[i], repeats[i]) < batch_seconds;)
            repeats[i] *= 2;
    }
    for (int batch = 0; batch < BATCHES; batch++)
        for (int i = 0; i < count; i++)
            seconds[i][batch] = time_batch(&timed[i], repeats[i]) / (double)repeats[i];
    for (int i = 0; i < count; i++) {
        timing_sort(seconds[i], BATCHES);
        timed[i].seconds = seconds[i][BATCHES / 2];
    }
}
