/* proto/procedure.h: validates the operations that write some of their operands. */
#pragma once

#include "proto/check.h"

enum { MAX_PROCEDURE_PARAMETERS = 6, ANY_LENGTH = -1 };

/* For check_call, which has copied the views to the signature. */
int procedure_check(const struct call *call, struct signature *out, struct error *err);
/* scalars has a bit for each operand that must be one. */
int procedure_check_form(const struct call *call, size_t parameters, uint32_t outputs,
                         uint32_t scalars, struct error *err);
/* A type of TYPE_COUNT stands for any integer type. */
int procedure_check_vector(const struct view *view, const char *name, enum type type,
                           int64_t length, struct error *err);
int procedure_check_shapes(const struct view *a, const struct view *b, struct error *err);
int procedure_check_scanned(int code, int count, struct error *err);
/* The vectors of a sparse matrix: values, then columns and row starts if it is compressed, and
 * otherwise rows and columns. Their contents are the device's to check. */
int procedure_check_sparse(const struct view *data, const struct view *first,
                           const struct view *second, bool compressed, const int64_t shape[2],
                           struct error *err);
