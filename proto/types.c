/* proto/types.c: the element types. */
#include "proto/types.h"

#define TYPE_INFO(NAME, code, name, KIND, size) [TYPE_##NAME] = {#code, #name, KIND_##KIND, size},
const struct type_info type_info[TYPE_COUNT] = {TYPES(TYPE_INFO)};

enum type type_find(enum kind kind, int size)
{
    enum type type = 0;
    while (type < TYPE_COUNT && (type_info[type].kind != kind || type_info[type].size != size))
        type++;
    return type;
}

enum type type_component(enum type type)
{
    return type == TYPE_C64 ? TYPE_F32 : type == TYPE_C128 ? TYPE_F64 : type;
}

enum type type_promote(enum type a, enum type b)
{
    if (type_info[a].kind > type_info[b].kind)
        return type_promote(b, a);
    const struct type_info *low = &type_info[a], *high = &type_info[b];
    if (low->kind == high->kind)
        return low->size > high->size ? a : b;
    if (low->kind == KIND_BOOL)
        return b;

    /* An integer needs a type of twice its width to be held exactly by another kind. */
    int needed = type_is_integer(a) ? 2 * low->size : low->size;
    if (needed <= type_info[type_component(b)].size)
        return b;
    if (high->kind == KIND_COMPLEX)
        return TYPE_C128;
    return needed > 8 ? TYPE_F64 : type_find(high->kind, needed);
}

enum type type_promote_weak(enum type array, enum type scalar)
{
    if (type_is_integer(scalar))
        return array == TYPE_BOOL ? TYPE_I64 : array;
    if (type_info[scalar].kind <= type_info[array].kind)
        return array;
    return type_is_inexact(array) ? type_promote(array, TYPE_C64) : scalar;
}
