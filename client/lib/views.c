/* lib/views.c: views made from views. The daemon hears nothing of these. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdio.h>

#include "lib/array.h"
#include "lib/slice.h"
#include "lib/values.h"

enum { MAX_INDEX_TEXT = 2400 };

struct derivation {
    stride_session *session;
    const char *name;
    uint32_t base;
    struct failure *failure;
    struct view view;
    struct error err;
};

/* True if x has a view, which is then in d->view. */
static bool begin(struct derivation *d, stride_array x, const char *name)
{
    const struct array *array;
    d->session = session_of(x.session);
    d->name = name;
    d->failure = array_find(d->session, x, name, &array);
    d->base = array ? array->base : 0;
    if (!array || d->failure)
        return false;
    view_copy(&d->view, &array->view);
    return true;
}

/* Unless it was made without fault, d->err says what is wrong with the view. */
static stride_array finish(struct derivation *d, bool made)
{
    if (made && !view_check(&d->view, array_base_count(d->session, d->base), &d->err))
        return array_new(d->session, d->base, &d->view);
    return array_failed(
        d->session, d->failure ? d->failure : session_raise(d->session, d->name, &d->err), d->base);
}

static int index_by_text(struct view *view, const char *format, va_list args, struct error *err)
{
    char text[MAX_INDEX_TEXT];
    struct index indices[MAX_INDICES];
    int count;
    if (!format)
        return fail(err, ERR(VALUE), "the index is NULL");
    bool is_plain = !strchr(format, '%');
    if (!is_plain && (unsigned)vsnprintf(text, sizeof text, format, args) >= sizeof text)
        return fail(err, ERR(RANGE), "the index is over the limit of %d characters",
                    MAX_INDEX_TEXT - 1);
    int rc = slice_parse(is_plain ? format : text, indices, &count, err);
    return rc ? rc : derive_index(view, indices, count, err);
}

stride_array stride_at(stride_array x, const char *format, ...)
{
    struct derivation d;
    va_list args;
    va_start(args, format);
    bool made = begin(&d, x, "at") && !index_by_text(&d.view, format, args, &d.err);
    va_end(args);
    return finish(&d, made);
}

static int index_by_slices(struct view *view, const stride_slice *slices, int count,
                           struct error *err)
{
    struct index indices[MAX_INDICES];
    int rc = slice_convert(slices, count, indices, err);
    return rc ? rc : derive_index(view, indices, count, err);
}

stride_array stride_index(stride_array x, const stride_slice *slices, int count)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "index") && !index_by_slices(&d.view, slices, count, &d.err));
}

stride_array stride_permute_dims(stride_array x, stride_list axes)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "permute_dims") &&
                          !derive_permute(&d.view, axes.values, axes.count, &d.err));
}

static int transpose(struct view *view, struct error *err)
{
    if (view->rank < 2)
        return fail(err, ERR(VALUE), "shape %s has fewer than two axes",
                    view_shape_text(view).text);
    struct axis last = view->axes[view->rank - 1];
    view->axes[view->rank - 1] = view->axes[view->rank - 2];
    view->axes[view->rank - 2] = last;
    return 0;
}

stride_array stride_matrix_transpose(stride_array x)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "matrix_transpose") && !transpose(&d.view, &d.err));
}

stride_array stride_flip(stride_array x, stride_list axes)
{
    struct derivation d;
    uint32_t mask;
    bool made = begin(&d, x, "flip") && !values_axes(&axes, d.view.rank, &mask, &d.err);
    for (int k = 0; made && k < d.view.rank; k++)
        if (mask >> k & 1)
            view_flip(&d.view, k);
    return finish(&d, made);
}

stride_array stride_broadcast_to(stride_array x, stride_list shape)
{
    struct derivation d;
    struct view wanted;
    return finish(&d, begin(&d, x, "broadcast_to") &&
                          !values_view(&wanted, STRIDE_BOOL, &shape, &d.err) &&
                          !derive_broadcast(&d.view, &wanted, &d.err));
}

static int expand(struct view *view, int64_t axis, struct error *err)
{
    struct index indices[MAX_RANK + 1];
    int place, rc = derive_axis(axis, view->rank + 1, &place, err);
    for (int k = 0; !rc && k <= place; k++)
        indices[k] = (struct index){k < place ? INDEX_SLICE : INDEX_NEW_AXIS, INDEX_OPEN,
                                    INDEX_OPEN, INDEX_OPEN};
    return rc ? rc : derive_index(view, indices, place + 1, err);
}

stride_array stride_expand_dims(stride_array x, int64_t axis)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "expand_dims") && !expand(&d.view, axis, &d.err));
}

static int squeeze(struct view *view, const stride_list *axes, struct error *err)
{
    uint32_t mask;
    if (values_axes(axes, view->rank, &mask, err))
        return err->status;
    for (int k = 0; k < view->rank; k++) {
        if (view->axes[k].length == 1 || !(mask >> k & 1))
            continue;
        if (!values_all_axes(axes))
            return fail(err, ERR(VALUE), "axis %d of shape %s is not of length 1", k,
                        view_shape_text(view).text);
        mask &= ~(1U << k);
    }
    derive_drop_axes(view, mask);
    return 0;
}

stride_array stride_squeeze(stride_array x, stride_list axes)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "squeeze") && !squeeze(&d.view, &axes, &d.err));
}

stride_array stride_sliding_windows(stride_array x, int64_t axis, int64_t length)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "sliding_windows") &&
                          !derive_windows(&d.view, axis, length, &d.err));
}

static int set_strides(struct view *view, int64_t offset, const stride_list *shape,
                       const stride_list *strides, struct error *err)
{
    int64_t first = view->offset;
    if (values_view(view, (stride_type)view->type, shape, err))
        return err->status;
    if (strides->count != view->rank)
        return fail(err, ERR(VALUE), "%d strides for shape %s", strides->count,
                    view_shape_text(view).text);
    if (ckd_add(&view->offset, first, offset))
        return fail(err, ERR(RANGE), "the offset %" PRId64 " overflows", offset);
    for (int k = 0; k < view->rank; k++)
        view->axes[k].stride = strides->values[k];
    return 0;
}

stride_array stride_as_strided(stride_array x, int64_t offset, stride_list shape,
                               stride_list strides)
{
    struct derivation d;
    return finish(&d, begin(&d, x, "as_strided") &&
                          !set_strides(&d.view, offset, &shape, &strides, &d.err));
}

stride_array stride_reshape(stride_array x, stride_list shape)
{
    struct derivation d;
    struct view wanted;
    if (!begin(&d, x, "reshape") ||
        derive_new_shape(&d.view, shape.values, shape.count, &wanted, &d.err))
        return finish(&d, false);
    if (derive_reshape(&d.view, &wanted))
        return array_new(d.session, d.base, &wanted);

    /* The planner drops the zeros, since all are overwritten. */
    stride_scope scope = stride_begin(d.session);
    stride_array dense = stride_zeros(d.session, (stride_type)d.view.type, values_shape(&d.view));
    if (begin(&d, dense, "reshape"))
        stride_assign(dense, x);
    view_pack(&wanted, NULL);
    view_copy(&d.view, &wanted);
    return stride_end_with(scope, finish(&d, !d.failure));
}
