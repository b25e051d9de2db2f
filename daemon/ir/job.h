/* ir/job.h: fused instructions: expressions over one space of indices, and where they go. */
#pragma once

#include "ir/instruction.h"

/* Limits of a job. They keep compile times short and a record within CUDA's 4 KiB of arguments. */
enum { MAX_TERMS = 900, MAX_LOADS = 110, MAX_OUTPUTS = 12, MAX_WALKS = 48, MAX_RECORD_WORDS = 500 };
enum { MAX_INPUTS = 3 * MAX_SCANNED + 1 };

/* How an operand is traversed. On a wrapped axis the hull is longer than the job's space, or as
 * long, and index i of the space is index (i + shift) mod length of the hull. */
struct path {
    uint32_t wrapped; /* a bit for each axis */
    struct view hull;
    int64_t shift[MAX_RANK];
};

/* A path without its offset, shared within a job. */
struct walk {
    struct walk *next;
    int number; /* for whoever lowers the job; starts as -1 */
    struct path path;
};

struct access {
    struct buffer *buffer;
    struct walk *walk;
    int64_t offset;
};

enum term_kind {
    TERM_LOAD,
    TERM_INDEX,
    TERM_SCALAR,
    TERM_APPLY,
    TERM_GATHER, /* a load from a table, displaced by arguments[0], but at most by arguments[1] */
    TERM_CHECK,  /* the value of arguments[0], which may make an instruction fail */
    TERM_TARGET, /* no value: where a procedure writes */
    TERM_SAME,   /* the value of arguments[0]; if access.buffer is set, its mark counts too */
};

struct term {
    enum term_kind kind;
    enum type type;
    int code, argument_count;
    struct term *arguments[MAX_OPERANDS];
    struct access access;
    const struct source *scalar;
    const struct instruction *checked;
    struct job *job;
    struct term *next_load; /* the planner's list of loads from one buffer */
    int number;             /* for whoever lowers the job; starts as -1 */
};

struct output {
    const struct instruction *instruction;
    struct access access;
    struct term *value;
    /* The job may read the buffer's old contents anywhere, since this output can take new memory.
     */
    bool renewable;
};

struct job {
    struct job *next;
    const struct instruction *root; /* gives the family and the space */
    int position;                   /* of the root in its window, which is where the job runs */
    int output_count;
    struct output outputs[MAX_OUTPUTS];
    /* The root's sources; or in order, the operands of a procedure that fuses. */
    struct term *inputs[MAX_INPUTS];
    struct walk *walks;
    int term_count, load_count, walk_count, record_words;
    int instruction_count, stored_temporaries;
};

/* The elements that an access may touch. */
static inline void access_hull(const struct access *access, struct view *out)
{
    view_copy(out, &access->walk->path.hull);
    out->offset = access->offset;
}
