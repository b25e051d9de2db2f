/* ir/instruction.h: a validated operation, as the planner takes it. */
#pragma once

#include "ir/buffer.h"
#include "proto/procedure.h"

/* Rows of the table in ops/family.c. */
enum family_id {
    FAMILY_MAP,
    FAMILY_CHECKED_MAP, /* an integer power or OP_BOUND, which some values make fail */
    FAMILY_REDUCE,
    FAMILY_FAIL,
    /* Procedures. */
    FAMILY_SCAN,
    FAMILY_TRIDIAGONAL,
    /* Those that index their operands themselves. */
    FAMILY_KERNEL,
    FAMILY_SELECT,
    FAMILY_SORT,
    FAMILY_PRODUCTS,
    FAMILY_SPARSE,
    FAMILY_ROUTINE,
};

enum source_kind {
    SOURCE_ARRAY,
    SOURCE_SCALAR,
    SOURCE_INDEX, /* a view of the endless I64 array 0, 1, 2, ..., which needs no memory */
    /* The last source of TAKE. Its first says how many elements beyond each of these to read, up to
     * its second, a scalar. */
    SOURCE_TABLE,
};

struct source {
    enum source_kind kind;
    enum type as; /* what it is cast to, from view.type */
    struct buffer *buffer;
    uint64_t bits[2]; /* a scalar, as it lies in memory */
    int number;       /* a scalar's, as in plan/key.h; or 0 */
    struct view view; /* of the instruction's shape; a scalar has only the type */
};

/* The operands of an instruction that writes some of them. What it writes overlaps no other
 * operand. An empty view has no buffer. */
struct procedure {
    size_t size; /* of this, with the script's text behind it */
    int count;
    uint32_t outputs;    /* a bit for each operand */
    bool keeps_elements; /* it may read its outputs, and leave some of their elements as they are */
    int64_t parameters[MAX_PROCEDURE_PARAMETERS];
    struct script script;
    struct source operands[];
};

static inline bool procedure_writes(const struct procedure *procedure, int operand)
{
    return procedure->outputs >> operand & 1;
}

/* No view here is empty, and the target is either identical to a source or disjoint from it. A
 * procedure has no target and no sources, and its view gives only the shape that it runs over. */
struct instruction {
    enum family_id family;
    int code; /* ASTYPE for every kind of copy */
    const char *name;
    bool creates; /* the first write to the target, which covers it */
    bool rolls;
    uint32_t reduced; /* a bit for each axis; or the axis that OP_BOUND's message names */
    int source_count;
    struct buffer *target;
    struct failure *failure;     /* FAMILY_FAIL; held */
    struct procedure *procedure; /* owned */
    double correction;
    struct view view; /* of the target */
    struct source sources[MAX_OPERANDS];
    /* If it rolls, index i on an axis reads index (i + shift) mod length of the source. */
    int64_t shift[MAX_RANK];
};

/* A view with the shape that the instruction runs over. */
static inline const struct view *instruction_space(const struct instruction *instruction)
{
    return instruction->family == FAMILY_REDUCE ? &instruction->sources[0].view
                                                : &instruction->view;
}
