/* support/reference.c: what each operation should give, one element at a time. */
#include "tests/support/reference.h"

static number cexpm1l(number z)
{
    long double sine = sinl(cimagl(z) / 2);
    return fabsl(creall(z)) < 1
               ? number_of(expm1l(creall(z)) * cosl(cimagl(z)) - 2 * sine * sine, cimagl(cexpl(z)))
               : cexpl(z) - 1;
}

static number clog1pl(number z)
{
    return cabsl(z) < 1e-5 ? z * (1 - z * (0.5L - z * (1 / 3.0L - z / 4)))
                           : clogl(number_of(1 + creall(z), cimagl(z)));
}

static number clog2l(number z)
{
    return clogl(z) / logl(2);
}

#define UNARY(NAME, name, ...) {CODE(NAME), #name, stride_##name, NULL, __VA_ARGS__}
#define BINARY(NAME, name, ...) {CODE(NAME), #name, NULL, stride_##name, __VA_ARGS__}
#define ANALYTIC(NAME, name) UNARY(NAME, name, "ff==", GIVES_SAME, name##l, c##name##l)

const struct function functions[] = {
    BINARY(ADD, add, "===="),
    BINARY(SUBTRACT, subtract, "-==="),
    BINARY(MULTIPLY, multiply, "===="),
    BINARY(DIVIDE, divide, "dd=="),
    BINARY(FLOOR_DIVIDE, floor_divide, "8==-"),
    BINARY(REMAINDER, remainder, "8==-"),
    BINARY(POW, pow, "8==="),
    BINARY(MAXIMUM, maximum, "===="),
    BINARY(MINIMUM, minimum, "===="),
    BINARY(COPYSIGN, copysign, "ff=-"),
    BINARY(NEXTAFTER, nextafter, "ff=-"),
    BINARY(ATAN2, atan2, "ff=-"),
    BINARY(HYPOT, hypot, "ff=-"),
    BINARY(LOGADDEXP, logaddexp, "ff=-"),
    BINARY(EQUAL, equal, "====", GIVES_BOOL),
    BINARY(NOT_EQUAL, not_equal, "====", GIVES_BOOL),
    BINARY(LESS, less, "====", GIVES_BOOL),
    BINARY(LESS_EQUAL, less_equal, "====", GIVES_BOOL),
    BINARY(GREATER, greater, "====", GIVES_BOOL),
    BINARY(GREATER_EQUAL, greater_equal, "====", GIVES_BOOL),
    BINARY(LOGICAL_AND, logical_and, "????"),
    BINARY(LOGICAL_OR, logical_or, "????"),
    BINARY(LOGICAL_XOR, logical_xor, "????"),
    BINARY(BITWISE_AND, bitwise_and, "==--"),
    BINARY(BITWISE_OR, bitwise_or, "==--"),
    BINARY(BITWISE_XOR, bitwise_xor, "==--"),
    BINARY(BITWISE_LEFT_SHIFT, bitwise_left_shift, "8=--"),
    BINARY(BITWISE_RIGHT_SHIFT, bitwise_right_shift, "8=--"),
    UNARY(BITWISE_INVERT, bitwise_invert, "==--"),
    UNARY(LOGICAL_NOT, logical_not, "????"),
    UNARY(SQUARE, square, "8==="),
    UNARY(RECIPROCAL, reciprocal, "8==="),
    UNARY(POSITIVE, positive, "-==="),
    UNARY(NEGATIVE, negative, "-==="),
    UNARY(SIGN, sign, "-==="),
    UNARY(CONJ, conj, "8==="),
    UNARY(ABS, abs, "====", GIVES_COMPONENT),
    UNARY(REAL, real, "====", GIVES_COMPONENT),
    UNARY(IMAG, imag, "====", GIVES_COMPONENT),
    UNARY(CEIL, ceil, "===-", GIVES_SAME, ceill),
    UNARY(FLOOR, floor, "===-", GIVES_SAME, floorl),
    UNARY(TRUNC, trunc, "===-", GIVES_SAME, truncl),
    UNARY(ROUND, round, "f==="),
    UNARY(ISNAN, isnan, "====", GIVES_BOOL),
    UNARY(ISINF, isinf, "====", GIVES_BOOL),
    UNARY(ISFINITE, isfinite, "====", GIVES_BOOL),
    UNARY(SIGNBIT, signbit, "===-", GIVES_BOOL),
    ANALYTIC(SQRT, sqrt),
    ANALYTIC(EXP, exp),
    ANALYTIC(EXPM1, expm1),
    ANALYTIC(LOG, log),
    ANALYTIC(LOG1P, log1p),
    ANALYTIC(LOG2, log2),
    ANALYTIC(LOG10, log10),
    ANALYTIC(SIN, sin),
    ANALYTIC(COS, cos),
    ANALYTIC(TAN, tan),
    ANALYTIC(ASIN, asin),
    ANALYTIC(ACOS, acos),
    ANALYTIC(ATAN, atan),
    ANALYTIC(SINH, sinh),
    ANALYTIC(COSH, cosh),
    ANALYTIC(TANH, tanh),
    ANALYTIC(ASINH, asinh),
    ANALYTIC(ACOSH, acosh),
    ANALYTIC(ATANH, atanh),
};
const int function_count = sizeof functions / sizeof functions[0];

