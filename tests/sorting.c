/* tests/sorting.c: sorting and searching. */
#include <unistd.h>

#include "tests/support/node.h"
#include "tests/support/number.h"

/* The kernels are bodies, which the interpreter compiles. */
#define SORTED(name) ON_TARGETS(sorting, name, INTERPRETER, INTERPRETER_GPU_SHAPE, CUDA)

enum { MOST = 140003 };

static long double values[MOST];
static bool descends;

static int compare(const void *left, const void *right)
{
    int64_t i = *(const int64_t *)left, j = *(const int64_t *)right;
    long double a = values[i], b = values[j];
    int order =
        isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : ((a > b) - (a < b)) * (descends ? -1 : 1);
    return order ? order : (i > j) - (i < j);
}

/* Random bits, with many ties, zeros of both signs and NaN; or if spread is not 0, whole numbers.
 */
static void draw_keys(stride_type type, char *keys, int64_t count, int64_t spread)
{
    static const double special[] = {0, -0.0, NAN, -NAN, INFINITY, -INFINITY};
    size_t size = stride_type_size(type);
    for (int64_t i = 0; i < count; i++) {
        char *key = keys + (size_t)i * size;
        for (size_t byte = 0; byte < size; byte++)
            key[byte] = (char)(type == STRIDE_BOOL ? lrand48() % 2 : lrand48());
        if (spread)
            number_store(type, keys, i, (long double)(lrand48() % spread - (spread >> 1)));
        else if (is_inexact(type) && i % 5 == 0)
            number_store(type, keys, i, number_of(special[lrand48() % LENGTH(special)], 0));
        else if (i % 3 == 1)
            memcpy(key, keys + (size_t)(lrand48() % i) * size, size);
        values[i] = creall(number_load(type, keys, i));
    }
}

static void expect_sorted(stride_session *s, stride_type type, int64_t rows, int64_t length,
                          int64_t spread, bool orders)
{
    static char keys[8 * MOST], got[8 * MOST];
    static int64_t want[MOST];
    size_t size = stride_type_size(type);
    descends = !descends;
    draw_keys(type, keys, rows * length, spread);
    stride_array x = stride_upload(s, keys, type, STRIDE_SHAPE(rows, length));
    assert_ok(
        s, stride_read((orders ? stride_argsort : stride_sort)(x, 1, descends), got, sizeof got));
    for (int64_t i = 0; i < rows * length; i++)
        want[i] = i;
    for (int64_t row = 0; row < rows; row++)
        qsort(want + row * length, (size_t)length, sizeof *want, compare);
    for (int64_t i = 0; i < rows * length; i++)
        if (orders ? memcmp(got + 8 * i, &(int64_t){want[i] % length}, 8) != 0
                   : memcmp(got + (size_t)i * size, keys + (size_t)want[i] * size, size) != 0)
            cr_assert_fail("%s (%ld, %ld) at %ld", stride_type_name(type), rows, length, i);
    stride_free(x);
}

SORTED(rows_of_any_length_are_sorted_stably_with_nan_last)
{
    static const int64_t shapes[][2] = {{1, 1},    {1, 2},    {700, 3},  {9, 17},
                                        {33, 160}, {5, 161},  {3, 2048}, {2, 2049},
                                        {1, 4097}, {1, MOST}, {2, 70001}};
    stride_session *s = open_on(target);
    for (int i = 0; i < LENGTH(shapes); i++) {
        expect_sorted(s, STRIDE_F32, shapes[i][0], shapes[i][1], 0, false);
        expect_sorted(s, STRIDE_F64, shapes[i][0], shapes[i][1], 0, true);
    }
    close_checked(s);
}

SORTED(wide_integers_take_as_many_passes_as_their_range_needs)
{
    static const int64_t spreads[] = {1, 256, 257, 70000, 1 << 30, 0};
    stride_session *s = open_on(target);
    for (int i = 0; i < LENGTH(spreads); i++)
        for (int orders = 0; orders < 2; orders++) {
            expect_sorted(s, STRIDE_I64, 1, 4999 + i % 2, spreads[i], orders);
            expect_sorted(s, STRIDE_I32, 1, 4999 + i % 2, spreads[i], orders);
        }
    close_checked(s);
}

SORTED(narrow_types_are_sorted)
{
    stride_session *s = open_on(target);
    expect_sorted(s, STRIDE_BOOL, 2, 5000, 0, true);
    expect_sorted(s, STRIDE_F16, 2, 5000, 0, false);
    expect_sorted(s, STRIDE_I8, 100, 100, 0, false);
    close_checked(s);
}

SORTED(values_are_found_on_either_side_of_their_equals)
{
    const double keys[] = {-INFINITY, 0, 1, 1, 1, 4, NAN, NAN},
                 wanted[] = {1, NAN, -0.0, 9, -INFINITY};
    stride_session *s = open_on(target);
    stride_array sorted = stride_upload(s, keys, STRIDE_F64, STRIDE_SHAPE(LENGTH(keys)));
    stride_array x = stride_upload(s, wanted, STRIDE_F64, STRIDE_SHAPE(LENGTH(wanted)));
    expect_values(stride_searchsorted(sorted, x, false), 2, 6, 1, 6, 0);
    expect_values(stride_searchsorted(sorted, x, true), 5, 8, 2, 6, 1);
    expect_values(stride_searchsorted(stride_at(sorted, ":0"), x, true), 0, 0, 0, 0, 0);
    expect_values(stride_sort_by_key(x, counting(s, STRIDE_SHAPE(5)), 0, false), 4, 2, 0, 3, 1);
    close_checked(s);
}

/* https://github.com/Bears-R-Us/arkouda/issues/3089 */
Test(sorting, a_sort_without_room_for_its_scratch_fails_alone)
{
    node_start("[tenants]\ndevice_memory = 1M");
    stride_session *s = node_connect(geteuid());
    stride_array x = counting(s, STRIDE_SHAPE(100000)), sorted = stride_sort(x, 0, true);
    expect_read_fails(s, sorted, STRIDE_ERROR_MEMORY, "sort: ");
    stride_free(sorted);
    expect_values(stride_at(x, "::33333"), 0, 33333, 66666, 99999);
    expect_values(stride_at(stride_sort(stride_at(x, ":20000"), 0, true), "::19999"), 19999, 0);
    close_checked(s);
    node_stop();
}
