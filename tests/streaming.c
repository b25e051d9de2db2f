/* tests/streaming.c: results too large for the cache, which a CPU writes past it a line at a time.
 * Rows start and end inside lines, and what lies round them must stay as it was. */
#include "tests/support/fixture.h"

enum { COLUMNS = 2311 };

struct grid {
    stride_session *s;
    int64_t rows;
    uint8_t *data;
    stride_array x;
};

static struct grid open_grid(enum target target)
{
    struct grid grid = {open_on(target)};
    grid.rows = (int64_t)stride_devices(grid.s, NULL)->cache_size / (COLUMNS - 8) + 9;
    grid.data = calloc((size_t)grid.rows, COLUMNS);
    for (int64_t k = 0; k < grid.rows * COLUMNS; k++)
        grid.data[k] = (uint8_t)(k % 251);
    grid.x = stride_upload(grid.s, grid.data, STRIDE_U8, STRIDE_SHAPE(grid.rows, COLUMNS));
    return grid;
}

static void close_grid(struct grid *grid)
{
    free(grid->data);
    close_checked(grid->s);
}

/* Element k of x, in C order, is `want`. */
#define expect_each(x, type, want)                                               \
    do {                                                                         \
        stride_layout layout;                                                    \
        assert_ok((x).session, stride_describe(x, &layout));                     \
        typeof(type) *got = malloc(layout.bytes);                                \
        assert_ok((x).session, stride_read(x, got, layout.bytes));               \
        for (int64_t k = 0; k < layout.count; k++)                               \
            if (got[k] != (type)(want))                                          \
                cr_assert_fail("line %d: element %lld", __LINE__, (long long)k); \
        free(got);                                                               \
    } while (0)

static bool is_inside(const struct grid *grid, int64_t k)
{
    return k >= COLUMNS && k < (grid->rows - 1) * COLUMNS && k % COLUMNS >= 3 &&
           k % COLUMNS < COLUMNS - 2;
}

ON_TARGETS(streaming, a_stencil_keeps_its_border, OPENCL, CUDA)
{
    struct grid g = open_grid(target);
    stride_scope scope = stride_begin(g.s);
    stride_assign(stride_at(g.x, "1:-1, 3:-2"),
                  stride_add(stride_at(g.x, ":-2, 3:-2"), stride_at(g.x, "1:-1, 5:")));
    stride_end(scope);
    expect_each(g.x, uint8_t, is_inside(&g, k) ? g.data[k - COLUMNS] + g.data[k + 2] : g.data[k]);
    close_grid(&g);
}

ON_TARGETS(streaming, outputs_of_one_launch_may_be_aligned_differently, OPENCL, CUDA)
{
    struct grid g = open_grid(target);
    stride_array wide = stride_ones(g.s, STRIDE_F32, STRIDE_SHAPE(g.rows, COLUMNS));
    stride_counters before = counters(g.s);
    stride_array doubled = stride_add(stride_at(g.x, "2:, 5:"), stride_at(g.x, "2:, 5:"));
    stride_assign(stride_at(wide, "1:-1, 3:-2"), doubled);
    cr_expect_eq(counters(g.s).jobs - before.jobs, 1);
    expect_each(wide, float, is_inside(&g, k) ? (uint8_t)(2 * g.data[k + COLUMNS + 2]) : 1);
    expect_each(doubled, uint8_t,
                2 * g.data[(k / (COLUMNS - 5) + 2) * COLUMNS + k % (COLUMNS - 5) + 5]);
    close_grid(&g);
}

ON_TARGETS(streaming, short_rows_run_together, OPENCL, CUDA)
{
    struct grid g = open_grid(target);
    stride_array x =
        stride_as_strided(g.x, 1, STRIDE_SHAPE(g.rows * COLUMNS / 3 - 1, 3), STRIDE_LIST(3, 1));
    stride_array y = stride_subtract(x, stride_at(x, "0"));
    expect_each(y, uint8_t, g.data[k + 1] - g.data[k % 3 + 1]);
    close_grid(&g);
}
