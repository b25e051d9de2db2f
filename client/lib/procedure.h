/* lib/procedure.h: what the calls that are built on procedures share. */
#pragma once

#include "lib/call.h"

/* Sets each array's view. Returns the earliest failure among them, or NULL. */
struct failure *procedure_views(stride_session *session, const char *name,
                                const stride_array *arrays, int count, struct view *views);
/* Zeros of the shape and type of `result`, laid out as the views are. The daemon drops the zeros
 * where a procedure overwrites them. */
stride_array procedure_result(stride_session *session, struct view *result,
                              const struct view *views, int count);
/* Runs a procedure whose operands are arrays, and whose one output is the first and new. Returns
 * that, or a failed handle. */
stride_array procedure_fill(struct request request, const stride_array *arrays, int count);
/* That of the first array which has one, or the dead session. */
stride_session *procedure_session(const stride_array *arrays, int count);
