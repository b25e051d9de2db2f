/* stride_operands.h: the part of stride.h that makes operands from arrays and C numbers, for C
 * alone. A function's name in parentheses is the plain function. */
#ifndef STRIDE_OPERANDS_H
#define STRIDE_OPERANDS_H

static inline stride_operand stride_from_operand_(stride_operand operand)
{
    return operand;
}

static inline stride_operand stride_from_c_complex_(double _Complex value)
{
    return stride_from_complex(__real__ value, __imag__ value);
}

/* The variable keeps nested calls from doubling in size at each level. */
// clang-format off
#define STRIDE_OPERAND(x) STRIDE_NUMBERED_(x, __COUNTER__)
#define STRIDE_NUMBERED_(x, number) STRIDE_NAMED_(x, number)
#define STRIDE_NAMED_(x, number) __extension__({                \
    __auto_type stride_value##number = (x);                     \
    _Generic(stride_value##number,                              \
        stride_array: stride_from_array,                        \
        stride_operand: stride_from_operand_,                   \
        bool: stride_from_bool,                                 \
        unsigned long: stride_from_uint,                        \
        unsigned long long: stride_from_uint,                   \
        float: stride_from_double,                              \
        double: stride_from_double,                             \
        long double: stride_from_double,                        \
        float _Complex: stride_from_c_complex_,                 \
        double _Complex: stride_from_c_complex_,                \
        long double _Complex: stride_from_c_complex_,           \
        default: stride_from_int)(stride_value##number); })
// clang-format on
#define STRIDE_BINARY_(function, a, b) (function)(STRIDE_OPERAND(a), STRIDE_OPERAND(b))
#define STRIDE_TERNARY_(function, a, b, c) \
    (function)(STRIDE_OPERAND(a), STRIDE_OPERAND(b), STRIDE_OPERAND(c))

/* The arrays of stride_get and its kin. The brackets keep its commas from other macros. */
#define STRIDE_ARRAYS(...) ((const stride_array[]){__VA_ARGS__})

#if __STDC_VERSION__ >= 202311L
/* The last two arguments of stride_run, from up to 32 arrays and numbers. */
#define STRIDE_OPERANDS(...) \
    STRIDE_COUNTED_(((const stride_operand[]){STRIDE_RESCAN_(STRIDE_EACH_(__VA_ARGS__))}))
#define STRIDE_COUNTED_(list) list, (int)(sizeof(list) / sizeof(stride_operand))
/* Each scan of the tokens expands one more operand. */
#define STRIDE_EACH_(x, ...) STRIDE_OPERAND(x) __VA_OPT__(, STRIDE_NEXT_ STRIDE_LATER_(__VA_ARGS__))
#define STRIDE_NEXT_() STRIDE_EACH_
#define STRIDE_LATER_ ()
#define STRIDE_RESCAN_(...) \
    STRIDE_RESCAN2_(STRIDE_RESCAN2_(STRIDE_RESCAN2_(STRIDE_RESCAN2_(__VA_ARGS__))))
#define STRIDE_RESCAN2_(...) STRIDE_RESCAN3_(STRIDE_RESCAN3_(STRIDE_RESCAN3_(__VA_ARGS__)))
#define STRIDE_RESCAN3_(...) STRIDE_RESCAN4_(STRIDE_RESCAN4_(__VA_ARGS__))
#define STRIDE_RESCAN4_(...) __VA_ARGS__
#endif

#define stride_full(session, type, shape, value) \
    stride_full(session, type, shape, STRIDE_OPERAND(value))
#define stride_arange(session, type, start, stop, step) \
    stride_arange(session, type, STRIDE_OPERAND(start), STRIDE_OPERAND(stop), STRIDE_OPERAND(step))
#define stride_linspace(session, type, start, stop, count, endpoint) \
    stride_linspace(session, type, STRIDE_OPERAND(start), STRIDE_OPERAND(stop), count, endpoint)
#define stride_assign(target, value) stride_assign(target, STRIDE_OPERAND(value))
#define stride_set(x, key, arrays, value, how) \
    stride_set(x, key, arrays, STRIDE_OPERAND(value), how)
#define stride_scatter(x, slices, count, arrays, value, how) \
    stride_scatter(x, slices, count, arrays, STRIDE_OPERAND(value), how)
#define stride_put_along_axis(x, indices, value, axis, how) \
    stride_put_along_axis(x, indices, STRIDE_OPERAND(value), axis, how)
#define stride_repeat(x, repeats, axis) stride_repeat(x, STRIDE_OPERAND(repeats), axis)
#define stride_searchsorted(sorted, values, right) \
    stride_searchsorted(sorted, STRIDE_OPERAND(values), right)
#define stride_pad(x, before, after, mode, value) \
    stride_pad(x, before, after, mode, STRIDE_OPERAND(value))
#define stride_random_integers(session, generator, type, shape, low, high, endpoint) \
    stride_random_integers(session, generator, type, shape, STRIDE_OPERAND(low),     \
                           STRIDE_OPERAND(high), endpoint)
#define stride_pinv(x, rtol) stride_pinv(x, STRIDE_OPERAND(rtol))
#define stride_matrix_rank(x, rtol) stride_matrix_rank(x, STRIDE_OPERAND(rtol))
#define stride_where(condition, a, b) STRIDE_TERNARY_(stride_where, condition, a, b)
#define stride_clip(x, low, high) STRIDE_TERNARY_(stride_clip, x, low, high)
#define stride_add(a, b) STRIDE_BINARY_(stride_add, a, b)
#define stride_atan2(a, b) STRIDE_BINARY_(stride_atan2, a, b)
#define stride_bitwise_and(a, b) STRIDE_BINARY_(stride_bitwise_and, a, b)
#define stride_bitwise_left_shift(a, b) STRIDE_BINARY_(stride_bitwise_left_shift, a, b)
#define stride_bitwise_or(a, b) STRIDE_BINARY_(stride_bitwise_or, a, b)
#define stride_bitwise_right_shift(a, b) STRIDE_BINARY_(stride_bitwise_right_shift, a, b)
#define stride_bitwise_xor(a, b) STRIDE_BINARY_(stride_bitwise_xor, a, b)
#define stride_copysign(a, b) STRIDE_BINARY_(stride_copysign, a, b)
#define stride_divide(a, b) STRIDE_BINARY_(stride_divide, a, b)
#define stride_equal(a, b) STRIDE_BINARY_(stride_equal, a, b)
#define stride_floor_divide(a, b) STRIDE_BINARY_(stride_floor_divide, a, b)
#define stride_greater(a, b) STRIDE_BINARY_(stride_greater, a, b)
#define stride_greater_equal(a, b) STRIDE_BINARY_(stride_greater_equal, a, b)
#define stride_hypot(a, b) STRIDE_BINARY_(stride_hypot, a, b)
#define stride_less(a, b) STRIDE_BINARY_(stride_less, a, b)
#define stride_less_equal(a, b) STRIDE_BINARY_(stride_less_equal, a, b)
#define stride_logaddexp(a, b) STRIDE_BINARY_(stride_logaddexp, a, b)
#define stride_logical_and(a, b) STRIDE_BINARY_(stride_logical_and, a, b)
#define stride_logical_or(a, b) STRIDE_BINARY_(stride_logical_or, a, b)
#define stride_logical_xor(a, b) STRIDE_BINARY_(stride_logical_xor, a, b)
#define stride_maximum(a, b) STRIDE_BINARY_(stride_maximum, a, b)
#define stride_minimum(a, b) STRIDE_BINARY_(stride_minimum, a, b)
#define stride_multiply(a, b) STRIDE_BINARY_(stride_multiply, a, b)
#define stride_nextafter(a, b) STRIDE_BINARY_(stride_nextafter, a, b)
#define stride_not_equal(a, b) STRIDE_BINARY_(stride_not_equal, a, b)
#define stride_pow(a, b) STRIDE_BINARY_(stride_pow, a, b)
#define stride_remainder(a, b) STRIDE_BINARY_(stride_remainder, a, b)
#define stride_subtract(a, b) STRIDE_BINARY_(stride_subtract, a, b)

#endif
