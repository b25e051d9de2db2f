/* ir/host.h: host memory for the daemon's own bookkeeping.
 *
 * Every queue that a client can fill is bounded, so running out here means that the host has. The
 * worker then ends, and the supervisor starts another. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/arena.h"

static inline void *must(void *memory)
{
    if (!memory) {
        (void)fputs("strided: the host is out of memory\n", stderr);
        abort();
    }
    return memory;
}

static inline pthread_t must_start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    must(pthread_create(&thread, NULL, run, argument) ? NULL : &thread);
    return thread;
}

#define NEW(type) ((type *)must(calloc(1, sizeof(type))))
/* Uninitialised. */
#define ARENA_ARRAY(arena, type, count) \
    ((type *)must(arena_alloc((arena), sizeof(type) * (size_t)(count))))
#define ARENA_NEW(arena, type) ((type *)memset(ARENA_ARRAY(arena, type, 1), 0, sizeof(type)))

/* Makes room for element number count of an array that has room for *capacity. */
static inline void *grow(void *array, int count, int *capacity, size_t size)
{
    if (count < *capacity)
        return array;
    *capacity = 2 * count + 8;
    return must(realloc(array, (size_t)*capacity * size));
}
