/* proto/layout.h: views as Layout messages. */
#pragma once

#include "proto/view.h"

/* A message with the arrays that it points to; it must not move once packed. */
struct layout_message {
    Stride__Layout message;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
};

Stride__Layout *layout_pack(struct layout_message *out, const struct view *view, uint32_t number);
/* The view has offset 0, and has passed view_check_shape only. */
int layout_unpack(const Stride__Layout *message, struct view *out, struct error *err);
