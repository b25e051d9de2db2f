/* proto/procedure.h: validates the operations that write some of their operands. */
#pragma once

#include "proto/check.h"

enum { MAX_PROCEDURE_PARAMETERS = 6 };

/* For check_call, which has copied the views to the signature. */
int procedure_check(const struct call *call, struct signature *out, struct error *err);
int procedure_check_shapes(const struct view *a, const struct view *b, struct error *err);
int procedure_check_scanned(int code, int count, struct error *err);
/* The vectors of a sparse matrix: values, then columns and row starts if it is compressed, and
 * otherwise rows and columns. Their contents are the device's to check. */
int procedure_check_sparse(const struct view *data, const struct view *first,
                           const struct view *second, bool compressed, const int64_t shape[2],
                           struct error *err);
