/* lib/slice.h: NumPy's indices, from text or from stride_slice. */
#pragma once

#include "proto/derive.h"
#include "stride.h"

/* Each axis can be named once and added once, beside one ellipsis. */
enum { MAX_INDICES = 2 * MAX_RANK + 1 };

int slice_parse(const char *text, struct index out[MAX_INDICES], int *count, struct error *err);
int slice_convert(const stride_slice *slices, int count, struct index out[MAX_INDICES],
                  struct error *err);
