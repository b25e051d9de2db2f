/* support/model.h: arrays as plain lists, for checking views without the product's stride algebra.
 * A view lists the address of each of its elements, in C order. */
#pragma once

#include "tests/support/reference.h"

struct model {
    stride_type type;
    stride_list shape;
    int64_t count;
    number **elements;
};

/* Frees every model that has been made. */
void model_free_all(void);

/* Zeros, lying in memory with the layout's strides. */
struct model model_new(const stride_layout *layout);
/* The indices of the element with this number. */
void model_indices(const stride_list *shape, int64_t element, int64_t *indices);

/* A view with the given shape. find turns its indices into those of x. */
struct model model_view(const struct model *x, stride_list shape,
                        void (*find)(const int64_t *indices, int64_t *in_x, const void *how),
                        const void *how);
/* The element of x that broadcasting pairs with this one of the shape. */
number model_broadcast(const struct model *x, const stride_list *shape, int64_t element);
/* Whether strides could describe the view. */
bool model_is_strided(const struct model *x);
bool model_overlaps_itself(const struct model *x);

/* Fills out with the values that reduce to the result's element, in C order. Returns how many. */
int64_t model_gather(const struct model *x, uint32_t reduced, int64_t element, number *out);
/* Reads x and compares it with the model: bit for bit, or within ulps of the value or the scale.
 * Returns NULL if they agree, and then the model holds what was read; or says how they differ. */
const char *model_compare(const struct model *model, stride_array x, int ulps, long double scale);
