/* session/scalar.h: scalar operands, from the wire to a kernel's argument. */
#pragma once

#include "ir/instruction.h"
#include "proto/check.h"

/* Takes a scalar of the given Type from the operation's words, starting at *next. */
int scalar_unpack(const Stride__Operation *operation, uint64_t type, size_t *next, struct scalar *out, struct error *err);
/* The value of a scalar, or its real part. */
double scalar_real(const struct scalar *scalar);
/* Makes the source a scalar that has passed check_call for this type. An integer that does not fit
 * saturates, which suits the bounds of clip. */
void scalar_to_source(const struct scalar *scalar, enum type type, struct source *out);
