/* ops/render.h: a formula as source in the kernel dialect. Any thread. */
#pragma once

#include "ops/formula.h"

struct rendering {
    const struct formula *formula;
    FILE *out;
    char *text;
    size_t size;
};

/* Starts a source with the dialect. */
FILE *render_open(struct rendering *rendering, int record_words);
/* Starts one with all that a skeleton builds on. The caller then writes the skeleton. */
FILE *render_begin(struct rendering *rendering, const struct formula *formula, const char *plan);
/* Appends evaluate(). */
void render_evaluate(const struct rendering *rendering);
/* The caller frees the text. */
char *render_end(struct rendering *rendering);

/* The value of a scalar that starts at a word of the named job. */
void render_scalar(FILE *out, enum type type, const char *job, int word);
/* kernels/user.h. If it has complex numbers, the helpers for complex128 must come first. */
void render_user_header(FILE *out, bool has_complex);
/* A type as users' text has it, and the function or "" that turns one of our values into that. */
const char *render_user_type(enum type type);
const char *render_user_cast(enum type type);
/* Defines T, and the macros that describe it. */
void render_type_macros(FILE *out, enum type type);
/* A load or a store, as an item of a macro's list: X(type, slot, walk). */
void render_listed(FILE *out, const struct node *node);
