/* support/handles.c: checks on handles, for tests of the library's own logic. */
#include "tests/support/handles.h"

#include <stdlib.h>

stride_array counting(stride_session *s, stride_list shape)
{
    int64_t count = 1;
    for (int k = 0; k < shape.count; k++)
        count *= shape.values[k];
    int32_t *data = calloc((size_t)count + 1, sizeof *data);
    for (int32_t i = 0; i < count; i++)
        data[i] = i;
    stride_array x = stride_upload(s, data, STRIDE_I32, shape);
    free(data);
    return x;
}

stride_layout layout_of(stride_array x)
{
    stride_layout layout;
    assert_ok(x.session, stride_describe(x, &layout));
    return layout;
}

bool same_list(stride_list a, stride_list b)
{
    return a.count == b.count && !memcmp(a.values, b.values, (size_t)a.count * sizeof a.values[0]);
}

stride_status read_status(stride_array x)
{
    enum { SIZE = 16 << 20 };
    void *room = malloc(SIZE);
    stride_status status = stride_read(x, room, SIZE);
    free(room);
    return status;
}
