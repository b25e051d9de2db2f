/* ops/routine.h: library calls. session/routines.c has copied the views that they cannot take. */
#pragma once

#include "ir/routine.h"

/* False if a library cannot take the view's last two axes as they lie. */
bool routine_describe_factor(const struct view *view, struct factor *out);
/* Says why a factoring failed on a matrix of its batch, or on the only one if that is negative. */
int routine_blame(int code, int64_t matrix, struct error *err);
