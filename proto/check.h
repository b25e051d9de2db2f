/* proto/check.h: validates an operation and works out its result. Both sides run this. */
#pragma once

#include "proto/operations.h"
#include "proto/scalar.h"
#include "proto/view.h"

struct argument {
    bool is_scalar;
    struct scalar scalar;
    uint32_t base;    /* its handle */
    struct view view; /* has passed view_check */
};

/* As in stride.proto. No member is NULL. */
struct script {
    const char *name, *text, *parameters;
};

/* An Operation of stride.proto, with its handles resolved. */
struct call {
    int code;
    int argument_count;
    struct argument arguments[MAX_ARGUMENTS];
    enum type type;
    size_t parameter_count;
    const int64_t *parameters;
    uint32_t outputs;
    const struct script *script; /* or NULL */
};

struct signature {
    /* The view that is written: of the new base, or operand 0 of ASSIGN. A procedure has none. */
    struct view result;
    /* What each operand is cast to first. */
    enum type types[MAX_ARGUMENTS];
    /* Each view broadcast to the shape that the operation runs over. */
    struct view views[MAX_ARGUMENTS];
};

int check_call(const struct call *call, struct signature *out, struct error *err);
/* What messages call the operation. */
const char *check_name(const struct call *call);
/* Whether a scalar can be stored in an array of the type. */
int check_storable(const struct argument *value, enum type type, struct error *err);
/* The one rule for a result's layout. The result has its lengths, and the operands' views its rank.
 */
void check_lay_out(struct view *result, const struct view *const *views, int count);
