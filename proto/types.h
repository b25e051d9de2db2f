/* proto/types.h: the element types. */
#pragma once

#include "proto/stride.pb-c.h"

/* In the order of promotion. */
enum kind { KIND_BOOL, KIND_UNSIGNED, KIND_SIGNED, KIND_REAL, KIND_COMPLEX };

/* Constant, name in kernels, name for users, kind, bytes. */
#define TYPES(X)                       \
    X(BOOL, b8, bool, BOOL, 1)         \
    X(I8, i8, int8, SIGNED, 1)         \
    X(I16, i16, int16, SIGNED, 2)      \
    X(I32, i32, int32, SIGNED, 4)      \
    X(I64, i64, int64, SIGNED, 8)      \
    X(U8, u8, uint8, UNSIGNED, 1)      \
    X(U16, u16, uint16, UNSIGNED, 2)   \
    X(U32, u32, uint32, UNSIGNED, 4)   \
    X(U64, u64, uint64, UNSIGNED, 8)   \
    X(F16, f16, float16, REAL, 2)      \
    X(F32, f32, float32, REAL, 4)      \
    X(F64, f64, float64, REAL, 8)      \
    X(C64, c64, complex64, COMPLEX, 8) \
    X(C128, c128, complex128, COMPLEX, 16)

#define TYPE_CONSTANT(NAME, ...) TYPE_##NAME = STRIDE__TYPE__##NAME,
enum type { TYPES(TYPE_CONSTANT) TYPE_COUNT };

struct type_info {
    const char *code, *name;
    enum kind kind;
    int size;
};

extern const struct type_info type_info[TYPE_COUNT];

static inline bool type_is_integer(enum type type)
{
    return type_info[type].kind == KIND_SIGNED || type_info[type].kind == KIND_UNSIGNED;
}

/* Real or complex. */
static inline bool type_is_inexact(enum type type)
{
    return type_info[type].kind >= KIND_REAL;
}

/* TYPE_COUNT if there is none. */
enum type type_find(enum kind kind, int size);
/* The type of a complex number's parts; any other type itself. */
enum type type_component(enum type type);
/* NumPy 2's result type for two arrays. */
enum type type_promote(enum type a, enum type b);
/* NumPy 2's result type for an array and a Python number of the scalar's kind. */
enum type type_promote_weak(enum type array, enum type scalar);
