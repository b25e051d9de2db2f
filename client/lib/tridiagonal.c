/* lib/tridiagonal.c: batches of tridiagonal systems. */
#include "lib/task.h"

enum { INPUTS = 4 };

stride_array stride_solve_tridiagonal(stride_array a, stride_array b, stride_array c,
                                      stride_array d, int64_t axis)
{
    struct task task;
    const struct view *views = task.views;
    int k;
    if (!task_begin(&task, "solve_tridiagonal", ARRAYS(a, b, c, d)))
        return task_fail(&task);
    struct view result = *views;
    for (int i = 1; i < INPUTS; i++) {
        if (procedure_check_shapes(views, &views[i], &task.err))
            return task_fail(&task);
        result.type = type_promote(result.type, views[i].type);
    }
    if (derive_axis(axis, result.rank, &k, &task.err))
        return task_fail(&task);
    result.type = !type_is_inexact(result.type) ? TYPE_F64 : type_promote(result.type, TYPE_F32);
    stride_array x = task_zeros_like(&task, result, views, INPUTS);
    return task_end(&task, call_fill((struct request){OP(SOLVE_TRIDIAGONAL), PARAMETERS(k)},
                                     ARRAYS(x, a, b, c, d)));
}
