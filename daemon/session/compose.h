/* session/compose.h: builds one operation from several instructions and temporaries. The planner
 * drops the temporaries that it can. */
#pragma once

#include "session/pipeline.h"

struct composer {
    struct pipeline *pipeline;
    const char *name; /* for messages */
    struct buffer **temporaries;
    int count, capacity;
};

/* Frees the temporaries. */
void compose_end(struct composer *composer);

/* A temporary with the view's type and shape, and its axes in that order or, if NULL, in C order.
 * An instruction must write it next. */
struct source compose_temporary(struct composer *composer, const struct view *shape,
                                const int *order);
struct source compose_matrix(struct composer *composer, enum type type, int64_t rows,
                             int64_t columns);
/* An operand that is left out. */
struct source compose_nothing(enum type type, int rank);
/* A temporary that is a cast of the source. */
struct source compose_copy(struct composer *composer, const struct source *from, enum type type,
                           const int *order);
/* The same, in the source's own order. Where the source repeats, so does the copy. */
struct source compose_packed(struct composer *composer, const struct source *from, enum type type);
void compose_assign(struct composer *composer, const struct source *to, const struct source *from);

/* Appends an element-wise instruction, whose arrays have the target's shape. The result is valid
 * until the next instruction, as is that of compose_procedure. */
struct instruction *compose_into(struct composer *composer, const struct source *target, int code,
                                 const struct source *sources, int count);
/* The same into a temporary, which repeats where all the sources do. */
struct source compose_map(struct composer *composer, int code, enum type type,
                          const struct source *sources, int count);
/* A reduction of all of a source. */
struct source compose_reduction(struct composer *composer, int code, const struct source *from);
/* Sums what comes before each element in its row. */
struct source compose_starts(struct composer *composer, const struct source *counts);
/* Its parameters are zeros. */
struct procedure *compose_procedure(struct composer *composer, enum family_id family, int code,
                                    const struct script *script, const struct source *operands,
                                    int count, uint32_t outputs);

/* The last two arguments of compose_into and compose_map. */
#define SOURCES(...) \
    (const struct source[]){__VA_ARGS__}, COUNT_OF(((const struct source[]){__VA_ARGS__}))