const struct function *function_for(int code)
{
    for (int i = 0; i < function_count; i++)
        if (functions[i].code == code)
            return &functions[i];
    return NULL;
}

bool function_types(const struct function *function, stride_type common, stride_type *working,
                    stride_type *result)
{
    char rule = function->rule[(common != STRIDE_BOOL) + is_inexact(common) + is_complex(common)];
    *working = rule == '8'   ? STRIDE_I8
               : rule == 'f' ? promoted(common, STRIDE_F16)
               : rule == 'd' ? STRIDE_F64
               : rule == '?' ? STRIDE_BOOL
                             : common;
    *result = function->gives == GIVES_BOOL        ? STRIDE_BOOL
              : function->gives == GIVES_COMPONENT ? component(*working)
                                                   : *working;
    return rule != '-';
}

int function_ulps(int code, stride_type working)
{
    const struct function *function = function_for(code);
    bool library = (function && function->analytic) || code == CODE(POW) || code == CODE(ATAN2) ||
                   code == CODE(HYPOT) || code == CODE(LOGADDEXP);
    bool complex_arithmetic = code == CODE(MULTIPLY) || code == CODE(SQUARE) ||
                              code == CODE(DIVIDE) || code == CODE(RECIPROCAL) ||
                              code == CODE(ABS) || code == CODE(SIGN);
    if (is_complex(working))
        return library ? 8 : complex_arithmetic ? 4 : 0;
    return is_inexact(working) && library && code != CODE(SQRT) ? 4 : 0;
}

static bool has_nan(number a)
{
    return isnan(creall(a)) || isnan(cimagl(a));
}

static bool less(number a, number b)
{
    return !has_nan(a) && !has_nan(b) &&
           (creall(a) < creall(b) || (creall(a) == creall(b) && cimagl(a) < cimagl(b)));
}

static __int128 integer_power(stride_type type, __int128 a, __int128 b)
{
    if (b <= 0)
        return 1;
    uint64_t root = (uint64_t)integer_power(type, a, b / 2);
    return root * root * (b % 2 ? (uint64_t)a : 1);
}

static __int128 apply_integer(int code, stride_type type, __int128 a, __int128 b)
{
    __int128 quotient = b ? a / b - (a % b && (a < 0) != (b < 0)) : 0;
    bool shifts = b >= 0 && b < 8 * (int)stride_type_size(type);
    switch (code) {
    case CODE(ADD):
        return a + b;
    case CODE(SUBTRACT):
        return a - b;
    case CODE(MULTIPLY):
        return (__int128)((unsigned __int128)a * (unsigned __int128)b);
    case CODE(SQUARE):
        return integer_power(type, a, 2);
    case CODE(POW):
        return integer_power(type, a, b);
    case CODE(FLOOR_DIVIDE):
        return quotient;
    case CODE(REMAINDER):
        return b ? a - quotient * b : 0;
    case CODE(RECIPROCAL):
        return a ? 1 / a : 0;
    case CODE(NEGATIVE):
        return -a;
    case CODE(ABS):
        return a < 0 ? -a : a;
    case CODE(SIGN):
        return (a > 0) - (a < 0);
    case CODE(LOGICAL_AND):
    case CODE(BITWISE_AND):
        return a & b;
    case CODE(LOGICAL_OR):
    case CODE(BITWISE_OR):
        return a | b;
    case CODE(LOGICAL_XOR):
    case CODE(BITWISE_XOR):
        return a ^ b;
    case CODE(LOGICAL_NOT):
    case CODE(BITWISE_INVERT):
        return type == STRIDE_BOOL ? !a : ~a;
    case CODE(BITWISE_LEFT_SHIFT):
        return shifts ? (uint64_t)a << b : 0;
    case CODE(BITWISE_RIGHT_SHIFT):
        return a >> (shifts ? b : 127);
    default:
        return a;
    }
}

