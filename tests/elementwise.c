/* tests/elementwise.c: every function and cast, on ordinary and special values of every type. */
#include <float.h>

#include "tests/support/fixture.h"
#include "tests/support/reference.h"

#define COMPILED(name) ON_TARGETS(elementwise, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)

enum { MAX_SAMPLES = 40, MAX_PAIRS = MAX_SAMPLES * MAX_SAMPLES, MAX_COMPLAINTS = 3 };

/* Every sample of one type beside every sample of another. */
struct pairs {
    stride_type types[2];
    int count;
    number values[2][MAX_PAIRS];
    stride_array arrays[2];
};

static int list_samples(stride_type type, bool special, number *out)
{
    static const long double integers[] = {
        0,      1,          -1,      2,           -2,          3,       7,         -7,  8,
        31,     32,         63,      64,          100,         127,     -128,      255, 32767,
        -32768, 0x1p31 - 1, -0x1p31, 0x1p53L + 1, 0x1p63L - 1, -0x1p63, 0x1p24 + 1};
    static const long double ordinary[] = {0.1, -0.3, 0.5,   0.75, 1.5,   -2.5, 2,
                                           3,   -7,   0.999, 1e-3, -3e-5, 9.25};
    static const long double odd[] = {0,
                                      -0.0,
                                      1,
                                      -1,
                                      INFINITY,
                                      -INFINITY,
                                      NAN,
                                      88.5,
                                      -103,
                                      255.5,
                                      709.5,
                                      65504,
                                      65519.99,
                                      1e10,
                                      -0x1p31,
                                      0x1p63,
                                      3e38,
                                      DBL_MAX,
                                      -1e-40,
                                      0x1p-24,
                                      DBL_TRUE_MIN,
                                      1.00048828125000011};
    int count = 0;
    for (int i = 0; !is_inexact(type) && i < LENGTH(integers); i++)
        out[count++] = number_cast(integers[i], STRIDE_I64, type);
    for (int i = 0; is_inexact(type) && i < LENGTH(ordinary); i++)
        out[count++] = number_cast(number_of(ordinary[i], ordinary[(5 * i + 3) % LENGTH(ordinary)]),
                                   STRIDE_C128, type);
    for (int i = 0; is_inexact(type) && special && i < LENGTH(odd); i++)
        out[count++] =
            number_cast(number_of(odd[i], odd[(7 * i + 1) % LENGTH(odd)]), STRIDE_C128, type);
    return count;
}

static void upload_pairs(stride_session *s, struct pairs *pairs)
{
    static char bytes[MAX_PAIRS * sizeof(double complex)];
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < pairs->count; i++)
            number_store(pairs->types[side], bytes, i, pairs->values[side][i]);
        pairs->arrays[side] =
            stride_upload(s, bytes, pairs->types[side], STRIDE_SHAPE(pairs->count));
    }
}

static void make_pairs(stride_session *s, struct pairs *out, stride_type a, stride_type b,
                       bool special)
{
    number samples[2][MAX_SAMPLES];
    int rows = list_samples(a, special, samples[0]), columns = list_samples(b, special, samples[1]);
    out->types[0] = a;
    out->types[1] = b;
    out->count = rows * columns;
    for (int i = 0; i < out->count; i++) {
        out->values[0][i] = samples[0][i / columns];
        out->values[1][i] = samples[1][i % columns];
    }
    upload_pairs(s, out);
}

static const number *read_numbers(stride_array x, stride_type type, const char *name)
{
    static char bytes[MAX_PAIRS * sizeof(double complex)];
    static number values[MAX_PAIRS];
    stride_layout layout;
    assert_ok(x.session, stride_describe(x, &layout));
    cr_assert_eq(layout.type, type, "%s gave %s, not %s", name, stride_type_name(layout.type),
                 stride_type_name(type));
    assert_ok(x.session, stride_read(x, bytes, sizeof bytes));
    for (int i = 0; i < layout.count; i++)
        values[i] = number_load(type, bytes, i);
    return values;
}

static stride_array call(const struct function *function, const struct pairs *pairs)
{
    if (function->unary)
        return function->unary(pairs->arrays[0]);
    cr_assert(function->binary);
    return function->binary(stride_from_array(pairs->arrays[0]),
                            stride_from_array(pairs->arrays[1]));
}

