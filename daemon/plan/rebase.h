/* plan/rebase.h: turns a load of an instruction's result into loads of its sources. */
#pragma once

#include "ir/job.h"

/* A path that does not wrap. */
void rebase_plain(struct path *out, const struct view *view);
/* Fills out[i] for each source of an element-wise instruction that is not a scalar. False if the
 * load is not known to lie within the result, or a source's path would be no strided walk. */
bool rebase(const struct path *load, const struct instruction *producer,
            struct path out[MAX_OPERANDS]);
