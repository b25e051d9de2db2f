/* ops/renew.h: an output that overlaps the job's loads goes to new memory, and extra jobs in the
 * same launch carry over the elements that it does not cover. */
#pragma once

#include "ops/record.h"

/* Whether carrying is cheaper than a second pass through a temporary. */
bool renew_is_worthwhile(const struct instruction *instruction);
/* Turns the writes that need it into renewals. Returns the most records that carrying will add. */
int renew_choose(struct flat *flat, const struct job *job);
/* Appends the carrying jobs, with `chunk` units for each group. */
void renew_carry(struct flat *flat, const struct job *job, int64_t chunk);