static bool agrees(const struct function *function, stride_type working, stride_type result,
                   const number *operands, number got, number want)
{
    int ulps = function_ulps(function->code, working);
    /* These two lose digits on the way, in NumPy too. */
    long double scale = function->code == CODE(LOGADDEXP) ? 1
                        : function->code == CODE(POW) && is_complex(working)
                            ? cabsl(want) * cabsl(operands[1] * clogl(operands[0]))
                            : 0;
    return ulps ? number_near(result, got, want, ulps, scale) : number_same(got, want);
}

static void expect_function(const struct function *function, const struct pairs *pairs,
                            stride_array got_array)
{
    stride_type working, result;
    function_types(function, promoted(pairs->types[0], pairs->types[1]), &working, &result);
    const number *got = read_numbers(got_array, result, function->name);
    int complaints = 0;
    for (int i = 0; i < pairs->count && complaints < MAX_COMPLAINTS; i++) {
        number operands[2];
        bool compares_integers = function->gives == GIVES_BOOL && is_integer(pairs->types[0]) &&
                                 is_integer(pairs->types[1]);
        for (int side = 0; side < 2; side++)
            operands[side] = compares_integers
                                 ? pairs->values[side][i]
                                 : number_cast(pairs->values[side][i], pairs->types[side], working);
        number want = reference_apply(function->code, working, operands);
        if (!agrees(function, working, result, operands, got[i], want) && ++complaints)
            cr_log_error("%s(%s, %s) in %s is %s, not %s", function->name,
                         number_text(operands[0]).text, number_text(operands[1]).text,
                         stride_type_name(working), number_text(got[i]).text,
                         number_text(want).text);
    }
    cr_expect_eq(complaints, 0, "%s is wrong", function->name);
}

/* The chosen functions are all called before any is read, so that they share a few programs. */
static void expect_functions(const struct pairs *pairs,
                             bool (*chosen)(const struct function *, stride_type working))
{
    stride_array results[100] = {0};
    for (int i = 0; i < function_count; i++) {
        stride_type working, result;
        if (function_types(&functions[i], promoted(pairs->types[0], pairs->types[1]), &working,
                           &result) &&
            chosen(&functions[i], working))
            results[i] = call(&functions[i], pairs);
    }
    for (int i = 0; i < function_count; i++)
        if (results[i].session)
            expect_function(&functions[i], pairs, results[i]);
}

static bool is_integer_power(const struct function *function, stride_type working)
{
    return function->code == CODE(POW) && !is_inexact(working);
}

/* C's complex arithmetic recovers infinities where NumPy's gives NaN, so it is no reference there.
 */
static bool is_complex_arithmetic(const struct function *function, stride_type working)
{
    return is_complex(working) && function_ulps(function->code, working) && !function->analytic &&
           function->code != CODE(ABS);
}

static bool is_native(const struct function *function, stride_type working)
{
    char rule = function->rule[1 + is_inexact(working) + is_complex(working)];
    return rule != '-' && !is_integer_power(function, working) &&
           !is_complex_arithmetic(function, working);
}

static bool stays_exact(const struct function *function, stride_type working)
{
    return !is_inexact(working) && is_native(function, working);
}

COMPILED(integer_functions_match_the_reference)
{
    static struct pairs pairs;
    stride_session *s = open_on(target);
    for (stride_type type = STRIDE_BOOL; type <= STRIDE_U64; type++) {
        make_pairs(s, &pairs, type, type, true);
        expect_functions(&pairs, stays_exact);
        for (int i = 0; i < pairs.count; i++)
            pairs.values[1][i] =
                creall(pairs.values[1][i]) < 0 ? -1 - pairs.values[1][i] : pairs.values[1][i];
        upload_pairs(s, &pairs);
        expect_functions(&pairs, is_integer_power);
    }
    close_checked(s);
}

COMPILED(real_functions_match_the_reference)
{
    static struct pairs pairs;
    stride_session *s = open_on(target);
    for (stride_type type = STRIDE_F16; type <= STRIDE_F64; type++) {
        make_pairs(s, &pairs, type, type, true);
        expect_functions(&pairs, is_native);
    }
    close_checked(s);
}

