/* ops/formula.h: everything that shapes a generated program's source, and nothing else. Its bytes
 * are the program's recipe, so they hold no sizes, addresses, scalars or padding. */
#pragma once

#include "ir/job.h"

enum node_kind {
    NODE_LOAD,
    NODE_INDEX,
    NODE_SCALAR,
    NODE_APPLY,
    /* Statements, which follow all values. */
    NODE_STORE,
    NODE_EMIT,  /* hands a value, and perhaps its position, to the skeleton */
    NODE_CHECK, /* fails the job if the value is negative */
};

struct node {
    uint8_t kind, type, code, argument_count;
    uint16_t arguments[MAX_OPERANDS]; /* earlier nodes */
    uint16_t slot; /* an operand's number; a scalar's first word after the operands' */
    uint8_t walk, tiled;
};

enum {
    MAX_NODES = MAX_TERMS + 2 * MAX_OUTPUTS + 16,
    /* An inner stride that is an argument. */
    INNER_OTHER = 2,
};

struct formula {
    uint16_t node_count, operand_count, scalar_words;
    uint8_t gpu, wide, rank, walks, wraps;
    uint8_t lanes;   /* of a GPU thread */
    uint8_t tile;    /* its side, or 0 */
    uint8_t carried; /* bytes in the unit that carrying jobs copy, or 0 */
    uint8_t code;    /* of a reduction */
    uint8_t result_type;
    int8_t inner[MAX_WALKS + 2]; /* each walk's innermost stride: 0, 1, -1 or INNER_OTHER */
    struct node nodes[MAX_NODES];
};

/* Bytes in use. */
static inline size_t formula_size(const struct formula *formula)
{
    return offsetof(struct formula, nodes) + formula->node_count * sizeof(struct node);
}

/* The type that an APPLY node computes in. */
static inline enum type formula_working_type(const struct formula *formula, const struct node *node)
{
    return formula->nodes[node->arguments[node->argument_count - 1]].type;
}
