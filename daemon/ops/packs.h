/* ops/packs.h: lets a GPU thread move narrow neighbours in one access. See kernels/packs_gpu.h. */
#pragma once

#include <stdio.h>

#include "ops/space.h"

/* Sets the formula's pack and its stores' routes, if the described space suits packs and a thread
 * may take so many elements. */
void packs_choose(struct formula *formula, const struct space *space, int64_t most);
void packs_define(FILE *out, const struct formula *formula);
