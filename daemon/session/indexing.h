/* session/indexing.h: gathers, scatters and selections as instructions. No input overlaps the
 * output, and there is some work to do. */
#pragma once

#include "proto/check.h"
#include "session/compose.h"

void indexing_take(struct composer *composer, const struct call *call,
                   const struct source *operands);
void indexing_put(struct composer *composer, const struct call *call,
                  const struct source *operands);
void indexing_compress(struct composer *composer, const struct source *operands, int count);
