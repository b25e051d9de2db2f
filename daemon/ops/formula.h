/* ops/formula.h: everything that shapes a generated program's source, and nothing else. Its bytes
 * are the program's recipe, so they hold no sizes, addresses, scalars or padding. */
#pragma once

#include "ir/batch.h"
#include "ir/job.h"

enum node_kind {
    NODE_LOAD,
    NODE_INDEX,
    NODE_SCALAR,
    NODE_APPLY,
    NODE_GATHER, /* as the terms of these names */
    NODE_CHECK,
    /* Statements, which follow all values. */
    NODE_STORE,
    NODE_EMIT, /* hands a value, and perhaps its position, to the skeleton */
    /* For a job along lines. The code of the first and the last numbers the array. */
    NODE_GIVE,    /* hands an input to the skeleton */
    NODE_INITIAL, /* a scalar that a scan starts from */
    NODE_TARGET,  /* an operand that the skeleton stores to */
};

/* How a load or a store reaches memory. */
enum route {
    ROUTE_DIRECT,
    ROUTE_TILE,   /* a load that is turned round in a tile */
    ROUTE_STREAM, /* a store of all lanes at once: past a CPU's caches, or in a GPU's packs */
};

struct node {
    uint8_t kind, type, code, argument_count;
    uint16_t arguments[MAX_OPERANDS]; /* earlier nodes */
    uint16_t
        slot; /* an operand's number; a scalar's or a status's first word after the operands' */
    uint8_t walk, route;
};

enum {
    MAX_NODES = MAX_TERMS + 2 * MAX_OUTPUTS + MAX_INPUTS + 16,
    /* A stride that is an argument. */
    ANY_STRIDE = INT8_MAX,
    /* The most elements in a short row, and the longest stride that may be a constant. */
    SHORT = 8,
    /* Jobs with this many elements earn programs of their own for their short rows and strides. */
    LARGE = 1 << 15,
    CPU_VECTOR_BYTES = 64,
};

struct formula {
    uint16_t node_count, operand_count, scalar_words, record_words;
    uint8_t gpu, wide, rank, walks, wraps;
    uint8_t lanes;   /* of a GPU thread */
    uint8_t pack;    /* neighbours that a GPU thread may move in one access, or 0 */
    uint8_t tile;    /* its side, or 0 */
    uint8_t carried; /* bytes in the unit that carrying jobs copy, or 0 */
    uint8_t row;     /* the length of a CPU's short rows, or 0 */
    uint8_t scanned; /* the arrays that a user's operator takes, or 0 */
    uint8_t fetches; /* a CPU prefetches its operands, even without staged functions */
    uint8_t width;   /* the most elements in a CPU's vector, if its rows call for few; or 0 */
    uint8_t stacks;  /* a CPU's lanes may be several rows of any length */
    /* Of a reduction. A job along lines has only the code. */
    uint8_t code, result_type;
    uint8_t team;   /* of a CPU that folds along rows, or 0 */
    uint8_t length; /* elements behind each output, if their loop is unrolled; or 0 */
    /* Each walk's stride, or ANY_STRIDE: on the last axis, and from one short row to the next. */
    int8_t inner[MAX_WALKS + 2], outer[MAX_WALKS + 2];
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

/* Bytes in the widest number that it holds in a register. */
static inline int formula_widest(const struct formula *formula)
{
    int widest = 1;
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++) {
        int size = node->type == TYPE_F16 ? 4 : type_info[type_component(node->type)].size;
        widest = size > widest ? size : widest;
    }
    return widest;
}

/* Bytes that it loads for one element, other than through a tile. */
static inline int formula_loaded_bytes(const struct formula *formula)
{
    int bytes = 0;
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++)
        bytes +=
            node->kind == NODE_LOAD && node->route != ROUTE_TILE ? type_info[node->type].size : 0;
    return bytes;
}

/* The work for one element of four bytes or more, as a step measures it. */
static inline int64_t formula_cost(const struct formula *formula)
{
    int64_t cost = formula->node_count;
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++)
        cost +=
            node->kind == NODE_APPLY || node->kind == NODE_GATHER ? op_find(node->code)->cost : 0;
    return cost;
}
