/* lib/values.h: the types, lists and scalars of stride.h, as proto/ has them. */
#pragma once

#include "proto/check.h"
#include "stride.h"

/* A dense view from a user's type and shape. */
int values_view(struct view *out, stride_type type, const stride_list *shape, struct error *err);
stride_list values_shape(const struct view *view);
/* A bit for each axis in a user's list. */
int values_axes(const stride_list *axes, int rank, uint32_t *mask, struct error *err);
int values_scalar(const stride_operand *operand, struct scalar *out, struct error *err);

static inline bool values_all_axes(const stride_list *axes)
{
    return axes->count == -1;
}
