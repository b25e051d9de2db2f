/* ir/buffer.h: a base, and the failure that may mark it. */
#pragma once

#include <stdatomic.h>

#include "ir/host.h"
#include "proto/view.h"

/* Shared by every base that it has spread to. Any thread may hold and drop one. */
struct failure {
    atomic_int holders;
    struct error error;
    uint64_t number; /* queue thread: from 1, in the order that they happened */
    bool reported;   /* queue thread: a read or a sync has returned it */
};

static inline struct failure *failure_new(const struct error *error)
{
    struct failure *failure = NEW(struct failure);
    failure->holders = 1;
    failure->error = *error;
    return failure;
}

/* Accepts NULL, as does failure_drop. */
static inline struct failure *failure_hold(struct failure *failure)
{
    if (failure)
        failure->holders++;
    return failure;
}

static inline void failure_drop(struct failure *failure)
{
    if (failure && !--failure->holders)
        free(failure);
}

/* The session creates a buffer and ends its life by listing it in a batch as freed. */
struct buffer {
    enum type type;
    int64_t count;

    /* Session thread. */
    struct tracking *tracking; /* the planner's notes, while it runs */
    struct use *last_use;      /* within the batch being built */
    int number;                /* see plan/key.h; or 0 */
    bool queued;               /* some step has used it */

    /* Queue thread. */
    struct block *block; /* NULL until the first write */
    struct failure *mark;
};

static inline struct buffer *buffer_new(enum type type, int64_t count)
{
    struct buffer *buffer = must(malloc(sizeof *buffer));
    *buffer = (struct buffer){.type = type, .count = count};
    return buffer;
}

static inline uint64_t buffer_bytes(const struct buffer *buffer)
{
    return (uint64_t)buffer->count * (uint64_t)type_info[buffer->type].size;
}

/* For a view that does not overlap itself. */
static inline bool buffer_is_covered(const struct buffer *buffer, const struct view *view)
{
    return view_count(view) == buffer->count;
}
