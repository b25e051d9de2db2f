/* lib/call.c: checks an operation and queues it. */
#include "lib/call.h"

#include "lib/outbox.h"
#include "lib/values.h"
#include "proto/derive.h"

stride_session *call_session(const stride_operand *operands, int count)
{
    stride_session *session = NULL;
    for (int i = 0; !session && i < count; i++)
        session = operands[i].is_scalar ? NULL : operands[i].as.array.session;
    return session_of(session);
}

static struct failure *earliest(stride_session *session, struct failure *failure,
                                const stride_operand *others, int count)
{
    for (int i = 0; i < count; i++)
        if (!others[i].is_scalar)
            failure = failure_earlier(failure, array_failure(session, others[i].as.array));
    return failure;
}

/* Returns why the operation cannot run, or NULL. *first is the first operand, if it is known. */
static struct failure *prepare(stride_session *session, const struct request *request,
                               struct call *call, struct signature *signature,
                               const struct array **first)
{
    const struct op_info *op = op_find(request->code);
    int count = op->class == CLASS_PROCEDURE ? request->operand_count : op->arity;
    struct error err;
    call->code = request->code;
    call->argument_count = count;
    call->outputs = request->outputs;
    call->script = request->script;
    const char *name = request->name ? request->name : check_name(call);
    if (count < 0 || count > MAX_ARGUMENTS) {
        error_set(&err, ERR(RANGE), "%d operands; the limit is %d", count, MAX_ARGUMENTS);
        return session_raise(session, name, &err);
    }
    call->type = (enum type)request->type;
    call->parameter_count = (size_t)request->parameter_count;
    call->parameters = request->parameters;
    for (int i = 0; i < count; i++) {
        const stride_operand *operand = &request->operands[i];
        struct argument *argument = &call->arguments[i];
        argument->is_scalar = operand->is_scalar;
        if (operand->is_scalar) {
            if (values_scalar(operand, &argument->scalar, &err))
                return session_raise(session, name, &err);
            continue;
        }
        const struct array *array;
        struct failure *failure = array_find(session, operand->as.array, name, &array);
        if (!i)
            *first = array;
        if (failure)
            return earliest(session, failure, operand + 1, count - i - 1);
        argument->base = array->base;
        view_copy(&argument->view, &array->view);
    }
    return check_call(call, signature, &err) ? session_raise(session, name, &err) : NULL;
}

stride_array call_create(stride_session *session, const struct request *request)
{
    struct call call;
    struct signature signature;
    const struct array *first;
    uint32_t result;
    session = session_of(session);
    struct failure *failure = prepare(session, request, &call, &signature, &first);
    if (!failure)
        failure = array_new_base(session, op_find(call.code)->name, view_count(&signature.result),
                                 &result);
    if (failure)
        return array_failed(session, failure, 0);
    outbox_call(session, &call, result);
    derive_drop_axes(&signature.result, request->dropped);
    return array_new(session, result, &signature.result);
}

struct failure *call_procedure(stride_session *session, const struct request *request)
{
    struct call call;
    struct signature signature;
    const struct array *first;
    struct failure *failure = prepare(session, request, &call, &signature, &first);
    if (!failure)
        outbox_call(session, &call, 0);
    return failure;
}

stride_array call_fill(struct request request, const stride_array *arrays, int count)
{
    stride_session *session = array_session(arrays, count);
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

stride_status(stride_assign)(stride_array target, stride_operand value)
{
    const stride_operand operands[] = {stride_from_array(target), value};
    stride_session *session = call_session(operands, 2);
    struct call call;
    struct signature signature;
    const struct array *first = NULL;
    struct failure *failure =
        prepare(session, &(struct request){.code = OP(ASSIGN), .operands = operands}, &call,
                &signature, &first);
    if (failure)
        return array_fail_write(session, first, failure);
    outbox_call(session, &call, 0);
    return stride_state(session);
}

static stride_array elementwise(int code, const stride_operand *operands)
{
    return call_create(call_session(operands, op_find(code)->arity),
                       &(struct request){.code = code, .operands = operands});
}

#define PARAMETERS_1 stride_array x
#define PARAMETERS_2 stride_operand a, stride_operand b
#define PARAMETERS_3 PARAMETERS_2, stride_operand c
#define OPERANDS_1 stride_from_array(x)
#define OPERANDS_2 a, b
#define OPERANDS_3 a, b, c
#define ELEMENTWISE(NAME, name, arity, ...)                                       \
    stride_array(stride_##name)(PARAMETERS_##arity)                               \
    {                                                                             \
        return elementwise(OP(NAME), (const stride_operand[]){OPERANDS_##arity}); \
    }
#include "proto/elementwise.def"
