/* support/cumulate.h: what the built-in scans should give. */
#pragma once

#include "tests/support/reference.h"

/* In the order of their opcodes. */
extern stride_array (*const cumulations[4])(stride_array x, int64_t axis,
                                            const stride_scan_options *options);

/* Scans one line of values of the type, in place. flags may be NULL. */
void cumulate(int code, stride_type type, number *values, const number *flags, int64_t count,
              bool exclusive);
