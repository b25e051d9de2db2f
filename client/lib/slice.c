/* lib/slice.c: NumPy's indices, from text or from stride_slice. */
#include "lib/slice.h"

#include <stdlib.h>

#include "proto/util.h"

static void skip_spaces(const char **at)
{
    while (**at == ' ' || **at == '\t' || **at == '\n')
        ++*at;
}

static bool take(const char **at, const char *word)
{
    size_t length = strlen(word);
    if (**at != *word || strncmp(*at, word, length) != 0)
        return false;
    *at += length;
    skip_spaces(at);
    return true;
}

/* INDEX_OPEN if there is none. A huge one saturates, which changes no slice. */
static int64_t take_number(const char **at)
{
    const char *digits = *at + (**at == '-' || **at == '+');
    if (*digits < '0' || *digits > '9')
        return INDEX_OPEN;
    int64_t value = max_i64(strtoll(*at, (char **)at, 10), -INT64_MAX);
    skip_spaces(at);
    return value;
}

static int64_t take_bound(const char **at)
{
    return take(at, "None") ? INDEX_OPEN : take_number(at);
}

static bool take_index(const char **at, struct index *out)
{
    const char *start = *at;
    *out = (struct index){INDEX_SLICE, take_bound(at), INDEX_OPEN, INDEX_OPEN};
    bool is_empty = *at == start;
    if (take(at, ":")) {
        out->stop = take_bound(at);
        out->step = take(at, ":") ? take_bound(at) : INDEX_OPEN;
    } else if (out->start != INDEX_OPEN) {
        out->kind = INDEX_INTEGER;
    } else if (!is_empty || take(at, "newaxis")) {
        out->kind = INDEX_NEW_AXIS;
    } else if (take(at, "@")) {
        out->kind = INDEX_ARRAY;
    } else {
        out->kind = INDEX_ELLIPSIS;
        return take(at, "...");
    }
    return true;
}

int slice_parse(const char *text, struct index out[MAX_INDICES], int *count, struct error *err)
{
    const char *at = text;
    skip_spaces(&at);
    for (*count = 0; *at; ++*count) {
        if (*count == MAX_INDICES)
            return fail(err, ERR(INDEX), "\"%.200s\" has more than %d indices", text, MAX_INDICES);
        if (!take_index(&at, &out[*count]) || (*at && !take(&at, ",")))
            return fail(err, ERR(VALUE),
                        "\"%.200s\" makes no sense from character %d; an index is an integer, "
                        "start:stop:step, None or ..., with commas between",
                        text, (int)(at - text) + 1);
    }
    return 0;
}

int slice_convert(const stride_slice *slices, int count, struct index out[MAX_INDICES],
                  struct error *err)
{
    static_assert((int)STRIDE_INTEGER == INDEX_INTEGER && (int)STRIDE_ARRAY == INDEX_ARRAY,
                  "same kinds");
    if (count < 0 || count > MAX_INDICES)
        return fail(err, ERR(INDEX), "%d indices; there can be 0 to %d", count, MAX_INDICES);
    for (int i = 0; i < count; i++)
        out[i] = (struct index){(enum index_kind)slices[i].kind, slices[i].start, slices[i].stop,
                                slices[i].step};
    return 0;
}
