/* proto/routine.h: validates the procedures that call a library. */
#pragma once

#include "proto/check.h"

enum { MAX_FFT_RANK = 3, MAX_ROUTINE_OPERANDS = 4 };
/* A batch of so many small matrices goes to our kernels, and not to a library. */
enum { MANY_MATRICES = 32 };

/* For procedure_check. */
int routine_check(const struct call *call, const struct view *views, struct error *err);

static inline bool routine_takes(enum type type)
{
    return type >= TYPE_F32;
}

/* Of a view with at least two axes. */
static inline struct axis matrix_rows(const struct view *view)
{
    return view->axes[view->rank - 2];
}

static inline struct axis matrix_columns(const struct view *view)
{
    return view->axes[view->rank - 1];
}
