/* proto/error.h: errors as values. */
#pragma once

#include "proto/stride.pb-c.h"

#define ERR(NAME) STRIDE__STATUS__ERROR_##NAME

struct error {
    int status;
    char message[1000];
};

/* Fills err, cutting a long message short. */
[[gnu::format(printf, 3, 4)]] void error_set(struct error *err, int status, const char *format,
                                             ...);
/* Puts "prefix: " before the message, and returns the status. */
int error_prefix(struct error *err, const char *prefix);

/* An ERR(FILE) that says what errno does. */
#define error_from_errno(err) fail((err), ERR(FILE), "%m")

/* Fills err and is the status. A macro, so that analysers see that it is never 0. */
#define fail(err, status, ...) (error_set((err), (status), __VA_ARGS__), (int)(status))
