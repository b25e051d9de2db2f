/* ops/state.h: writes the running state that reductions and built-in scans fold elements into. */
#pragma once

#include "ops/render.h"

/* Defines T as the type, and kernels/reduce.h for one reduction. A sum of doubles may compensate
 * for its rounding. */
void state_define(FILE *out, int code, enum type type, bool compensates);