/* Python's divmod for floats, with each step rounded as NumPy's is. */
static long double divide_down(stride_type type, double a, double b, bool wants_rest)
{
    stride_type steps = type == STRIDE_F64 ? type : STRIDE_F32;
    double rest = fmod(a, b);
    bool crosses = rest != 0 && (rest < 0) != (b < 0);
    if (wants_rest)
        return creall(number_cast(rest == 0 ? copysign(0, b)
                                  : crosses ? rest + b
                                            : rest,
                                  steps, steps));
    if (b == 0)
        return a / b;
    double quotient =
        (double)number_cast((double)number_cast(a - rest, steps, steps) / b, steps, steps);
    quotient = (double)number_cast(quotient - crosses, steps, steps);
    return quotient == 0 ? copysign(0, a / b)
                         : floor(quotient) + (quotient - floor(quotient) > 0.5);
}

static long double step_towards(stride_type type, double a, double b)
{
    if (type != STRIDE_F16)
        return type == STRIDE_F32 ? nextafterf((float)a, (float)b) : nextafter(a, b);
    if (a == b || isnan(a) || isnan(b))
        return isnan(b) ? b : a;
    uint16_t bits;
    number_store(type, &bits, 0, a == 0 ? copysign(0, b) : a);
    bits += a == 0 || (a < b) == (a > 0) ? 1 : -1;
    return creall(number_load(type, &bits, 0));
}

/* Arithmetic is in double, which rounds to float32 and float16 as they would themselves. */
static long double apply_real(int code, stride_type type, double a, double b)
{
    switch (code) {
    case CODE(ADD):
        return a + b;
    case CODE(SUBTRACT):
        return a - b;
    case CODE(MULTIPLY):
        return a * b;
    case CODE(DIVIDE):
        return a / b;
    case CODE(SQUARE):
        return a * a;
    case CODE(RECIPROCAL):
        return 1 / a;
    case CODE(SQRT):
        return sqrt(a);
    case CODE(FLOOR_DIVIDE):
    case CODE(REMAINDER):
        return divide_down(type, a, b, code == CODE(REMAINDER));
    case CODE(POW):
        return powl(a, b);
    case CODE(COPYSIGN):
        return copysign(a, b);
    case CODE(NEXTAFTER):
        return step_towards(type, a, b);
    case CODE(ATAN2):
        return atan2l(a, b);
    case CODE(HYPOT):
        return hypotl(a, b);
    case CODE(LOGADDEXP):
        return a == b ? a + logl(2) : fmaxl(a, b) + log1pl(expl(-fabsl((long double)a - b)));
    case CODE(NEGATIVE):
        return -a;
    case CODE(ABS):
        return fabs(a);
    case CODE(SIGN):
        return isnan(a) ? a : (a > 0) - (a < 0);
    case CODE(ROUND):
        return rint(a);
    case CODE(CONJ):
        return a;
    default:
        return function_for(code)->real(a);
    }
}

static number apply_complex(int code, stride_type type, number a, number b)
{
    switch (code) {
    case CODE(MULTIPLY):
        return a * b;
    case CODE(DIVIDE):
        return a / b;
    case CODE(SQUARE):
        return a * a;
    case CODE(RECIPROCAL):
        return 1 / a;
    case CODE(POW):
        return b == 0 ? 1 : cpowl(a, b);
    case CODE(ABS):
        return cabsl(a);
    case CODE(SIGN):
        return a == 0 ? 0 : a / cabsl(a);
    case CODE(CONJ):
        return conjl(a);
    case CODE(ADD):
    case CODE(SUBTRACT):
    case CODE(NEGATIVE):
    case CODE(ROUND):
        return number_of(apply_real(code, type, (double)creall(a), (double)creall(b)),
                         apply_real(code, type, (double)cimagl(a), (double)cimagl(b)));
    default:
        return function_for(code)->analytic(a);
    }
}

/* Of two equal reals NumPy gives the second, and of two equal complex numbers the first. */
static number extreme(stride_type type, number a, number b, bool greatest)
{
    bool first = has_nan(a) || (greatest ? less(b, a) : less(a, b)) || (is_complex(type) && a == b);
    return first ? a : b;
}