COMPILED(complex_functions_match_the_reference)
{
    static struct pairs pairs;
    stride_session *s = open_on(target);
    for (stride_type type = STRIDE_C64; type <= STRIDE_C128; type++) {
        make_pairs(s, &pairs, type, type, true);
        expect_functions(&pairs, is_native);
        make_pairs(s, &pairs, type, type, false);
        expect_functions(&pairs, is_complex_arithmetic);
    }
    close_checked(s);
}

static bool is_comparison(const struct function *function, stride_type working)
{
    return function->binary && function->gives == GIVES_BOOL;
}

COMPILED(complex_exp_is_finite_wherever_its_result_is)
{
    const double complex z[] = {709.782712, 1419.565424 + 0x1p-1030 * I, 1450 + DBL_TRUE_MIN * I};
    double complex got[LENGTH(z)];
    stride_session *s = open_on(target);
    stride_array x = stride_upload(s, z, STRIDE_C128, STRIDE_SHAPE(LENGTH(z)));
    assert_ok(s, stride_read(stride_exp(x), got, sizeof got));
    cr_expect_float_eq(creal(got[0]) / exp(creal(z[0])), 1, 8 * DBL_EPSILON);
    for (int i = 1; i < LENGTH(z); i++)
        cr_expect_float_eq(cimag(got[i]) / cimag(cexp(z[i])), 1, 8 * DBL_EPSILON);
    close_checked(s);
}

COMPILED(int64_and_uint64_compare_exactly)
{
    static struct pairs pairs;
    stride_session *s = open_on(target);
    make_pairs(s, &pairs, STRIDE_I64, STRIDE_U64, true);
    expect_functions(&pairs, is_comparison);
    make_pairs(s, &pairs, STRIDE_U64, STRIDE_I8, true);
    expect_functions(&pairs, is_comparison);
    close_checked(s);
}

COMPILED(casts_round_once_wrap_or_saturate)
{
    static struct pairs pairs;
    stride_session *s = open_on(target);
    for (stride_type from = 0; from <= STRIDE_C128; from++) {
        stride_array results[EVERY_TYPE];
        make_pairs(s, &pairs, from, STRIDE_BOOL, true);
        for (stride_type to = 0; to <= STRIDE_C128; to++)
            results[to] = stride_astype(pairs.arrays[0], to);
        for (stride_type to = 0; to <= STRIDE_C128; to++) {
            const number *got = read_numbers(results[to], to, "astype");
            int i = 0;
            while (i < pairs.count - 1 &&
                   number_same(got[i], number_cast(pairs.values[0][i], from, to)))
                i++;
            cr_expect(number_same(got[i], number_cast(pairs.values[0][i], from, to)),
                      "%s %s became %s %s", stride_type_name(from),
                      number_text(pairs.values[0][i]).text, stride_type_name(to),
                      number_text(got[i]).text);
        }
    }
    close_checked(s);
}

Test(elementwise, every_pair_of_types_promotes_or_is_refused_as_in_numpy)
{
    stride_session *s = open_on(INTERPRETER);
    static struct pairs pairs;
    int wrong = 0;
    for (int pair = 0; pair < EVERY_TYPE * EVERY_TYPE; pair++) {
        stride_type a = pair / EVERY_TYPE, b = pair % EVERY_TYPE;
        stride_scope scope = stride_begin(s);
        pairs.arrays[0] = stride_ones(s, a, STRIDE_SHAPE(1));
        pairs.arrays[1] = stride_ones(s, b, STRIDE_SHAPE(1));
        for (const struct function *function = functions; function < functions + function_count;
             function++) {
            stride_type working, result, common = function->unary ? a : promoted(a, b);
            /* NumPy looks for one float that holds each operand, not their common integer. */
            if (function->rule[1] == 'f' && function->binary)
                common = promoted(promoted(a, STRIDE_F16), b);
            bool defined = function_types(function, common, &working, &result);
            stride_layout layout;
            stride_status status = stride_describe(call(function, &pairs), &layout);
            if ((defined ? status || layout.type != result : status != STRIDE_ERROR_TYPE) &&
                ++wrong)
                cr_log_error("%s of %s and %s", function->name, stride_type_name(a),
                             stride_type_name(b));
        }
        stride_end(scope);
    }
    cr_expect_eq(wrong, 0);
    close_checked(s);
}

