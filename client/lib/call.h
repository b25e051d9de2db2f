/* lib/call.h: checks an operation and queues it. */
#pragma once

#include "lib/array.h"
#include "proto/check.h"

struct request {
    int code;
    const char *name; /* for messages, if not the operation's own */
    const stride_operand *operands;
    stride_type type;
    int parameter_count;
    const int64_t *parameters;
    uint32_t dropped; /* a bit for each axis that the result's view leaves out */
    /* Of a procedure. */
    int operand_count;
    uint32_t outputs;
    const struct script *script;
};

/* That of the first array which has one, or the dead session. */
stride_session *call_session(const stride_operand *operands, int count);
/* Returns why it was refused, or NULL. The caller sees to the outputs of one that was. */
struct failure *call_procedure(stride_session *session, const struct request *request);
/* Runs a procedure whose operands are arrays, and whose one output is the first and new. Returns
 * that, or a failed handle. */
stride_array call_fill(struct request request, const stride_array *arrays, int count);
/* An operation that creates a base. */
stride_array call_create(stride_session *session, const struct request *request);
