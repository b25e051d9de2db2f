/* session/sorting.h: a sort as the launches of ops/sort.h. */
#pragma once

#include "session/compose.h"

/* SORT or ARGSORT, as stride.proto has them. The keys are not empty. */
void sorting_add(struct composer *composer, int code, const struct source *result,
                 const struct source *keys, bool descending, int bits);
