/* ops/evaluate.h: writes evaluate(), the generated function that kernels/job.h declares. */
#pragma once

#include "ops/formula.h"

void evaluate_define(FILE *out, const struct formula *formula);
