/* session/routines.h: library calls as instructions. */
#pragma once

#include "proto/check.h"
#include "session/compose.h"

/* Makes operand i a dense copy, unless a library can take it as it lies. Returns whether it did. */
bool routines_stage(struct composer *composer, const struct call *call, const struct source *given,
                    int i, struct source *operand);
void routines_transform(struct composer *composer, const struct source *operands, bool inverse);
