/* lib/order.h: what other calls need for ordering and selecting. */
#pragma once

#include "lib/task.h"

/* SORT or ARGSORT along an axis, of keys that are not complex. bits is as in stride.proto. */
stride_array order_sort(struct task *task, int code, stride_array keys, int axis, bool descending,
                        int bits);
/* Waits for the number of true elements in a mask. Gives the values there in C order, or if those
 * are all zeros, the positions. */
stride_array order_compress(struct task *task, stride_array mask, stride_array values);
/* The same, when the number is known. */
stride_array order_select(struct task *task, stride_array mask, stride_array values, int64_t count);
/* Turns positions in C order into indices on each axis of a shape. */
void order_unravel(stride_array positions, const struct view *shape, stride_array *indices);
