/* lib/fft.c: Fourier transforms. */
#include <math.h>

#include "lib/task.h"
#include "proto/routine.h"

enum form { COMPLEX, FROM_REAL, TO_REAL };

struct transform {
    struct task task;
    enum form form;
    bool inverse;
    stride_list axes, lengths;
};

static int settle_axes(struct transform *t, struct error *err)
{
    const struct view *view = t->task.views;
    bool has_lengths = !values_all_axes(&t->lengths);
    uint32_t mask;
    if (has_lengths && t->lengths.count > view->rank)
        return fail(err, ERR(VALUE), "%d lengths for shape %s", t->lengths.count,
                    view_shape_text(view).text);
    if (values_all_axes(&t->axes)) {
        t->axes.count = has_lengths ? t->lengths.count : view->rank;
        for (int i = 0; i < t->axes.count; i++)
            t->axes.values[i] = view->rank - t->axes.count + i;
    }
    if (values_axes(&t->axes, view->rank, &mask, err))
        return err->status;
    if ((has_lengths && t->lengths.count != t->axes.count) || (t->form && !mask))
        return fail(err, ERR(VALUE), "needs axes, and a length for each");
    for (int i = 0; i < t->axes.count; i++) {
        int64_t *length = &t->lengths.values[i], k = modulo(t->axes.values[i], view->rank);
        t->axes.values[i] = k;
        if (!has_lengths || *length == STRIDE_OWN_LENGTH)
            *length = t->form == TO_REAL && i == t->axes.count - 1 ? 2 * (view->axes[k].length - 1)
                                                                   : view->axes[k].length;
        if (*length < 1 || *length > INT32_MAX)
            return fail(err, ERR(VALUE), "a transform cannot have %lld points", (long long)*length);
    }
    return 0;
}

/* Cuts or pads the axes, and casts. */
static stride_array resize(struct transform *t, stride_array x, enum type type)
{
    stride_list after = {t->task.views->rank};
    bool pads = false;
    for (int i = 0; i < t->axes.count; i++) {
        int k = (int)t->axes.values[i];
        int64_t length = t->lengths.values[i];
        length = t->form == TO_REAL && i == t->axes.count - 1 ? length / 2 + 1 : length;
        x = task_slice(x, k, 0, length);
        after.values[k] = max_i64(length - t->task.views->axes[k].length, 0);
        pads |= after.values[k] > 0;
    }
    x = task_cast(x, type);
    return pads ? stride_pad(x, STRIDE_LIST(0), after, STRIDE_PAD_CONSTANT, 0) : x;
}

/* One call of the library, over `count` of the axes from `first` on. They go last, and the rest
 * keep their order in memory, so that an operand which suits the library is not copied. */
static stride_array call_library(struct transform *t, stride_array x, int first, int count,
                                 enum form form)
{
    struct view view;
    int order[MAX_RANK], last = (int)t->axes.values[first + count - 1];
    uint32_t chosen = 0;
    if (!task_view(&t->task, x, &view))
        return x;
    for (int i = first; i < first + count; i++)
        chosen |= 1U << t->axes.values[i];
    view_order(&view, order);
    stride_list permutation = {}, back = {view.rank}, shape = {view.rank}, batch = {1, {1}};
    for (int rank = 0; rank < 3; rank++)
        for (int place = 0; place < view.rank; place++) {
            int k = order[place];
            if ((int)(chosen >> k & 1) + (form && k == last) != rank)
                continue;
            back.values[k] = permutation.count;
            shape.values[permutation.count] = view.axes[k].length;
            permutation.values[permutation.count++] = k;
            if (rank)
                batch.values[batch.count++] = view.axes[k].length;
            else
                batch.values[0] *= view.axes[k].length;
        }
    x = stride_reshape(stride_permute_dims(x, permutation), batch);
    int64_t length = t->lengths.values[first + count - 1];
    if (form)
        shape.values[view.rank - 1] = batch.values[count] =
            form == TO_REAL ? length : length / 2 + 1;
    enum type type =
        form == TO_REAL ? type_component(view.type) : type_promote(view.type, TYPE_C64);
    stride_array result =
        call_fill((struct request){OP(FFT), t->task.name, PARAMETERS(t->inverse)},
                  ARRAYS(stride_zeros(t->task.session, (stride_type)type, batch), x));
    return stride_permute_dims(stride_reshape(result, shape), back);
}

/* NumPy ignores the imaginary parts that a real signal cannot have, and cuFFT need not. */
static stride_array make_hermitian(struct transform *t, stride_array x)
{
    int last = t->axes.count - 1, axis = (int)t->axes.values[last];
    int64_t length = t->lengths.values[last];
    stride_array twice =
        stride_multiply(task_positions(&t->task, length / 2 + 1, axis, t->task.views->rank), 2);
    return stride_where(stride_logical_or(stride_equal(twice, 0), stride_equal(twice, length)),
                        stride_real(x), x);
}

