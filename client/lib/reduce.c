/* lib/reduce.c: reductions. */
#include "lib/call.h"
#include "lib/values.h"

static stride_array reduce(int code, stride_array x, const stride_list *axes, double correction,
                           bool keepdims);

/* The variance of a complex array is the sum of its parts'. */
static stride_array complex_spread(int code, stride_array x, const stride_list *axes,
                                   double correction, bool keepdims)
{
    stride_scope scope = stride_begin(x.session);
    stride_array real = reduce(OP(VAR), stride_real(x), axes, correction, keepdims);
    stride_array variance =
        stride_add(real, reduce(OP(VAR), stride_imag(x), axes, correction, keepdims));
    return stride_end_with(scope, code == OP(STD) ? stride_sqrt(variance) : variance);
}

static stride_array reduce(int code, stride_array x, const stride_list *axes, double correction,
                           bool keepdims)
{
    stride_session *session = session_of(x.session);
    const struct op_info *op = op_find(code);
    const struct array *array;
    struct error err;
    uint32_t mask;
    struct failure *failure = array_find(session, x, op->name, &array);
    if (failure)
        return array_failed(session, failure, 0);
    if (values_axes(axes, array->view.rank, &mask, &err))
        return array_refuse(session, op->name, &err);
    if (op->arity == 2 && type_info[array->view.type].kind == KIND_COMPLEX)
        return complex_spread(code, x, axes, correction, keepdims);

    const stride_operand operands[] = {stride_from_array(x), stride_from_double(correction)};
    return call_create(session, &(struct request){.code = code,
                                                  .operands = operands,
                                                  .parameter_count = 1,
                                                  .parameters = &(int64_t){mask},
                                                  .dropped = keepdims ? 0 : mask});
}

#define REDUCTION(NAME, name)                                                   \
    stride_array stride_##name(stride_array x, stride_list axes, bool keepdims) \
    {                                                                           \
        return reduce(OP(NAME), x, &axes, 0, keepdims);                         \
    }

REDUCTION(SUM, sum)
REDUCTION(PROD, prod)
REDUCTION(MIN, min)
REDUCTION(MAX, max)
REDUCTION(ARGMIN, argmin)
REDUCTION(ARGMAX, argmax)
REDUCTION(ANY, any)
REDUCTION(ALL, all)
REDUCTION(MEAN, mean)

stride_array stride_var(stride_array x, stride_list axes, double correction, bool keepdims)
{
    return reduce(OP(VAR), x, &axes, correction, keepdims);
}

stride_array stride_std(stride_array x, stride_list axes, double correction, bool keepdims)
{
    return reduce(OP(STD), x, &axes, correction, keepdims);
}
