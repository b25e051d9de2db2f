/* session/operation.c: checks a client's operations and passes them down the pipeline. */
#include "session/operation.h"

#include "session/procedures.h"
#include "session/translate.h"

enum { OPERAND_WORDS = 3 };

struct resolved {
    struct call call;
    struct script script;
    struct buffer *buffers[MAX_ARGUMENTS];
    struct failure *inherited; /* from a broken operand */
};

static int resolve_view(const struct handles *handles, const uint64_t *words, int i,
                        struct resolved *out, struct error *err)
{
    struct view *view = &out->call.arguments[i].view;
    struct handle *handle;
    if (handles_find(handles, words[0], &handle, err))
        return err->status;
    if (handle->broken) {
        out->inherited = handle->broken;
        return fail(err, ERR(HANDLE), "an operand has failed");
    }
    out->buffers[i] = handle->buffer;
    out->call.arguments[i].base = (uint32_t)words[0];
    int rc = handles_layout(handles, words[2], words[1], view, err);
    return rc ? rc : handles_check_view(handle, words[0], view, err);
}

/* Takes its words from *next on. */
static int resolve_scalar(const Stride__Operation *operation, uint64_t type, size_t *next,
                          struct scalar *out, struct error *err)
{
    size_t first = *next;
    *next += type == TYPE_C128 ? 2 : 1;
    if (*next > operation->n_scalars)
        return fail(err, ERR(VALUE), "its scalars need more than the %zu words given",
                    operation->n_scalars);
    return scalar_make(out, type, operation->scalars + first, err);
}

static int resolve(const struct handles *handles, const Stride__Operation *operation,
                   struct resolved *out, struct error *err)
{
    struct call *call = &out->call;
    if (operation->n_operands % OPERAND_WORDS ||
        operation->n_operands / OPERAND_WORDS > MAX_ARGUMENTS)
        return fail(err, ERR(VALUE), "%zu numbers do not make up to %d operands",
                    operation->n_operands, MAX_ARGUMENTS);
    call->argument_count = (int)(operation->n_operands / OPERAND_WORDS);
    call->type = (enum type)operation->type;
    call->parameter_count = operation->n_parameters;
    call->parameters = operation->parameters;
    call->outputs = operation->outputs;

    size_t next_scalar = 0;
    int rc = 0;
    for (int i = 0; !rc && i < call->argument_count; i++) {
        const uint64_t *words = operation->operands + (ptrdiff_t)i * OPERAND_WORDS;
        call->arguments[i].is_scalar = !words[0];
        out->buffers[i] = NULL;
        rc = words[0] ? resolve_view(handles, words, i, out, err)
                      : resolve_scalar(operation, words[2], &next_scalar,
                                       &call->arguments[i].scalar, err);
    }
    return rc;
}

static int define_layouts(struct handles *handles, const Stride__Operation *operation,
                          struct error *err)
{
    struct error later;
    int rc = 0;
    for (size_t i = 0; i < operation->n_layouts; i++)
        if (handles_define_layout(handles, operation->layouts[i], rc ? &later : err))
            rc = err->status;
    return rc;
}

static void fail_write(struct pipeline *pipeline, const struct handles *handles, uint64_t number,
                       struct failure *failure)
{
    const struct handle *handle = handles_get(handles, number);
    pipeline_fail(pipeline, handle ? handle->buffer : NULL, failure, false);
}

void operation_fail_write(struct pipeline *pipeline, const struct handles *handles, uint64_t number,
                          const struct error *error)
{
    struct failure *failure = failure_new(error);
    fail_write(pipeline, handles, number, failure);
    failure_drop(failure);
}

void operation_break(struct pipeline *pipeline, struct handles *handles, struct handle *handle,
                     struct failure *failure)
{
    handles_fill(handles, handle, buffer_new(TYPE_BOOL, 1));
    handle->broken = failure_hold(failure);
    pipeline_fail(pipeline, handle->buffer, failure, true);
}

/* 0 if there is no such operand. */
static uint64_t operand_handle(const Stride__Operation *operation, size_t i)
{
    return i * OPERAND_WORDS < operation->n_operands ? operation->operands[i * OPERAND_WORDS] : 0;
}

