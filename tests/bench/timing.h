/* bench/timing.h: times work in batches. */
#pragma once

struct timed {
    /* Does the work count times, and waits for it once. */
    void (*run)(void *argument, long count);
    void *argument;
    double seconds; /* for once: the median over the batches */
};

/* Their batches take turns, so that a noisy neighbour slows all alike. */
void timing_measure(struct timed *timed, int count);
void timing_sort(double *seconds, int count);
