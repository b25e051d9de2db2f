/* lib/slice.h: NumPy's basic indices, from text. */
#pragma once

#include "proto/derive.h"

/* Each axis can be named once and added once, beside one ellipsis. */
enum { MAX_INDICES = 2 * MAX_RANK + 1 };

int slice_parse(const char *text, struct index out[MAX_INDICES], int *count, struct error *err);
