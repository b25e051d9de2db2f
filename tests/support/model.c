/* support/model.c: arrays as plain lists. */
#include "tests/support/model.h"

#include <stdio.h>
#include <stdlib.h>

#include "ir/host.h"

static struct arena arena;

void model_free_all(void)
{
    arena_free(&arena);
}

static struct model with_shape(stride_type type, stride_list shape)
{
    struct model model = {type, shape, 1};
    for (int k = 0; k < shape.count; k++)
        model.count *= shape.values[k];
    model.elements = ARENA_ARRAY(&arena, number *, model.count);
    return model;
}

void model_indices(const stride_list *shape, int64_t element, int64_t *indices)
{
    for (int k = shape->count - 1; k >= 0; k--) {
        indices[k] = element % shape->values[k];
        element /= shape->values[k];
    }
}

struct model model_new(const stride_layout *layout)
{
    struct model model = with_shape(layout->type, layout->shape);
    number *memory = ARENA_ARRAY(&arena, number, model.count);
    for (int64_t i = 0; i < model.count; i++) {
        int64_t indices[STRIDE_MAX_RANK];
        model_indices(&model.shape, i, indices);
        model.elements[i] = memory;
        for (int k = 0; k < model.shape.count; k++)
            model.elements[i] += indices[k] * layout->strides.values[k];
        memory[i] = 0;
    }
    return model;
}

static number *element_at(const struct model *x, const int64_t *indices)
{
    int64_t element = 0;
    for (int k = 0; k < x->shape.count; k++)
        element = element * x->shape.values[k] + indices[k];
    return x->elements[element];
}

struct model model_view(const struct model *x, stride_list shape,
                        void (*find)(const int64_t *indices, int64_t *in_x, const void *how),
                        const void *how)
{
    struct model view = with_shape(x->type, shape);
    for (int64_t i = 0; i < view.count; i++) {
        int64_t indices[STRIDE_MAX_RANK], in_x[STRIDE_MAX_RANK] = {0};
        model_indices(&shape, i, indices);
        find(indices, in_x, how);
        view.elements[i] = element_at(x, in_x);
    }
    return view;
}

number model_broadcast(const struct model *x, const stride_list *shape, int64_t element)
{
    int64_t indices[STRIDE_MAX_RANK] = {0}, in_x[STRIDE_MAX_RANK] = {0};
    model_indices(shape, element, indices);
    for (int k = 0; k < x->shape.count; k++)
        in_x[k] = x->shape.values[k] == 1 ? 0 : indices[k + shape->count - x->shape.count];
    return *element_at(x, in_x);
}

bool model_is_strided(const struct model *x)
{
    for (int64_t i = 0; i < x->count; i++) {
        int64_t indices[STRIDE_MAX_RANK] = {0}, distance = 0, unit = 1;
        model_indices(&x->shape, i, indices);
        for (int k = x->shape.count - 1; k >= 0; unit *= x->shape.values[k--])
            distance += indices[k] ? indices[k] * (x->elements[unit] - x->elements[0]) : 0;
        if (x->elements[i] - x->elements[0] != distance)
            return false;
    }
    return true;
}

static int by_address(const void *a, const void *b)
{
    const number *x = *(number *const *)a, *y = *(number *const *)b;
    return (x > y) - (x < y);
}

bool model_overlaps_itself(const struct model *x)
{
    struct model sorted = with_shape(x->type, x->shape);
    memcpy(sorted.elements, x->elements, (size_t)x->count * sizeof(number *));
    qsort(sorted.elements, (size_t)x->count, sizeof(number *), by_address);
    for (int64_t i = 1; i < x->count; i++)
        if (sorted.elements[i] == sorted.elements[i - 1])
            return true;
    return false;
}

int64_t model_gather(const struct model *x, uint32_t reduced, int64_t element, number *out)
{
    stride_list kept = x->shape, gone = x->shape;
    int64_t count = 1, outer[STRIDE_MAX_RANK] = {0}, indices[STRIDE_MAX_RANK] = {0};
    for (int k = 0; k < x->shape.count; k++) {
        (reduced >> k & 1 ? &kept : &gone)->values[k] = 1;
        count *= gone.values[k];
    }
    model_indices(&kept, element, outer);
    for (int64_t i = 0; i < count; i++) {
        model_indices(&gone, i, indices);
        for (int k = 0; k < x->shape.count; k++)
            indices[k] += outer[k];
        out[i] = *element_at(x, indices);
    }
    return count;
}

const char *model_compare(const struct model *model, stride_array x, int ulps, long double scale)
{
    static char complaint[300];
    stride_layout layout;
    if (stride_describe(x, &layout))
        return stride_error(x.session);
    if (layout.type != model->type || layout.shape.count != model->shape.count ||
        memcmp(layout.shape.values, model->shape.values,
               (size_t)layout.shape.count * sizeof(int64_t)) != 0)
        return "the type or the shape is wrong";
    char *bytes = must(malloc(layout.bytes + 1));
    const char *problem = stride_read(x, bytes, layout.bytes) ? stride_error(x.session) : NULL;
    for (int64_t i = 0; !problem && i < model->count; i++) {
        number got = number_load(model->type, bytes, i), want = *model->elements[i];
        *model->elements[i] = got;
        if (ulps ? number_near(model->type, got, want, ulps, scale) : number_same(got, want))
            continue;
        (void)snprintf(complaint, sizeof complaint, "%s element %lld of %lld is %s, not %s",
                       stride_type_name(model->type), (long long)i, (long long)model->count,
                       number_text(got).text, number_text(want).text);
        problem = complaint;
    }
    free(bytes);
    return problem;
}