static stride_type type_of(stride_array x)
{
    stride_layout layout;
    assert_ok(x.session, stride_describe(x, &layout));
    return layout.type;
}

COMPILED(scalars_promote_weakly)
{
    stride_session *s = open_on(target);
    stride_array bytes =
        stride_upload(s, (const uint8_t[]){0, 200, 255}, STRIDE_U8, STRIDE_SHAPE(3));
    stride_array halves = stride_astype(bytes, STRIDE_F16),
                 singles = stride_astype(bytes, STRIDE_F32);
    stride_array sum = stride_add(bytes, 100), below = stride_less(bytes, 300),
                 above = stride_greater(bytes, -1);
    stride_array clipped = stride_clip(bytes, -5, 1000), tenth = stride_multiply(singles, 0.1);
    stride_array chosen = stride_where(bytes, halves, 0.1), turned = stride_multiply(singles, I);
    cr_expect_eq(type_of(sum), STRIDE_U8);
    cr_expect_eq(type_of(tenth), STRIDE_F32);
    cr_expect_eq(type_of(turned), STRIDE_C64);
    cr_expect_eq(type_of(stride_add(bytes, 0.5)), STRIDE_F64);
    cr_expect_eq(type_of(stride_add(below, 1)), STRIDE_I64);
    expect_values(sum, 100, 44, 99);
    expect_values(below, 1, 1, 1);
    expect_values(above, 1, 1, 1);
    expect_values(clipped, 0, 200, 255);
    expect_values(tenth, 0, 200 * 0.1F, 255 * 0.1F);
    expect_values(chosen, 0.0999755859375, 200, 255);
    expect_values(stride_imag(turned), 0, 200, 255);
    expect_values(stride_clip(singles, 10, stride_flip(singles, STRIDE_ALL_AXES)), 10, 200, 0);
    expect_error(s, stride_check(stride_add(bytes, 300)), STRIDE_ERROR_RANGE,
                 "300 is out of range for uint8");
    close_checked(s);
}

COMPILED(powers_with_a_scalar_exponent_take_exact_short_cuts)
{
    stride_session *s = open_on(target);
    stride_array x =
        stride_upload(s, (const double[]){0.1, 7, -INFINITY}, STRIDE_F64, STRIDE_SHAPE(3));
    stride_array square = stride_pow(x, 2), root = stride_pow(x, 0.5), inverse = stride_pow(x, -1),
                 none = stride_pow(x, 0);
    expect_values(square, 0.1 * 0.1, 49, INFINITY);
    expect_values(root, sqrt(0.1), sqrt(7), NAN);
    expect_values(inverse, 10, 1.0 / 7, 0);
    expect_values(none, 1, 1, 1);
    close_checked(s);
}

/* An element's result must not depend on its place in a vector, a tail or a strided loop. */
COMPILED(math_gives_the_same_bits_on_any_view)
{
    enum { COUNT = 1531 };
    static float x[COUNT], forward[COUNT], other[COUNT];
    uint64_t seed = 5;
    for (int i = 0; i < COUNT; i++)
        x[i] = (float)ldexp(random_real(&seed) - 0.3, i % 37 ? (int)random_below(&seed, 8) : 70);
    stride_session *s = open_on(target);
    stride_array array = stride_upload(s, x, STRIDE_F32, STRIDE_SHAPE(COUNT));
    for (int step = 1; step >= -3; step -= 4) {
        stride_scope scope = stride_begin(s);
        stride_array v = stride_at(array, "::%d", step);
        stride_array sum = stride_add(stride_add(stride_sin(v), stride_tanh(v)),
                                      stride_pow(stride_abs(v), stride_cos(v)));
        assert_ok(
            s, stride_read(stride_end_with(scope, sum), step == 1 ? forward : other, sizeof other));
    }
    int different = 0;
    for (int i = 0; 3 * i < COUNT; i++)
        different += !number_same(other[i], forward[COUNT - 1 - 3 * i]);
    cr_expect_eq(different, 0);
    close_checked(s);
}
