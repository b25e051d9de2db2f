/* bench/indexing.c: the cases for gathering, selecting, sorting, random numbers and convolution.
 * peers.py builds the same inputs. */
#include "tests/bench/bench.h"

enum { BINS = 1000 };

/* What the current case has prepared. */
static stride_array indices;
static stride_generator generator = {1};

static double draw_indices(stride_array a, int64_t count, int64_t bound)
{
    indices = stride_random_integers(a.session, &generator, STRIDE_I64, STRIDE_SHAPE(count), 0,
                                     bound, false);
    return (double)layout_of(indices).bytes;
}

static double anywhere(stride_array a)
{
    return draw_indices(a, layout_of(a).count, layout_of(a).count) + 2 * (double)layout_of(a).bytes;
}

static double in_bins(stride_array a)
{
    return draw_indices(a, layout_of(a).count, BINS) + (double)layout_of(a).bytes;
}

static double of_rows(stride_array a)
{
    int64_t side = layout_of(a).shape.values[0];
    return draw_indices(a, side, side) + 2 * (double)layout_of(a).bytes;
}

ARRAY_CODE(take, stride_take(flat(a), indices, 0))
ARRAY_CODE(take_fused, stride_add(stride_multiply(stride_take(flat(a), indices, 0), 2), flat(b)))
ARRAY_CODE(take_rows, stride_take(a, indices, 0))
ARRAY_CODE(take_columns, stride_take(a, indices, 1))
ARRAY_CODE(put, (stride_set(flat(a), "@", &indices, flat(b), STRIDE_SET), flat(a)))
ARRAY_CODE(add_at, (stride_set(flat(a), "@", &indices, flat(b), STRIDE_ADD), flat(a)))
ARRAY_CODE(compress, stride_get(a, "@", STRIDE_ARRAYS(stride_less(b, 1))))
ARRAY_CODE(nonzero_few, stride_flatnonzero(stride_less(b, 0.501)))
ARRAY_CODE(sort, stride_sort(flat(a), 0, false))
ARRAY_CODE(argsort, stride_argsort(flat(a), 0, false))
ARRAY_CODE(sort_integers, stride_sort(indices, 0, false))
ARRAY_CODE(sort_rows, stride_sort(a, 1, false))
ARRAY_CODE(sort_rows_of_50, stride_sort(bench_in_rows_of(a, 50), 1, false))
ARRAY_CODE(unique, stride_unique_values(indices))
ARRAY_CODE(searchsorted, stride_searchsorted(stride_sort(stride_at(b, "0"), 0, false), a, false))
ARRAY_CODE(bincount, stride_bincount(indices, (stride_array){}, 0))
ARRAY_CODE(histogram,
           stride_histogram(a, stride_linspace(a.session, STRIDE_F32, 0.5, 1.5, 101, true),
                            (stride_array){}))
ARRAY_CODE(pad_wrap, stride_pad(a, STRIDE_LIST(1), STRIDE_LIST(1), STRIDE_PAD_WRAP, 0))
ARRAY_CODE(uniform,
           stride_random_uniform(a.session, &generator, layout_of(a).type, layout_of(a).shape))
ARRAY_CODE(normal,
           stride_random_normal(a.session, &generator, layout_of(a).type, layout_of(a).shape))
ARRAY_CODE(convolve, stride_convolve(flat(a), stride_at(b, "0, :31"), STRIDE_SAME))
ARRAY_CODE(convolve2d, stride_convolve(a, stride_at(b, ":5, :5"), STRIDE_SAME))

const struct bench_case bench_indexing[] = {
    {"take", STRIDE_F32, .run = take, .prepare = anywhere},
    {"take_cached", STRIDE_F32, .run = take, .prepare = in_bins},
    {"take_fused", STRIDE_F32, .run = take_fused, .prepare = anywhere},
    {"take_rows", STRIDE_F32, .run = take_rows, .prepare = of_rows},
    {"take_columns", STRIDE_F32, .run = take_columns, .prepare = of_rows},
    {"put", STRIDE_F32, .run = put, .prepare = anywhere},
    {"add_at", STRIDE_F32, .run = add_at, .prepare = anywhere},
    {"compress", STRIDE_F32, 2.5, compress},
    {"nonzero_few", STRIDE_F32, 1, nonzero_few},
    {"sort", STRIDE_F32, 2, sort},
    {"sort", STRIDE_F64, 2, sort},
    {"argsort", STRIDE_F32, 3, argsort},
    {"sort_integers", STRIDE_F32, .run = sort_integers, .prepare = anywhere},
    {"sort_rows", STRIDE_F32, 2, sort_rows},
    {"sort_rows_of_50", STRIDE_F32, 2, sort_rows_of_50},
    {"unique", STRIDE_F32, .run = unique, .prepare = in_bins},
    {"searchsorted", STRIDE_F32, 3, searchsorted},
    {"bincount", STRIDE_F32, .run = bincount, .prepare = in_bins},
    {"histogram", STRIDE_F32, 1, histogram},
    {"pad_wrap", STRIDE_F32, 2, pad_wrap},
    {"uniform", STRIDE_F32, 1, uniform},
    {"uniform", STRIDE_F64, 1, uniform},
    {"normal", STRIDE_F32, 1, normal},
    {"normal", STRIDE_F64, 1, normal},
    {"convolve", STRIDE_F32, 2, convolve},
    {"convolve2d", STRIDE_F32, 2, convolve2d},
    {},
};