number reference_apply(int code, stride_type working, const number *operands)
{
    number a = operands[0], b = operands[1];
    switch (code) {
    case CODE(WHERE):
        return a != 0 ? b : operands[2];
    case CODE(CLIP):
        return extreme(working, extreme(working, a, b, true), operands[2], false);
    case CODE(MAXIMUM):
    case CODE(MINIMUM):
        return extreme(working, a, b, code == CODE(MAXIMUM));
    case CODE(EQUAL):
        return a == b;
    case CODE(NOT_EQUAL):
        return a != b;
    case CODE(LESS):
        return less(a, b);
    case CODE(LESS_EQUAL):
        return less(a, b) || a == b;
    case CODE(GREATER):
        return less(b, a);
    case CODE(GREATER_EQUAL):
        return less(b, a) || a == b;
    case CODE(ISNAN):
        return has_nan(a);
    case CODE(ISINF):
        return isinf(creall(a)) || isinf(cimagl(a));
    case CODE(ISFINITE):
        return isfinite(creall(a)) && isfinite(cimagl(a));
    case CODE(SIGNBIT):
        return signbit(creall(a)) != 0;
    case CODE(POSITIVE):
        return a;
    case CODE(REAL):
        return creall(a);
    case CODE(IMAG):
        return cimagl(a);
    default:
        break;
    }
    if (!is_inexact(working))
        return number_wrap(working,
                           apply_integer(code, working, (__int128)creall(a), (__int128)creall(b)));
    return number_cast(is_complex(working)
                           ? apply_complex(code, working, a, b)
                           : apply_real(code, working, (double)creall(a), (double)creall(b)),
                       working, working);
}

const struct reduction reductions[] = {
    {CODE(SUM), "sum", stride_sum},
    {CODE(PROD), "prod", stride_prod},
    {CODE(MIN), "min", stride_min},
    {CODE(MAX), "max", stride_max},
    {CODE(ARGMIN), "argmin", stride_argmin},
    {CODE(ARGMAX), "argmax", stride_argmax},
    {CODE(ANY), "any", stride_any},
    {CODE(ALL), "all", stride_all},
    {CODE(MEAN), "mean", stride_mean},
    {CODE(VAR), "var"},
    {CODE(STD), "std"},
};
const int reduction_count = sizeof reductions / sizeof reductions[0];

stride_type reduction_type(int code, stride_type operand)
{
    switch (code) {
    case CODE(SUM):
    case CODE(PROD):
        return is_inexact(operand) ? operand : operand >= STRIDE_U8 ? STRIDE_U64 : STRIDE_I64;
    case CODE(MIN):
    case CODE(MAX):
        return operand;
    case CODE(ARGMIN):
    case CODE(ARGMAX):
        return STRIDE_I64;
    case CODE(ANY):
    case CODE(ALL):
        return STRIDE_BOOL;
    default:
        return !is_inexact(operand) ? STRIDE_F64
               : code == CODE(MEAN) ? operand
                                    : component(operand);
    }
}

stride_array reduction_call(const struct reduction *reduction, stride_array x, stride_list axes,
                            double correction, bool keepdims)
{
    if (reduction->call)
        return reduction->call(x, axes, keepdims);
    return (reduction->code == CODE(VAR) ? stride_var : stride_std)(x, axes, correction, keepdims);
}

static int64_t find_extreme(const number *values, int64_t count, bool greatest)
{
    int64_t best = 0;
    for (int64_t i = 1; i < count && !has_nan(values[best]); i++)
        if (has_nan(values[i]) ||
            (greatest ? less(values[best], values[i]) : less(values[i], values[best])))
            best = i;
    return best;
}

/* In halves, so that a long sum stays accurate. */
static number add_up(const number *values, int64_t count)
{
    if (count < 2)
        return count ? values[0] : 0;
    return add_up(values, count / 2) + add_up(values + count / 2, count - count / 2);
}

static number reduce_inexact(int code, stride_type type, const number *values, int64_t count,
                             double correction)
{
    number product = 1, mean = add_up(values, count) / (long double)count;
    long double squares = 0;
    if (code == CODE(SUM) || code == CODE(MEAN))
        return code == CODE(SUM) ? add_up(values, count) : mean;
    for (int64_t i = 0; i < count; i++) {
        number distance = values[i] - mean;
        product = is_complex(type) ? product * values[i] : creall(product) * creall(values[i]);
        squares += creall(distance) * creall(distance) + cimagl(distance) * cimagl(distance);
    }
    long double variance = squares / fmaxl((long double)count - correction, 0);
    return code == CODE(PROD) ? product : code == CODE(VAR) ? variance : sqrtl(variance);
}

number reference_reduce(int code, stride_type type, const number *values, int64_t count,
                        double correction)
{
    stride_type result = reduction_type(code, type);
    if (code == CODE(MIN) || code == CODE(MAX))
        return values[find_extreme(values, count, code == CODE(MAX))];
    if (code == CODE(ARGMIN) || code == CODE(ARGMAX))
        return (long double)find_extreme(values, count, code == CODE(ARGMAX));
    if (is_inexact(result))
        return number_cast(reduce_inexact(code, type, values, count, correction), result, result);
    bool multiplies = code == CODE(PROD) || code == CODE(ALL);
    number total = multiplies;
    for (int64_t i = 0; i < count; i++)
        total = reference_apply(multiplies ? CODE(MULTIPLY) : CODE(ADD), result,
                                (number[]){total, number_cast(values[i], type, result)});
    return total;
}
