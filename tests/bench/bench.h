/* bench/bench.h: the cases that `make cases` times. Each works on square arrays a and b. */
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
    /* NULL, or makes other inputs in proportion to a, and returns the traffic in bytes. */
    double (*prepare)(stride_array a);
};

/* Each ends with a case that has no name. */
extern const struct bench_case bench_cases[], bench_procedures[], bench_indexing[];

#define ARRAY_CODE(name, expression)                         \
    static stride_array name(stride_array a, stride_array b) \
    {                                                        \
        return expression;                                   \
    }

static inline stride_layout layout_of(stride_array x)
{
    stride_layout layout;
    stride_describe(x, &layout);
    return layout;
}

static inline stride_array flat(stride_array a)
{
    return stride_reshape(a, STRIDE_SHAPE(-1));
}

/* As many whole rows as a's elements make. */
stride_array bench_in_rows_of(stride_array a, int64_t length);
