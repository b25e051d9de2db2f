/* lib/values.c: the types, lists and scalars of stride.h. */
#include "lib/values.h"

#include "proto/derive.h"

#define SAME_TYPE(NAME, ...) \
    static_assert((int)STRIDE_##NAME == (int)TYPE_##NAME, "as in stride.proto");
TYPES(SAME_TYPE)
static_assert((int)STRIDE_ERROR_COMPILE == (int)ERR(COMPILE) && STRIDE_MAX_RANK == MAX_RANK,
              "as in proto/");

const char *stride_type_name(stride_type type)
{
    return (unsigned)type < TYPE_COUNT ? type_info[type].name : NULL;
}

size_t stride_type_size(stride_type type)
{
    return (unsigned)type < TYPE_COUNT ? (size_t)type_info[type].size : 0;
}

stride_list stride_list_of(int count, const int64_t *values)
{
    stride_list list = {.count = count};
    for (int i = 0; i < count && i < MAX_RANK; i++)
        list.values[i] = values[i];
    return list;
}

int values_view(struct view *out, stride_type type, const stride_list *shape, struct error *err)
{
    return view_make(out, (enum type)type, shape->count, shape->values, err);
}

stride_list values_shape(const struct view *view)
{
    stride_list list = {.count = view->rank};
    for (int k = 0; k < view->rank; k++)
        list.values[k] = view->axes[k].length;
    return list;
}

int values_axes(const stride_list *axes, int rank, uint32_t *mask, struct error *err)
{
    *mask = (1U << rank) - 1;
    return values_all_axes(axes) ? 0 : derive_axes(axes->values, axes->count, rank, mask, err);
}

stride_operand stride_from_array(stride_array x)
{
    return (stride_operand){.as.array = x};
}

stride_operand stride_from_bool(bool value)
{
    return (stride_operand){true, STRIDE_BOOL, {.integer = value}};
}

stride_operand stride_from_int(int64_t value)
{
    return (stride_operand){true, STRIDE_I64, {.integer = value}};
}

stride_operand stride_from_uint(uint64_t value)
{
    return (stride_operand){true, STRIDE_U64, {.natural = value}};
}

stride_operand stride_from_double(double value)
{
    return (stride_operand){true, STRIDE_F64, {.parts = {value, 0}}};
}

stride_operand stride_from_complex(double real, double imaginary)
{
    return (stride_operand){true, STRIDE_C128, {.parts = {real, imaginary}}};
}

int values_scalar(const stride_operand *operand, struct scalar *out, struct error *err)
{
    if (!operand->is_scalar)
        return fail(err, ERR(TYPE), "an array was given where a scalar is needed");
    return scalar_make(out, operand->type, &operand->as, err);
}
