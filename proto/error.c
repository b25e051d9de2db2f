/* proto/error.c: errors as values. */
#include "proto/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, int status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->status = status;
}

int error_prefix(struct error *err, const char *prefix)
{
    struct error cause = *err;
    return fail(err, cause.status, "%s: %s", prefix, cause.message);
}
