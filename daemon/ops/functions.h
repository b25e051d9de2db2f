/* ops/functions.h: writes the function behind each operation and cast of a formula. */
#pragma once

#include "ops/formula.h"

/* Whether the node runs in a loop of its own, as a function from arrays to an array. */
bool functions_is_staged(const struct formula *formula, const struct node *node);
void functions_name(FILE *out, const struct formula *formula, const struct node *node);
/* Defines T as the type, and the helpers for it. */
void functions_define_helpers(FILE *out, enum type type);
/* Defines each distinct function, after the helpers for its type. */
void functions_define(FILE *out, const struct formula *formula);
