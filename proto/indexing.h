/* proto/indexing.h: validates the procedures that gather, scatter, select, sort and sum products.
 */
#pragma once

#include "proto/check.h"

/* PUT's parameters behind those for the axes. */
enum { PUT_OPERATION, PUT_IS_UNIQUE, PUT_PARAMETERS };

/* For procedure_check. */
int indexing_check(const struct call *call, struct signature *out, struct error *err);
