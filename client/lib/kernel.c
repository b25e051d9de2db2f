/* lib/kernel.c: users' kernels. */
#include "lib/call.h"
#include "proto/procedure.h"
#include "proto/script.h"

enum { DIMENSIONS = 3 };

/* If it is unclear which operands a refused call was to write, the next read or sync fails. */
static stride_status fail_outputs(stride_session *session, const struct request *request,
                                  struct failure *failure)
{
    if (!request->outputs)
        return array_fail_write(session, NULL, failure);
    failure_hold(failure);
    for (int i = 0; i < request->operand_count; i++)
        if (request->outputs >> i & 1)
            array_fail_write(session,
                             request->operands[i].is_scalar
                                 ? NULL
                                 : array_get(session, request->operands[i].as.array),
                             failure);
    stride_status status = session_report(session, failure);
    failure_drop(failure);
    return status;
}

/* err is set if the call is refused already. */
static stride_status run(stride_session *session, struct request request, struct script script,
                         struct error *err)
{
    struct declarations declared;
    struct error unparsed;
    script = (struct script){script.name ? script.name : "kernel", script.text ? script.text : "",
                             script.parameters ? script.parameters : ""};
    request.script = &script;
    if (!script_declarations(script.parameters, &declared, &unparsed) &&
        declared.count == request.operand_count)
        request.outputs = declared.outputs;
    struct failure *failure =
        err->status
            ? session_raise(session, script_is_name(script.name) ? script.name : "kernel", err)
            : call_procedure(session, &request);
    return failure ? fail_outputs(session, &request, failure) : stride_state(session);
}

stride_status stride_run(const stride_kernel *kernel, int64_t over, const stride_operand *operands,
                         int count)
{
    struct error err;
    err.status = 0;
    return run(call_session(operands, count),
               (struct request){.code = OP(KERNEL),
                                .operands = operands,
                                .operand_count = count,
                                .parameter_count = 2,
                                .parameters = (int64_t[]){over, kernel->unchecked}},
               (struct script){kernel->name, kernel->body, kernel->parameters}, &err);
}

static void take_dimensions(const stride_list *list, const char *name, int64_t *out,
                            struct error *err)
{
    if (list->count < 1 || list->count > DIMENSIONS)
        error_set(err, ERR(VALUE), "%s needs 1 to %d dimensions, not %d", name, DIMENSIONS,
                  list->count);
    for (int k = 0; k < DIMENSIONS; k++)
        out[k] = k < list->count ? list->values[k] : 1;
}

stride_status stride_run_raw(const stride_raw_kernel *kernel, stride_list groups,
                             stride_list threads, const stride_operand *operands, int count)
{
    stride_session *session = call_session(operands, count);
    const char *device = session->device_count ? session->devices->id : "";
    bool cuda = !strncmp(device, "cuda", strlen("cuda"));
    const char *source = cuda ? kernel->cuda : kernel->opencl;
    int64_t geometry[2 * DIMENSIONS];
    struct error err;
    err.status = 0;
    take_dimensions(&groups, "groups", geometry, &err);
    take_dimensions(&threads, "threads", geometry + DIMENSIONS, &err);
    if (!source)
        error_set(&err, ERR(DEVICE), "it has no %s source, which %s needs",
                  cuda ? "CUDA" : "OpenCL", device);
    return run(session,
               (struct request){.code = OP(RAW_KERNEL),
                                .operands = operands,
                                .operand_count = count,
                                .parameter_count = 2 * DIMENSIONS,
                                .parameters = geometry},
               (struct script){kernel->name, source, kernel->parameters}, &err);
}
