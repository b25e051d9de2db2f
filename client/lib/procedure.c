/* lib/procedure.c: what the calls that are built on procedures share. */
#include "lib/procedure.h"

struct failure *procedure_views(stride_session *session, const char *name,
                                const stride_array *arrays, int count, struct view *views)
{
    struct failure *failure = NULL;
    for (int i = 0; i < count; i++)
        failure = failure_earlier(failure, array_failure(session, arrays[i]));
    for (int i = 0; !failure && i < count; i++) {
        const struct array *array;
        failure = array_find(session, arrays[i], name, &array);
        if (!failure)
            view_copy(&views[i], &array->view);
    }
    return failure;
}

stride_array procedure_result(stride_session *session, struct view *result,
                              const struct view *views, int count)
{
    const struct view *list[MAX_ARGUMENTS];
    const struct array *array;
    struct error err;
    if (view_check_shape(result, &err))
        return array_refuse(session, "zeros", &err);
    for (int i = 0; i < count; i++)
        list[i] = &views[i];
    check_lay_out(result, list, count);
    stride_array flat =
        stride_zeros(session, (stride_type)result->type, STRIDE_SHAPE(view_count(result)));
    if (array_find(session, flat, "zeros", &array))
        return flat;
    stride_array shaped = array_new(session, array->base, result);
    stride_free(flat);
    return shaped;
}

stride_array procedure_fill(struct request request, const stride_array *arrays, int count)
{
    stride_session *session = procedure_session(arrays, count);
    stride_operand operands[MAX_ARGUMENTS];
    for (int i = 0; i < count; i++)
        operands[i] = stride_from_array(arrays[i]);
    request.operands = operands;
    request.operand_count = count;
    request.outputs = 1;
    struct failure *failure = call_procedure(session, &request);
    if (!failure)
        return *arrays;
    stride_array failed = array_failed(session, failure, 0);
    stride_free(*arrays);
    return failed;
}

stride_session *procedure_session(const stride_array *arrays, int count)
{
    stride_session *session = NULL;
    for (int i = 0; !session && i < count; i++)
        session = arrays[i].session;
    return session_of(session);
}
