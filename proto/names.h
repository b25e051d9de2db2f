/* proto/names.h: the names of kept arrays. */
#pragma once

#include <string.h>

#include "proto/error.h"

#define KEPT(ACTION) STRIDE__KEPT__ACTION__##ACTION

#define KEPT_IS_READ_ONLY "a kept array cannot be written; write to a copy of it"

enum { MAX_KEPT_NAME = 128 };

/* A name that passes is safe as a file's. */
static inline int names_check_kept(const char *name, struct error *err)
{
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    if (length && length <= MAX_KEPT_NAME && !name[length] && *name != '.' && *name != '-')
        return 0;
    return fail(
        err, ERR(VALUE),
        "a name has 1 to %d letters, digits, '_', '-' and '.', and starts with neither of the "
        "last two; \"%.150s\" does not",
        MAX_KEPT_NAME, name);
}
