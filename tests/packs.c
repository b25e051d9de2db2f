/* tests/packs.c: elements of one or two bytes, which a GPU moves in packs where they are aligned.
 */
#include "tests/support/fixture.h"
#include "tests/support/number.h"

#define GPU_SHAPES(name) ON_TARGETS(packs, name, OPENCL_GPU_SHAPE, CUDA)

/* Long enough for a reduction's threads to take several packs each. */
enum { ROWS = 6, PITCH = 8208, COUNT = ROWS * PITCH, WIDTH = PITCH - 32 };

static const stride_type types[] = {STRIDE_I8, STRIDE_I16, STRIDE_F16};
static int data[COUNT], got[COUNT];

static stride_array upload(stride_session *s, stride_type type)
{
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++)
        data[i] = (int)random_below(&seed, 121) - 60;
    return stride_astype(stride_upload(s, data, STRIDE_I32, STRIDE_SHAPE(ROWS, PITCH)), type);
}

/* The expression is stored in its own type, and its element (i, j) is `want`. */
#define expect_elements(s, expression, rows, columns, want)                            \
    do {                                                                               \
        assert_ok(s, stride_flush(s));                                                 \
        stride_scope scope = stride_begin(s);                                          \
        stride_array result = stride_end_with(scope, expression);                      \
        assert_ok(s, stride_flush(s));                                                 \
        assert_ok(s, stride_read(stride_astype(result, STRIDE_I32), got, sizeof got)); \
        for (int i = 0; i < (rows); i++)                                               \
            for (int j = 0; j < (columns); j++)                                        \
                if (got[i * (columns) + j] != (want))                                  \
                    cr_assert_fail("line %d: (%d, %d) is %d, not %d", __LINE__, i, j,  \
                                   got[i * (columns) + j], want);                      \
    } while (0)

/* The windows slide, so that a kept plan meets every alignment. */
GPU_SHAPES(maps_are_right_at_every_alignment)
{
    stride_session *s = open_on(target);
    for (int t = 0; t < LENGTH(types); t++) {
        stride_array x = upload(s, types[t]), flat = stride_reshape(x, STRIDE_SHAPE(COUNT));
        for (int k = 0; k <= 16; k++) {
            stride_array window = stride_at(x, ":, %d:%d", k, k + WIDTH);
            const int *at = data + k;
            expect_elements(s, stride_negative(stride_at(flat, "%d:%d", k, COUNT - 21 + k)), 1,
                            COUNT - 21, -at[j]);
            expect_elements(s, stride_add(window, stride_at(window, "::-1, ::-1")), ROWS, WIDTH,
                            at[i * PITCH + j] + at[(ROWS - 1 - i) * PITCH + WIDTH - 1 - j]);
            expect_elements(s,
                            stride_less(stride_subtract(window, stride_at(window, "2")),
                                        stride_at(x, ":, 5:6")),
                            ROWS, WIDTH,
                            at[i * PITCH + j] - at[2 * PITCH + j] < data[i * PITCH + 5]);
        }
    }
    close_checked(s);
}

GPU_SHAPES(writes_leave_their_neighbours_alone)
{
    stride_session *s = open_on(target);
    for (int t = 0; t < LENGTH(types); t++)
        for (int k = 0; k <= 16; k += 4) {
            stride_array x = upload(s, types[t]), y = upload(s, types[t]);
            assert_ok(s, stride_flush(s));
            stride_scope step = stride_begin(s);
            stride_array left = stride_at(x, ":, %d:%d", k, k + WIDTH);
            stride_array right = stride_at(y, ":, %d:15:-1", 15 + WIDTH);
            stride_assign(left, stride_add(left, right));
            stride_assign(right, 7);
            stride_end(step);
            expect_elements(s, stride_copy(x), ROWS, PITCH,
                            data[i * PITCH + j] + (j < k || j >= k + WIDTH
                                                       ? 0
                                                       : data[i * PITCH + 15 + WIDTH - (j - k)]));
            expect_elements(s, stride_copy(y), ROWS, PITCH,
                            j < 16 || j >= 16 + WIDTH ? data[i * PITCH + j] : 7);
        }
    close_checked(s);
}

static int total(const int *values, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static int first_largest(const int *values, int count)
{
    int best = 0;
    for (int i = 0; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

/* Rows of an odd length start and end within packs. */
GPU_SHAPES(reductions_count_each_element_once)
{
    enum { ODD = PITCH - 5 };
    stride_session *s = open_on(target);
    for (int t = 0; t < 2; t++) {
        stride_array flat = stride_reshape(upload(s, types[t]), STRIDE_SHAPE(COUNT));
        for (int k = 0; k <= 16; k += 4) {
            stride_array x = stride_reshape(stride_at(flat, "%d:%d", k, k + ROWS * ODD),
                                            STRIDE_SHAPE(ROWS, ODD));
            expect_elements(s, stride_sum(x, STRIDE_AXES(1), false), ROWS, 1,
                            total(&data[k + i * ODD], ODD));
            expect_elements(s, stride_argmax(x, STRIDE_AXES(1), false), ROWS, 1,
                            first_largest(&data[k + i * ODD], ODD));
            expect_elements(s, stride_sum(x, STRIDE_AXES(0, 1), false), 1, 1,
                            total(&data[k], ROWS * ODD));
        }
    }
    close_checked(s);
}
