/* plan/window.h: the instructions that wait to be fused, and where to cut them. */
#pragma once

#include "ir/instruction.h"

enum { WINDOW_BOUND = 2048 };

struct window_free {
    struct buffer *buffer;
    int after; /* how many instructions come before it */
};

/* All zeros is an empty window. */
struct window {
    struct instruction *instructions;
    struct window_free *frees;
    int count, capacity, free_count, free_capacity;
    size_t procedure_bytes;
};

/* Room for the next instruction, with the members before `view` zeroed. Valid until the next call.
 */
struct instruction *window_add(struct window *window);
/* Appends an instruction that owns a procedure, which has room for its operands and a copy of the
 * script, if that is not NULL. */
struct instruction *window_add_procedure(struct window *window, int operands,
                                         const struct script *script);
void window_add_free(struct window *window, struct buffer *buffer);
/* How many instructions to take from a full window: between half and all, leaving as few
 * temporaries live as can be. */
int window_choose_cut(const struct window *window);
/* How many frees go with the first count instructions. */
int window_frees_within(const struct window *window, int count);
/* Forgets the first count instructions and their frees. The freed buffers are the caller's. */
void window_remove(struct window *window, int count);
/* The window must be empty. */
void window_destroy(struct window *window);
