/* ops/direct.h: launches a body that indexes its operands itself, once for each item. Users'
 * kernels are such bodies, and so are ours for selecting, sorting and sparse matrices. See
 * kernels/direct.h.
 */
#pragma once

#include "ops/family.h"

struct direct {
    struct script script;    /* its declarations give the operands' names; it may lack its own */
    const char *definitions; /* source that goes before the body, or NULL */
    const struct source *operands;
    int count;
    uint32_t outputs;
    bool keeps_elements; /* as in a procedure */
    bool checked;        /* a bad index is a fault, whose cause is operand * MAX_RANK + axis */
    int room;            /* bytes that a GPU's group shares; its items are then whole groups */
    int64_t items;
    int64_t least_chunk; /* items that are worth a CPU's group */
    int (*explain)(void *context, const int64_t *status, struct error *err); /* or NULL */
    void *context;
};

/* name is for messages, and must last as long as the batch. */
struct step *direct_launch(const struct direct *direct, const char *name,
                           const struct lowering *lowering);
/* Gives a step its work and the arrays, and lists each one's use, or -1. */
void direct_add_uses(struct step *step, const struct direct *direct, int *uses);

static inline struct source direct_number(int64_t value)
{
    return (struct source){
        .kind = SOURCE_SCALAR, .as = TYPE_I64, .bits = {(uint64_t)value}, .view.type = TYPE_I64};
}

/* The same elements as unsigned integers, for a body that only moves them. complex128 stays. */
static inline struct source direct_bits(struct source source)
{
    int size = type_info[source.view.type].size;
    source.view.type = size > 8 ? source.view.type : type_find(KIND_UNSIGNED, size);
    return source;
}

/* Initialises a direct's text, declarations and operands. */
#define BODY(body, names, ...)                           \
    .script.text = (body), .script.parameters = (names), \
    .operands = (const struct source[]){__VA_ARGS__},    \
    .count = COUNT_OF(((const struct source[]){__VA_ARGS__}))

/* The batch's own. */
struct source direct_scratch(struct batch *batch, enum type type, int64_t rows, int64_t columns);