static stride_array transform(const char *name, stride_array x, const stride_list *lengths,
                              const stride_list *axes, stride_norm norm, enum form form,
                              bool inverse)
{
    struct transform t = {.form = form, .inverse = inverse, .axes = *axes, .lengths = *lengths};
    struct task *task = &t.task;
    if (!task_begin(task, name, &x, 1) || settle_axes(&t, &task->err))
        return task_fail(task);
    enum type type = task->views->type;
    if ((unsigned)norm > STRIDE_FORWARD)
        return task_refuse(task, ERR(VALUE), "unknown norm %d", (int)norm);
    if (form == FROM_REAL && type_info[type].kind == KIND_COMPLEX)
        return task_refuse(task, ERR(TYPE), "not defined for %s", type_info[type].name);
    type = type_promote(type_is_inexact(type) ? type : TYPE_F64,
                        form == FROM_REAL ? TYPE_F32 : TYPE_C64);
    x = t.axes.count ? resize(&t, x, type) : stride_astype(x, (stride_type)type);

    double points = 1;
    for (int i = 0; i < t.axes.count; i++)
        points *= (double)t.lengths.values[i];
    for (int left = t.axes.count - (form == TO_REAL), count; left > 0; left -= count) {
        count = (int)min_i64(left, MAX_FFT_RANK);
        x = call_library(&t, x, left - count, count, left == t.axes.count ? form : COMPLEX);
    }
    if (form == TO_REAL)
        x = call_library(&t, make_hermitian(&t, x), t.axes.count - 1, 1, TO_REAL);
    if (norm == STRIDE_ORTHO || inverse == (norm == STRIDE_BACKWARD))
        x = stride_multiply(x, 1 / (norm == STRIDE_ORTHO ? sqrt(points) : points));
    return task_end(task, x);
}

#define TRANSFORM(name, form, inverse)                                                            \
    stride_array stride_##name(stride_array x, int64_t n, int64_t axis, stride_norm norm)         \
    {                                                                                             \
        return transform(#name, x, &(stride_list){1, {n}}, &(stride_list){1, {axis}}, norm, form, \
                         inverse);                                                                \
    }                                                                                             \
    stride_array stride_##name##n(stride_array x, stride_list lengths, stride_list axes,          \
                                  stride_norm norm)                                               \
    {                                                                                             \
        return transform(#name "n", x, &lengths, &axes, norm, form, inverse);                     \
    }
TRANSFORM(fft, COMPLEX, false)
TRANSFORM(ifft, COMPLEX, true)
TRANSFORM(rfft, FROM_REAL, false)
TRANSFORM(irfft, TO_REAL, true)

static stride_norm opposite(stride_norm norm)
{
    return (stride_norm)(STRIDE_FORWARD - norm);
}

stride_array stride_hfft(stride_array x, int64_t n, int64_t axis, stride_norm norm)
{
    stride_scope scope = stride_begin(x.session);
    return stride_end_with(scope, stride_irfft(stride_conj(x), n, axis, opposite(norm)));
}

stride_array stride_ihfft(stride_array x, int64_t n, int64_t axis, stride_norm norm)
{
    stride_scope scope = stride_begin(x.session);
    return stride_end_with(scope, stride_conj(stride_rfft(x, n, axis, opposite(norm))));
}

static stride_array frequencies(stride_session *session, stride_type type, int64_t n,
                                double spacing, bool half)
{
    struct task task;
    task_begin_on(&task, half ? "rfftfreq" : "fftfreq", session);
    if (type < STRIDE_F16 || type > STRIDE_F64)
        return task_refuse(&task, ERR(TYPE), "the type must be real");
    if (n < 1)
        return task_refuse(&task, ERR(VALUE), "a transform cannot have %lld points", (long long)n);
    stride_array at = task_positions(&task, half ? n / 2 + 1 : n, 0, 1);
    if (!half)
        at = stride_where(stride_greater(at, (n - 1) / 2), stride_subtract(at, n), at);
    return task_end(&task,
                    task_cast(stride_multiply(at, 1 / ((double)n * spacing)), (enum type)type));
}

stride_array stride_fftfreq(stride_session *session, stride_type type, int64_t n, double spacing)
{
    return frequencies(session, type, n, spacing, false);
}

stride_array stride_rfftfreq(stride_session *session, stride_type type, int64_t n, double spacing)
{
    return frequencies(session, type, n, spacing, true);
}

static stride_array shift(const char *name, stride_array x, const stride_list *axes, int direction)
{
    struct task task;
    uint32_t mask;
    if (!task_begin(&task, name, &x, 1) || values_axes(axes, task.views->rank, &mask, &task.err))
        return task_fail(&task);
    stride_list shifts = {task.views->rank}, all = shifts;
    for (int k = 0; k < all.count; k++) {
        all.values[k] = k;
        shifts.values[k] = mask >> k & 1 ? direction * (task.views->axes[k].length / 2) : 0;
    }
    return task_end(&task, stride_roll(x, shifts, all));
}

stride_array stride_fftshift(stride_array x, stride_list axes)
{
    return shift("fftshift", x, &axes, 1);
}

stride_array stride_ifftshift(stride_array x, stride_list axes)
{
    return shift("ifftshift", x, &axes, -1);
}
