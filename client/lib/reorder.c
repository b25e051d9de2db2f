/* lib/reorder.c: copies between two views of host memory. */
#include "lib/reorder.h"

/* Inlined for each size, so that an element is one move. */
static inline __attribute__((always_inline)) void copy_elements(char *to, int64_t to_stride,
                                                                const char *from,
                                                                int64_t from_stride, int64_t count,
                                                                int64_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

static void copy_row(char *to, struct axis row, const char *from, int64_t from_stride, int size)
{
    if (row.stride == 1 && from_stride == 1)
        memcpy(to, from, (size_t)(row.length * size));
    else if (size == 1)
        copy_elements(to, row.stride, from, from_stride, row.length, 1);
    else if (size == 2)
        copy_elements(to, row.stride, from, from_stride, row.length, 2);
    else if (size == 4)
        copy_elements(to, row.stride, from, from_stride, row.length, 4);
    else if (size == 8)
        copy_elements(to, row.stride, from, from_stride, row.length, 8);
    else
        copy_elements(to, row.stride, from, from_stride, row.length, 16);
}

/* Short rows that lie far apart, as those of a transposed piece do, are no stream that the hardware
 * would follow. */
static void fetch_ahead(const char *row, const struct axis axes[2], int size)
{
    enum { ROWS_AHEAD = 8, CACHE_LINE = 64, LONGEST_FETCHED = 2048 };
    int64_t bytes = axes[1].length * size, apart = axes[0].stride * size;
    if (axes[1].stride != 1 || bytes > LONGEST_FETCHED || apart < bytes + CACHE_LINE)
        return;
    for (int64_t at = 0; at < bytes + CACHE_LINE; at += CACHE_LINE)
        __builtin_prefetch(row + ROWS_AHEAD * apart + at);
}

static void copy_axes(char *to, const struct axis *to_axes, const char *from,
                      const struct axis *from_axes, int rank, int size)
{
    if (rank <= 1) {
        copy_row(to, rank ? *to_axes : (struct axis){1, 1}, from, rank ? from_axes->stride : 1,
                 size);
        return;
    }
    for (int64_t i = 0; i < to_axes->length; i++) {
        char *into = to + i * to_axes->stride * size;
        const char *out_of = from + i * from_axes->stride * size;
        if (rank == 2) {
            fetch_ahead(into, to_axes, size);
            fetch_ahead(out_of, from_axes, size);
        }
        copy_axes(into, to_axes + 1, out_of, from_axes + 1, rank - 1, size);
    }
}

static int64_t span(const struct view *view)
{
    int64_t low, high;
    view_span(view, &low, &high);
    return high - low;
}

void reorder(void *to, const struct view *to_view, const void *from, const struct view *from_view)
{
    struct view a, b;
    view_copy(&a, to_view);
    view_copy(&b, from_view);
    /* The side that is spread wider goes in order; the other is likelier to stay in the cache. */
    view_simplify(span(&a) >= span(&b) ? (struct view *[]){&a, &b} : (struct view *[]){&b, &a}, 2);
    int size = type_info[a.type].size;
    copy_axes((char *)to + a.offset * size, a.axes, (const char *)from + b.offset * size, b.axes,
              a.rank, size);
}
