/* ops/flatten.h: turns a job's expressions into a formula's nodes and a step's uses. */
#pragma once

#include "ir/batch.h"
#include "ops/formula.h"

struct operand {
    struct access access;
    int node;
    int use; /* -1 for an index */
};

struct flat {
    struct batch *batch;
    struct step *step;
    struct formula formula;
    struct operand operands[MAX_LOADS + MAX_OUTPUTS];
    const struct source *scalars[MAX_RECORD_WORDS]; /* by their first word; NULL for a status */
    use_set sources[MAX_NODES];                     /* the uses that each node depends on */
};

/* Appends a launch to the batch, with room for extra_uses of the caller's own. */
void flatten_begin(struct flat *flat, const struct job *job, struct batch *batch, int extra_uses);
/* Returns the term's node. */
int flatten_term(struct flat *flat, struct term *term);
/* Adds the job's outputs, as plain writes; so the last output_count operands are theirs. After
 * this, only statements may be added. */
void flatten_outputs(struct flat *flat, const struct job *job);
/* second is -1 if there is none. */
struct node *flatten_statement(struct flat *flat, enum node_kind kind, int first, int second);
/* A statement without arguments that writes a view. sources are the uses whose marks spread to it.
 */
struct node *flatten_write(struct flat *flat, enum node_kind kind, const struct access *access,
                           const struct view *view, use_set sources);
