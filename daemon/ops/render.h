/* ops/render.h: a formula as source in the kernel dialect. Any thread. */
#pragma once

#include "ops/formula.h"

struct rendering {
    const struct formula *formula;
    FILE *out;
    char *text;
    size_t size;
};

/* Writes all that a skeleton builds on. The caller then writes the skeleton to the stream. */
FILE *render_begin(struct rendering *rendering, const struct formula *formula, const char *plan);
/* Appends evaluate(). The caller frees the text. */
char *render_end(struct rendering *rendering);
/* Defines T, and the macros that describe it. */
void render_type_macros(FILE *out, enum type type);