/* With no bit in outputs, what was meant is unknown. */
static void fail_outputs(struct pipeline *pipeline, const struct handles *handles,
                         const Stride__Operation *operation, uint32_t outputs,
                         struct failure *failure)
{
    bool unknown = !outputs;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        if (outputs >> i & 1 && handles_get(handles, operand_handle(operation, i)))
            fail_write(pipeline, handles, operand_handle(operation, i), failure);
        else
            unknown |= outputs >> i & 1;
    if (unknown)
        fail_write(pipeline, handles, 0, failure);
}

static void begin_call(const Stride__Operation *operation, struct resolved *out)
{
    const Stride__Script *script = operation->script;
    if (script)
        out->script = (struct script){script->name, script->text, script->parameters};
    out->call.code = (int)operation->code;
    out->call.script = script ? &out->script : NULL;
    out->buffers[0] = NULL;
    out->inherited = NULL;
}

static int check_allowed(const struct pipeline *pipeline, const struct handles *handles,
                         const Stride__Operation *operation, uint32_t outputs, struct error *err)
{
    if (operation->script && !pipeline->limits->kernels)
        return fail(err, ERR(DENIED),
                    "the operator does not allow this tenant kernels or operators of its own");
    for (; outputs; outputs &= outputs - 1) {
        const struct handle *handle =
            handles_get(handles, operand_handle(operation, (size_t)__builtin_ctz(outputs)));
        if (handle && handle->kept)
            return fail(err, ERR(VALUE), KEPT_IS_READ_ONLY);
    }
    return 0;
}

/* rc and err hold what has gone wrong so far. */
static void compute(struct pipeline *pipeline, struct handles *handles,
                    const Stride__Operation *operation, int rc, struct error *err)
{
    struct resolved resolved;
    struct signature signature;
    struct handle *result = NULL;
    struct error refusal;
    bool assigns = operation->code == OP(ASSIGN);
    const struct op_info *op = op_find((int)operation->code);
    bool procedure = op && op->class == CLASS_PROCEDURE;
    begin_call(operation, &resolved);
    bool refused =
        rc || resolve(handles, operation, &resolved, err) ||
        check_call(&resolved.call, &signature, err) ||
        check_allowed(pipeline, handles, operation, procedure ? operation->outputs : assigns, err);
    if (!assigns && !procedure &&
        handles_claim(handles, operation->result, &result, refused ? &refusal : err))
        refused = true;

    if (!refused && procedure) {
        procedures_translate(pipeline, &resolved.call, &signature, resolved.buffers);
        return;
    }
    if (!refused) {
        if (result)
            handles_fill(handles, result,
                         buffer_new(signature.result.type, view_count(&signature.result)));
        translate(&pipeline->window, &resolved.call, &signature, resolved.buffers,
                  result ? result->buffer : resolved.buffers[0]);
        return;
    }
    if (op)
        error_prefix(err, check_name(&resolved.call));
    struct failure *failure =
        resolved.inherited ? failure_hold(resolved.inherited) : failure_new(err);
    if (result)
        operation_break(pipeline, handles, result, failure);
    else
        fail_outputs(pipeline, handles, operation, procedure ? operation->outputs : assigns,
                     failure);
    failure_drop(failure);
}

static void describe_refusal(const Stride__Error *given, struct error *err)
{
    bool has_status = given && given->status > STRIDE__STATUS__OK && given->status <= ERR(DENIED);
    error_set(err, has_status ? (int)given->status : ERR(VALUE), "%s",
              given && *given->message ? given->message : "the client refused a write");
}

void operation_run(struct pipeline *pipeline, struct handles *handles,
                   const Stride__Operation *operation)
{
    struct error err;
    int rc = define_layouts(handles, operation, &err);
    if (operation->code != OP(NOTHING) || pipeline->window.count < WINDOW_BOUND)
        pipeline_make_room(pipeline);
    if (operation->code == OP(FAIL)) {
        describe_refusal(operation->error, &err);
        operation_fail_write(pipeline, handles, operand_handle(operation, 0), &err);
    } else if (operation->code != OP(NOTHING)) {
        pipeline->counters.operations++;
        compute(pipeline, handles, operation, rc, &err);
    } else if (rc) {
        operation_fail_write(pipeline, handles, 0, &err);
    }

    bool complained = false;
    for (size_t i = 0; i < operation->n_frees; i++) {
        struct handle *handle;
        if (!handles_find(handles, operation->frees[i], &handle, &err)) {
            window_add_free(&pipeline->window, handles_release(handles, handle));
        } else if (!complained) {
            complained = true;
            error_prefix(&err, "free");
            operation_fail_write(pipeline, handles, 0, &err);
        }
    }
}
