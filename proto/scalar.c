/* proto/scalar.c: scalar operands. */
#include "proto/scalar.h"

#include <inttypes.h>
#include <string.h>

int scalar_make(struct scalar *out, uint64_t type, const void *bits, struct error *err)
{
    if (type != TYPE_BOOL && type != TYPE_I64 && type != TYPE_U64 && type != TYPE_F64 &&
        type != TYPE_C128)
        return fail(err, ERR(TYPE), "a scalar cannot have type %" PRIu64, type);
    *out = (struct scalar){.type = (enum type)type};
    memcpy(out->bits, bits, type == TYPE_C128 ? sizeof out->bits : sizeof out->bits[0]);
    if (type == TYPE_BOOL)
        out->bits[0] = out->bits[0] != 0;
    return 0;
}

double scalar_real(const struct scalar *scalar)
{
    if (type_is_inexact(scalar->type))
        return scalar->real[0];
    return scalar->type == TYPE_U64 ? (double)scalar->bits[0] : (double)scalar->integer;
}

double scalar_imaginary(const struct scalar *scalar)
{
    return scalar->type == TYPE_C128 ? scalar->real[1] : 0;
}

static uint64_t highest(enum type type)
{
    return UINT64_MAX >> (64 - 8 * type_info[type].size + (type_info[type].kind == KIND_SIGNED));
}

int scalar_range(const struct scalar *scalar, enum type type)
{
    if (!type_is_integer(scalar->type) || !type_is_integer(type))
        return 0;
    if (scalar->type == TYPE_I64 && scalar->integer < 0)
        return type_info[type].kind == KIND_SIGNED && ~scalar->bits[0] <= highest(type) ? 0 : -1;
    return scalar->bits[0] > highest(type);
}

uint64_t scalar_saturate(const struct scalar *scalar, enum type type)
{
    if (scalar->type == TYPE_F64)
        return scalar->real[0] < 0 ? (uint64_t)(int64_t)scalar->real[0] : (uint64_t)scalar->real[0];
    int side = scalar_range(scalar, type);
    if (side < 0)
        return type_info[type].kind == KIND_SIGNED ? ~highest(type) : 0;
    return side ? highest(type) : scalar->bits[0];
}
