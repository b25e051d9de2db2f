/* lib/order.c: ordering and selecting the elements of vectors. */
#include "lib/order.h"

#include "lib/procedure.h"
#include "proto/util.h"

int64_t order_length(stride_array x)
{
    const struct array *array = array_get(session_of(x.session), x);
    return array && !array->failure ? view_count(&array->view) : 0;
}

stride_array order_of(stride_array keys, int64_t bound, int64_t count)
{
    int64_t bits = max_i64(ceil_log2(bound), 1);
    return procedure_fill(
        (struct request){.code = OP(SORT_ORDER), .parameter_count = 1, .parameters = &bits},
        (stride_array[]){stride_zeros(keys.session, STRIDE_I64, STRIDE_SHAPE(count)), keys}, 2);
}

stride_array order_take(stride_array values, stride_array positions)
{
    stride_session *session = session_of(values.session);
    struct view view;
    struct failure *failure = procedure_views(session, "take", &values, 1, &view);
    if (failure)
        return array_failed(session, failure, 0);
    stride_array taken =
        stride_zeros(session, (stride_type)view.type, STRIDE_SHAPE(order_length(positions)));
    return procedure_fill((struct request){.code = OP(TAKE)},
                          (stride_array[]){taken, values, positions}, 3);
}

stride_array order_read(stride_array x, int64_t *out)
{
    stride_session *session = session_of(x.session);
    if (!stride_read(x, out, sizeof *out))
        return x;
    *out = 0;
    return array_failed(session, session_death(session) ? &session->death : session->latest, 0);
}

stride_array order_of_false(stride_array mask)
{
    int64_t trues;
    stride_array counted = order_read(stride_sum(mask, STRIDE_ALL_AXES, false), &trues);
    return order_length(counted) ? order_of(mask, 2, order_length(mask) - trues) : counted;
}
