/* lib/reorder.h: copies between two views of host memory. */
#pragma once

#include "proto/view.h"

/* The views have one type and one shape, which is not empty. The memories do not overlap. */
void reorder(void *to, const struct view *to_view, const void *from, const struct view *from_view);
