/* proto/scalar.h: scalar operands. */
#pragma once

#include "proto/error.h"
#include "proto/types.h"

/* A weakly typed number: BOOL, I64, U64, F64 or C128. */
struct scalar {
    enum type type;
    union {
        int64_t integer;
        double real[2];
        uint64_t bits[2];
    };
};

/* bits holds one word, or two for C128. */
int scalar_make(struct scalar *out, uint64_t type, const void *bits, struct error *err);
/* Its value, or its real part. */
double scalar_real(const struct scalar *scalar);
double scalar_imaginary(const struct scalar *scalar);
/* Whether it is an integer outside the range of an integer type: below it (-1), above it (1) or
 * neither (0). */
int scalar_range(const struct scalar *scalar, enum type type);
/* The bits of the nearest value of an integer type, for a scalar that is an integer or in range. */
uint64_t scalar_saturate(const struct scalar *scalar, enum type type);
