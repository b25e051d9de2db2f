/* lib/order.h: ordering and selecting the elements of vectors. What these make on the way stays in
 * the caller's scope. */
#pragma once

#include "stride.h"

/* The first count positions of the stable order of keys, which are from 0 to below `bound`. */
stride_array order_of(stride_array keys, int64_t bound, int64_t count);
stride_array order_take(stride_array values, stride_array positions);
/* The positions where a bool vector is false. Waits for their number. */
stride_array order_of_false(stride_array mask);
/* Waits for a number. Returns an array that is failed if the read is, and otherwise x. */
stride_array order_read(stride_array x, int64_t *out);
/* 0 for a failed array. */
int64_t order_length(stride_array x);
