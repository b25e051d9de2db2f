/* proto/layout.c: views as Layout messages. */
#include "proto/layout.h"

Stride__Layout *layout_pack(struct layout_message *out, const struct view *view, uint32_t number)
{
    stride__layout__init(&out->message);
    out->message.number = number;
    out->message.type = (Stride__Type)view->type;
    out->message.n_shape = out->message.n_strides = (size_t)view->rank;
    out->message.shape = out->shape;
    out->message.strides = out->strides;
    for (int k = 0; k < view->rank; k++) {
        out->shape[k] = view->axes[k].length;
        out->strides[k] = view->axes[k].stride;
    }
    return &out->message;
}

int layout_unpack(const Stride__Layout *message, struct view *out, struct error *err)
{
    if (!message)
        return fail(err, ERR(VALUE), "the layout is missing");
    if (message->n_shape != message->n_strides)
        return fail(err, ERR(VALUE), "a layout has %zu lengths and %zu strides", message->n_shape,
                    message->n_strides);
    int rc =
        view_make(out, (enum type)message->type, (int64_t)message->n_shape, message->shape, err);
    for (int k = 0; !rc && k < out->rank; k++)
        out->axes[k].stride = message->strides[k];
    return rc;
}
