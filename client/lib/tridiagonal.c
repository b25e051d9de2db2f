/* lib/tridiagonal.c: batches of tridiagonal systems. */
#include "lib/procedure.h"
#include "proto/derive.h"
#include "proto/procedure.h"

enum { INPUTS = 4 };

stride_array stride_solve_tridiagonal(stride_array a, stride_array b, stride_array c,
                                      stride_array d, int64_t axis)
{
    const char *name = op_find(OP(SOLVE_TRIDIAGONAL))->name;
    stride_array arrays[] = {{0}, a, b, c, d};
    stride_session *session = procedure_session(arrays + 1, INPUTS);
    struct view views[INPUTS], result;
    struct error err;
    int k;
    struct failure *failure = procedure_views(session, name, arrays + 1, INPUTS, views);
    if (failure)
        return array_failed(session, failure, 0);
    view_copy(&result, views);
    for (int i = 1; i < INPUTS; i++) {
        if (procedure_check_shapes(views, &views[i], &err))
            return array_refuse(session, name, &err);
        result.type = type_promote(result.type, views[i].type);
    }
    if (derive_axis(axis, result.rank, &k, &err))
        return array_refuse(session, name, &err);
    result.type = !type_is_inexact(result.type) ? TYPE_F64 : type_promote(result.type, TYPE_F32);
    arrays[0] = procedure_result(session, &result, views, INPUTS);
    return procedure_fill((struct request){.code = OP(SOLVE_TRIDIAGONAL),
                                           .parameter_count = 1,
                                           .parameters = &(int64_t){k}},
                          arrays, 1 + INPUTS);
}
