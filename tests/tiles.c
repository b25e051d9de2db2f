/* tests/tiles.c: transposed operands, which are turned round in tiles, at every kind of edge. */
#include "tests/support/fixture.h"

enum { SHEETS = 2, PRIME = 61 };

static stride_array numbered(stride_session *s, stride_type type, int64_t rows, int64_t columns)
{
    stride_array k = stride_arange(s, STRIDE_I32, 0, SHEETS * rows * columns, 1);
    return stride_reshape(stride_astype(stride_remainder(k, PRIME), type),
                          STRIDE_SHAPE(SHEETS, rows, columns));
}

/* out = a.T + b, and then with the upside-down a.T added too, which takes a second tile. */
static void expect_turned(stride_session *s, stride_type type, int64_t rows, int64_t columns)
{
    stride_scope scope = stride_begin(s);
    stride_array turned = stride_matrix_transpose(numbered(s, type, columns, rows));
    stride_array b = numbered(s, type, rows, columns);
    int64_t count = SHEETS * rows * columns;
    float *got = malloc((size_t)count * sizeof *got);
    for (int both = 0; both < 2; both++) {
        assert_ok(s, stride_flush(s));
        stride_scope step = stride_begin(s);
        stride_array sum = stride_add(turned, b);
        sum = stride_real(both ? stride_add(sum, stride_at(turned, ":, ::-1")) : sum);
        sum = stride_end_with(step, stride_astype(sum, STRIDE_F32));
        assert_ok(s, stride_read(sum, got, (size_t)count * sizeof *got));
        for (int64_t k = 0; k < count; k++) {
            int64_t i = k / columns % rows;
            int64_t line = (k / (rows * columns) * columns + k % columns) * rows;
            int64_t want = k % PRIME + (line + i) % PRIME + both * ((line + rows - 1 - i) % PRIME);
            if (got[k] != (float)want)
                cr_assert_fail("%s, %d x %d: element %d is %g, not %d", stride_type_name(type),
                               (int)rows, (int)columns, (int)k, got[k], (int)want);
        }
    }
    free(got);
    stride_end(scope);
}

ON_TARGETS(tiles, any_size_of_array_and_element_is_turned_whole, OPENCL, OPENCL_GPU_SHAPE, CUDA)
{
    static const int64_t sides[][2] = {{16, 16},   {17, 333},  {333, 31},
                                       {128, 192}, {129, 191}, {257, 130}};
    static const stride_type types[] = {STRIDE_U8, STRIDE_F32, STRIDE_F64, STRIDE_C128};
    stride_session *s = open_on(target);
    for (int t = 0; t < LENGTH(types); t++)
        for (int i = 0; i < LENGTH(sides); i++)
            expect_turned(s, types[t], sides[i][0], sides[i][1]);
    close_checked(s);
}
