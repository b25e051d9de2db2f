/* proto/check.h: validates an operation and works out its result. Both sides run this. */
#pragma once

#include "proto/operations.h"
#include "proto/scalar.h"
#include "proto/view.h"

struct argument {
    bool is_scalar;
    struct scalar scalar;
    struct view view; /* has passed view_check */
};

/* An Operation of stride.proto, with its handles resolved. */
struct call {
    int code;
    int argument_count;
    struct argument arguments[MAX_OPERANDS];
    enum type type;
    size_t parameter_count;
    const int64_t *parameters;
};

struct signature {
    /* The view that is written: of the new base, or operand 0 of ASSIGN. */
    struct view result;
    /* What each operand is cast to first. */
    enum type types[MAX_OPERANDS];
    /* Each view broadcast to the shape that the operation runs over. */
    struct view views[MAX_OPERANDS];
};

int check_call(const struct call *call, struct signature *out, struct error *err);
