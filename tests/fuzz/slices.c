/* fuzz/slices.c: an index gives a view within its base, or a message. */
#include "lib/slice.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct view view = {28, TYPE_F32, 4, {{5, -7}, {1, 0}, {7, 1}, {3, 35}}};
    struct index indices[MAX_INDICES];
    struct error err;
    int count;
    char *text = strndup((const char *)data, size);
    if (slice_parse(text, indices, &count, &err) || derive_index(&view, indices, count, &err))
        require(*err.message);
    else
        require(!view_check(&view, 105, &err));
    free(text);
    return 0;
}
