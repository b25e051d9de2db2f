/* proto/script.h: a user's text: its limits, and the declarations of a kernel's parameters. */
#pragma once

#include "proto/check.h"

enum role {
    ROLE_SCALAR,
    ROLE_IN,
    ROLE_OUT,
    ROLE_LOCAL, /* a raw kernel's shared memory; the operand is its size in bytes */
};

struct declaration {
    enum role role;
    enum type type;   /* TYPE_COUNT if the operand decides */
    const char *name; /* an identifier, within the parsed text */
    int length;       /* of the name */
};

struct declarations {
    int count;
    uint32_t outputs; /* a bit for each that is ROLE_OUT */
    struct declaration list[MAX_ARGUMENTS];
};

/* Whether the text can stand as it is in a message, and between quotes in source. */
bool script_is_name(const char *name);
/* Accepts NULL, and refuses it. */
int script_check(const struct script *script, struct error *err);
/* Parses a list such as "in a, out f32 x, i32 n". */
int script_declarations(const char *text, struct declarations *out, struct error *err);
