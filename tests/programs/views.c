/* programs/views.c: random views. */
#include "tests/programs/program.h"

enum { MAX_AXES = 5 };

/* Index k of the source is origin[k] + the sum of step[j][k] * index j, modulo any period[k]. */
struct mapping {
    stride_list shape;
    int source_rank;
    int64_t origin[STRIDE_MAX_RANK], step[STRIDE_MAX_RANK][STRIDE_MAX_RANK],
        period[STRIDE_MAX_RANK];
};

static void follow(const int64_t *indices, int64_t *in_x, const void *how)
{
    const struct mapping *m = how;
    for (int k = 0; k < m->source_rank; k++) {
        in_x[k] = m->origin[k];
        for (int j = 0; j < m->shape.count; j++)
            in_x[k] += m->step[j][k] * indices[j];
        if (m->period[k])
            in_x[k] = (in_x[k] % m->period[k] + m->period[k]) % m->period[k];
    }
}

static void add_axis(struct mapping *m, int64_t length, int source_axis, int64_t step)
{
    m->step[m->shape.count][source_axis] = step;
    m->shape.values[m->shape.count++] = length;
}

static struct mapping identity(const struct model *x)
{
    struct mapping m = {.source_rank = x->shape.count};
    for (int k = 0; k < x->shape.count; k++)
        add_axis(&m, x->shape.values[k], k, 1);
    return m;
}

/* Takes `length` of the `available` elements along axis k. */
static stride_slice slice_of(struct program *p, struct mapping *m, int k, int64_t available,
                             int64_t length)
{
    int64_t step = pick(p, 3) ? 1 : 1 + pick(p, 3);
    step = (length - 1) * step < available ? step : 1;
    int64_t reach = length ? (length - 1) * step : 0, low = length ? pick(p, available - reach) : 0;
    bool backward = length && !pick(p, 4);
    m->origin[k] = backward ? low + reach : low;
    add_axis(m, length, k, backward ? -step : step);
    if (backward)
        return (stride_slice){STRIDE_SLICE, low + reach - available, low ? low - 1 : STRIDE_OPEN,
                              -step};
    return (stride_slice){STRIDE_SLICE, low, length ? low + reach + 1 : 0, step};
}

static stride_slice integer_of(struct program *p, struct mapping *m, int k, int64_t available)
{
    m->origin[k] = pick(p, available);
    return (stride_slice){STRIDE_INTEGER, m->origin[k] - pick(p, 2) * available};
}

static struct value indexed(const struct value *x, const struct mapping *m,
                            const stride_slice *slices, int count)
{
    struct value out = {model_view(&x->model, m->shape, follow, m)};
    IN_BOTH (s)
        out.arrays[s] = stride_index(x->arrays[s], slices, count);
    return out;
}

static struct value sliced(struct program *p, const struct value *x)
{
    struct mapping m = {.source_rank = x->model.shape.count};
    stride_slice slices[STRIDE_MAX_RANK];
    int count = 0;
    for (int k = 0; k < m.source_rank; k++) {
        int64_t available = x->model.shape.values[k], choice = pick(p, 16);
        if (!choice && count == k && m.source_rank < MAX_AXES) {
            slices[count++] = (stride_slice){STRIDE_NEW_AXIS};
            add_axis(&m, 1, k, 0);
        }
        int64_t length = choice < 8 || !available ? available
                         : choice < 12            ? available - (available > 2 ? pick(p, 3) : 0)
                                                  : pick(p, available) + (pick(p, 20) != 0);
        slices[count++] = choice == 1 && available ? integer_of(p, &m, k, available)
                                                   : slice_of(p, &m, k, available, length);
    }
    return indexed(x, &m, slices, count);
}

static struct value permuted(struct program *p, const struct value *x)
{
    struct mapping m = {.source_rank = x->model.shape.count};
    stride_list axes = {m.source_rank};
    for (int k = 0; k < axes.count; k++) {
        int64_t other = pick(p, k + 1);
        axes.values[k] = axes.values[other];
        axes.values[other] = k;
    }
    for (int k = 0; k < axes.count; k++)
        add_axis(&m, x->model.shape.values[axes.values[k]], (int)axes.values[k], 1);
    struct value out = {model_view(&x->model, m.shape, follow, &m)};
    IN_BOTH (s)
        out.arrays[s] = stride_permute_dims(x->arrays[s], axes);
    return out;
}

