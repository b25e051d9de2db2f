/* session/scalar.c: scalar operands, from the wire to a kernel's argument. */
#include "session/scalar.h"

#include <inttypes.h>

int scalar_unpack(const Stride__Operation *operation, uint64_t type, size_t *next, struct scalar *out, struct error *err)
{
    if (type != TYPE_BOOL && type != TYPE_I64 && type != TYPE_U64 && type != TYPE_F64 && type != TYPE_C128)
        return fail(err, ERR(TYPE), "a scalar cannot have type %" PRIu64, type);
    size_t words = type == TYPE_C128 ? 2 : 1;
    if (*next + words > operation->n_scalars)
        return fail(err, ERR(VALUE), "its scalars need more than the %zu words given", operation->n_scalars);
    *out = (struct scalar){.type = (enum type)type};
    memcpy(out->bits, operation->scalars + *next, words * sizeof out->bits[0]);
    *next += words;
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

static uint64_t integer_bits(const struct scalar *scalar, enum type type)
{
    if (scalar->type == TYPE_F64)
        return scalar->real[0] < 0 ? (uint64_t)(int64_t)scalar->real[0] : (uint64_t)scalar->real[0];
    bool is_signed = type_info[type].kind == KIND_SIGNED;
    uint64_t highest = UINT64_MAX >> (64 - 8 * type_info[type].size + is_signed);
    int side = check_scalar_range(scalar, type);
    return side > 0 ? highest : side < 0 ? (is_signed ? ~highest : 0) : scalar->bits[0];
}

void scalar_to_source(const struct scalar *scalar, enum type type, struct source *out)
{
    const double parts[] = {scalar_real(scalar), scalar->type == TYPE_C128 ? scalar->real[1] : 0};
    out->kind = SOURCE_SCALAR;
    out->buffer = NULL;
    out->as = type;
    /* The kernel rounds to float16, which C lacks. */
    out->view.type = type == TYPE_F16 ? TYPE_F64 : type;
    out->bits[1] = 0;
    if (type == TYPE_BOOL)
        out->bits[0] = parts[0] != 0 || parts[1] != 0;
    else if (type_is_integer(type))
        out->bits[0] = integer_bits(scalar, type);
    else if (type_component(type) == TYPE_F32)
        memcpy(out->bits, (const float[]){(float)parts[0], (float)parts[1]}, 2 * sizeof(float));
    else
        memcpy(out->bits, parts, sizeof parts);
}
