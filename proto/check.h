/* proto/check.h: validates an operation and works out its result. Both sides run this. */
#pragma once

#include "proto/operations.h"
#include "proto/view.h"

/* A weakly typed number: BOOL, I64, U64, F64 or C128. */
struct scalar {
    enum type type;
    union {
        int64_t integer;
        double real[2];
        uint64_t bits[2];
    };
};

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

/* The message of a failure starts with the operation's name. */
int check_call(const struct call *call, struct signature *out, struct error *err);
/* Whether a scalar is an integer outside the range of an integer type: below it (-1), above it (1)
 * or neither (0). */
int check_scalar_range(const struct scalar *scalar, enum type type);
