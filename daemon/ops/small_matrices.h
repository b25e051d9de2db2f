/* ops/small_matrices.h: factors a batch of small matrices, each by one thread. A library would take
 * a call for each. */
#pragma once

#include "ops/family.h"

/* False if the job is no such batch. */
bool small_matrices_lower(struct job *job, const struct lowering *lowering);