static struct value broadcast(struct program *p, const struct value *x)
{
    struct mapping m = {.source_rank = x->model.shape.count};
    add_axis(&m, 1 + pick(p, 3), 0, 0);
    for (int k = 0; k < m.source_rank; k++) {
        int64_t length = x->model.shape.values[k];
        add_axis(&m, length == 1 ? 1 + pick(p, 2) : length, k, length != 1);
    }
    struct value out = {model_view(&x->model, m.shape, follow, &m)};
    IN_BOTH (s)
        out.arrays[s] = stride_broadcast_to(x->arrays[s], m.shape);
    return out;
}

static struct value windowed(struct program *p, const struct value *x)
{
    struct mapping m = identity(&x->model);
    int k = (int)pick(p, m.source_rank);
    int64_t length = 1 + pick(p, m.shape.values[k] < 3 ? m.shape.values[k] : 3);
    m.shape.values[k] -= length - 1;
    add_axis(&m, length, k, 1);
    struct value out = {model_view(&x->model, m.shape, follow, &m)};
    IN_BOTH (s)
        out.arrays[s] = stride_sliding_windows(x->arrays[s], k, length);
    return out;
}

/* Gives the value, whose arrays are new, the contents of a view. */
static struct value filled(struct program *p, struct value value, const struct model *contents)
{
    value_describe(p, &value, contents->type, &contents->shape);
    for (int64_t i = 0; i < contents->count; i++)
        *value.model.elements[i] = *contents->elements[i];
    return value;
}

static struct value reshaped(struct program *p, const struct value *x)
{
    struct value out = *x;
    stride_list *shape = &out.model.shape;
    *shape = (stride_list){1 + (int)pick(p, 3), {1, 1, 1}};
    for (int64_t left = x->model.count, factor = 2; left > 1;)
        if (left % factor) {
            factor++;
        } else {
            shape->values[pick(p, shape->count)] *= factor;
            left /= factor;
        }
    IN_BOTH (s)
        out.arrays[s] = stride_reshape(x->arrays[s], *shape);
    return model_is_strided(&out.model) ? out : filled(p, out, &out.model);
}

struct value view_any(struct program *p, const struct value *x)
{
    int64_t choice = pick(p, 12);
    bool may_grow =
        x->model.count && x->model.count < USUAL_COUNT / 50 && x->model.shape.count < MAX_AXES;
    if (choice == 0 && may_grow)
        return broadcast(p, x);
    if (choice == 1 && may_grow && x->model.shape.count)
        return windowed(p, x);
    if (choice == 2 && x->model.count)
        return reshaped(p, x);
    return choice < 6 ? permuted(p, x) : sliced(p, x);
}

bool view_shaped(struct program *p, const struct value *x, const stride_list *shape, bool exactly,
                 struct value *out)
{
    struct value source = pick(p, 4) ? *x : permuted(p, x);
    struct mapping m = {.source_rank = source.model.shape.count};
    stride_slice slices[STRIDE_MAX_RANK];
    if (!x->model.count || (exactly && m.source_rank < shape->count))
        return false;
    for (int k = 0; k < m.source_rank; k++) {
        int64_t available = source.model.shape.values[k];
        int paired = k + shape->count - m.source_rank;
        if (paired < 0) {
            slices[k] = integer_of(p, &m, k, available);
            continue;
        }
        bool fits = shape->values[paired] <= available;
        if (exactly && !fits)
            return false;
        slices[k] = slice_of(p, &m, k, available,
                             fits && (exactly || pick(p, 12)) ? shape->values[paired] : 1);
    }
    *out = indexed(&source, &m, slices, m.source_rank);
    return true;
}

struct value view_rolled(struct program *p, const struct value *x)
{
    struct mapping m = identity(&x->model);
    stride_list shifts = {0}, axes = {0};
    for (int k = 0; k < m.source_rank; k++) {
        if (!pick(p, 3))
            continue;
        axes.values[axes.count++] = k;
        m.origin[k] =
            -(shifts.values[shifts.count++] = pick(p, 2) ? pick(p, 5) - 2 : pick(p, 200) - 100);
        m.period[k] = m.shape.values[k];
    }
    struct model contents = model_view(&x->model, m.shape, follow, &m);
    struct value out;
    IN_BOTH (s)
        out.arrays[s] = stride_roll(x->arrays[s], shifts, axes);
    return filled(p, out, &contents);
}
