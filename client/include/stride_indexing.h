/* stride_indexing.h: the part of stride.h that picks, orders, counts and arranges elements. See
 * docs/indexing.md. Each result has new memory, and an array that is left out is all zeros. */
#ifndef STRIDE_INDEXING_H
#define STRIDE_INDEXING_H

/* ---- Gathering and scattering. A bad index fails the result, or the memory behind x. ---- */

/* How a value meets the element that it goes to. Repeated indices take theirs in order. */
typedef enum { STRIDE_SET, STRIDE_ADD, STRIDE_MIN, STRIDE_MAX } stride_update;

/* NumPy's indexing with arrays. In the text of stride_at, each @ takes the next array of integers,
 * or the next mask: stride_get(x, ":, @", &columns). A mask waits for its count. */
stride_array stride_get(stride_array x, const char *key, const stride_array *arrays);
/* Casts value and broadcasts it to what stride_get would give. Fails as stride_assign does. */
stride_status stride_set(stride_array x, const char *key, const stride_array *arrays,
                         stride_operand value, stride_update how);
/* The same two, where each slice of the kind STRIDE_ARRAY takes the next array. */
stride_array stride_gather(stride_array x, const stride_slice *slices, int count,
                           const stride_array *arrays);
stride_status stride_scatter(stride_array x, const stride_slice *slices, int count,
                             const stride_array *arrays, stride_operand value, stride_update how);
stride_array stride_take(stride_array x, stride_array indices, int64_t axis);
/* The indices have x's rank, and the two broadcast on the other axes. */
stride_array stride_take_along_axis(stride_array x, stride_array indices, int64_t axis);
stride_status stride_put_along_axis(stride_array x, stride_array indices, stride_operand value,
                                    int64_t axis, stride_update how);

/* ---- Results whose size the data decides. These wait for it. ---- */

/* Sets a vector of indices for each axis of x, even on failure. If x itself has failed or has no
 * axes, sets only the first. */
stride_status stride_nonzero(stride_array x, stride_array *indices);
/* The positions in C order. */
stride_array stride_flatnonzero(stride_array x);
/* repeats is a number, which does not wait, or a vector with one for each position on the axis. */
stride_array stride_repeat(stride_array x, stride_operand repeats, int64_t axis);
/* How often each of 0, 1, ... is in a vector; or with weights, their sums, as float64. */
stride_array stride_bincount(stride_array x, stride_array weights, int64_t least_length);
/* The same for the bins between rising edges. Only the last holds its upper edge. Sums have the
 * weights' type. */
stride_array stride_histogram(stride_array x, stride_array edges, stride_array weights);

typedef struct {
    stride_array values, indices, inverse_indices, counts;
} stride_unique;

/* The values are sorted, and each NaN is one of its own. */
stride_array stride_unique_values(stride_array x);
stride_unique stride_unique_counts(stride_array x);
stride_unique stride_unique_inverse(stride_array x);
stride_unique stride_unique_all(stride_array x);

typedef struct {
    bool indices, inverse_indices, counts; /* the members that are wanted */
    bool equal_nan;
} stride_unique_options;

stride_unique stride_unique_with(stride_array x, stride_unique_options options);

/* ---- Sorting: always stable, and with NaN last ---- */

stride_array stride_sort(stride_array x, int64_t axis, bool descending);
stride_array stride_argsort(stride_array x, int64_t axis, bool descending);
/* The values, in the order that sorts the keys. The two have one rank, and broadcast. */
stride_array stride_sort_by_key(stride_array keys, stride_array values, int64_t axis,
                                bool descending);
/* The order by several keys of one shape, of which the last counts most. */
stride_array stride_lexsort(const stride_array *keys, int count, int64_t axis);
/* Where each value would go in a sorted vector: before equal elements, or to their right. */
stride_array stride_searchsorted(stride_array sorted, stride_operand values, bool right);

/* ---- Arranging ---- */

stride_array stride_stack(const stride_array *arrays, int count, int64_t axis);
stride_array stride_tile(stride_array x, stride_list repetitions);
/* Sets a result for each vector, even on failure. Unless `matrix_order`, the first two axes swap.
 */
stride_status stride_meshgrid(const stride_array *vectors, int count, bool matrix_order,
                              stride_array *results);
/* Zeros above or below the diagonal that lies so many places above the main one. */
stride_array stride_tril(stride_array x, int64_t diagonal);
stride_array stride_triu(stride_array x, int64_t diagonal);
/* The differences of neighbours, taken `order` times. */
stride_array stride_diff(stride_array x, int64_t axis, int64_t order);

typedef enum {
    STRIDE_PAD_CONSTANT,
    STRIDE_PAD_EDGE,
    STRIDE_PAD_WRAP,
    STRIDE_PAD_REFLECT,  /* about the end element */
    STRIDE_PAD_SYMMETRIC /* repeating it */
} stride_padding;

/* Each list has a width for each axis, or one for all. value is the constant. */
stride_array stride_pad(stride_array x, stride_list before, stride_list after, stride_padding mode,
                        stride_operand value);

#endif
