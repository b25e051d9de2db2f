/* bench/bench.h: the cases that `make bench` times. Each works on square arrays a and b. */
#pragma once

#include "stride.h"

/* The same inputs and a result, on the host. */
struct host {
    int64_t side;
    float *a, *b, *out;
};

struct bench_case {
    const char *name; /* also its key in peers.py */
    stride_type type;
    /* The distinct bytes that it must move, in whole 32-byte sectors, as a multiple of a's. */
    double traffic;
    /* May change a. */
    stride_array (*run)(stride_array a, stride_array b);
    /* The same as a C loop, or NULL. */
    void (*loop)(const struct host *host);
    /* How far its float32 result may be from the loop's, relatively; 0 for the same bits. */
    double tolerance;
    bool one_thread; /* the loop's */
};

extern const struct bench_case bench_cases[];
extern const int bench_case_count;
