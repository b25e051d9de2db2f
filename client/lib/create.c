/* lib/create.c: arrays from formulas. All but `full` are expressions over indices, which fuse. */
#include <inttypes.h>
#include <math.h>

#include "lib/task.h"

static stride_array fill(stride_session *session, const char *name, stride_type type,
                         const stride_list *shape, stride_operand value)
{
    return call_create(session, &(struct request){.code = OP(FULL),
                                                  .name = name,
                                                  .operands = &value,
                                                  .type = type,
                                                  .parameter_count = shape->count,
                                                  .parameters = shape->values});
}

stride_array(stride_full)(stride_session *session, stride_type type, stride_list shape,
                          stride_operand value)
{
    return fill(session, NULL, type, &shape, value);
}

stride_array stride_zeros(stride_session *session, stride_type type, stride_list shape)
{
    return fill(session, "zeros", type, &shape, stride_from_int(0));
}

stride_array stride_ones(stride_session *session, stride_type type, stride_list shape)
{
    return fill(session, "ones", type, &shape, stride_from_int(1));
}

struct progression {
    int64_t count;
    stride_type working;
    stride_operand first, step;
    /* NumPy stores the first two elements as given, and the formula may round them otherwise. */
    double given[2];
    bool misses[2];
};

static __int128 whole_value(const struct scalar *scalar)
{
    return scalar->type == TYPE_U64 ? (__int128)scalar->bits[0] : (__int128)scalar->integer;
}

static bool fits_type(__int128 value, enum type type)
{
    struct scalar scalar = {.type = value < 0 ? TYPE_I64 : TYPE_U64, .bits = {(uint64_t)value}};
    return whole_value(&scalar) == value && !scalar_range(&scalar, type);
}

/* The arithmetic wraps in int64, and the cast unwraps it. */
static int integer_progression(__int128 first, __int128 step, enum type type,
                               struct progression *out, struct error *err)
{
    __int128 last = first + step * (out->count - 1);
    if (out->count && !(fits_type(first, type) && fits_type(last, type)))
        return fail(err, ERR(RANGE), "the values from %.17g to %.17g are out of range for %s",
                    (double)first, (double)last, type_info[type].name);
    out->working = STRIDE_I64;
    out->first = stride_from_int((int64_t)first);
    out->step = stride_from_int((int64_t)step);
    return 0;
}

static double round_to(enum type type, double value)
{
    enum { HALF_FRACTION_BITS = 10, HALF_LEAST_EXPONENT = -14, HALF_MAX = 65504 };
    if (type != TYPE_F16)
        return type == TYPE_F32 ? (float)value : value;
    if (!isnormal(value))
        return value;
    int last_bit = (int)max_i64(ilogb(value), HALF_LEAST_EXPONENT) - HALF_FRACTION_BITS;
    double rounded = ldexp(nearbyint(ldexp(value, -last_bit)), last_bit);
    return fabs(rounded) > HALF_MAX ? copysign(INFINITY, value) : rounded;
}

static void real_progression(double first, double second, enum type type, struct progression *out)
{
    enum type working = type == TYPE_F16 ? TYPE_F32 : type;
    out->given[0] = round_to(type, first);
    out->given[1] = round_to(type, second);
    double step = round_to(working, out->given[1] - out->given[0]);
    out->working = (stride_type)working;
    out->first = stride_from_double(out->given[0]);
    out->step = stride_from_double(step);
    for (int i = 0; i < 2 && i < out->count; i++) {
        double formula = round_to(working, i * step + out->given[0]);
        out->misses[i] = formula != out->given[i] || !signbit(formula) != !signbit(out->given[i]);
    }
}

/* As in NumPy, the step is the difference of the first two elements, in the result's type. */
static int plan_range(const struct scalar *given, enum type type, struct progression *out,
                      struct error *err)
{
    double start = scalar_real(&given[0]), stop = scalar_real(&given[1]),
           step = scalar_real(&given[2]);
    double count = ceil((stop - start) / step), second = start + step;
    bool exact = true;
    for (int i = 0; i < 3; i++) {
        if (given[i].type == TYPE_C128)
            return fail(err, ERR(TYPE), "the bounds and the step must be real");
        exact &= given[i].type != TYPE_F64;
    }
    if (step == 0)
        return fail(err, ERR(VALUE), "the step cannot be 0");
    if (exact) {
        __int128 distance = whole_value(&given[1]) - whole_value(&given[0]),
                 by = whole_value(&given[2]);
        __int128 steps = (distance + by + (by < 0 ? 1 : -1)) / by;
        count = (double)steps;
    } else if (count == 0 && stop != start && (stop > start) == (step > 0)) {
        count = 1;
    }
    if (!(count <= MAX_ELEMENTS))
        return fail(err, ERR(RANGE), "from %g to %g in steps of %g is no count up to 2^48", start,
                    stop, step);
    out->count = count > 0 ? (int64_t)count : 0;
    second = out->count > 1 ? second : start;

    if (type == TYPE_BOOL && out->count > 2)
        return fail(err, ERR(TYPE), "a range of bool cannot have %" PRId64 " elements", out->count);
    if (type_is_inexact(type)) {
        real_progression(start, second, type_component(type), out);
        return 0;
    }
    if (exact)
        return integer_progression(whole_value(&given[0]), whole_value(&given[2]), type, out, err);
    if (!(fabs(start) < 0x1p64 && fabs(second) < 0x1p64))
        return fail(err, ERR(RANGE), "the values from %g on are out of range for %s", start,
                    type_info[type].name);
    return integer_progression((__int128)start, (__int128)second - (__int128)start, type, out, err);
}

stride_array(stride_arange)(stride_session *session, stride_type type, stride_operand start,
                            stride_operand stop, stride_operand step)
{
    struct scalar given[3];
    struct progression range = {0};
    struct task task;
    struct error *err = &task.err;
    task_begin_on(&task, "arange", session);
    if (view_make(task.views, (enum type)type, 0, NULL, err) ||
        values_scalar(&start, &given[0], err) || values_scalar(&stop, &given[1], err) ||
        values_scalar(&step, &given[2], err) || plan_range(given, (enum type)type, &range, err))
        return task_fail(&task);
    stride_array indices = task_positions(&task, range.count, 0, 1);
    stride_array values =
        stride_add(stride_multiply(stride_astype(indices, range.working), range.step), range.first);
    for (int i = 0; i < 2; i++)
        if (range.misses[i])
            values = stride_where(stride_equal(indices, i), range.given[i], values);
    return task_end(&task, stride_astype(values, type));
}

stride_array(stride_linspace)(stride_session *session, stride_type type, stride_operand start,
                              stride_operand stop, int64_t count, bool endpoint)
{
    struct scalar from, to;
    struct task task;
    task_begin_on(&task, "linspace", session);
    if (view_make(task.views, (enum type)type, 1, &count, &task.err) ||
        values_scalar(&start, &from, &task.err) || values_scalar(&stop, &to, &task.err))
        return task_fail(&task);
    double steps = (double)max_i64(count - endpoint, 1);
    double real = scalar_real(&to) - scalar_real(&from),
           imaginary = scalar_imaginary(&to) - scalar_imaginary(&from);

    stride_array indices = task_positions(&task, count, 0, 1), factors = indices;
    /* A step that would underflow is applied in two parts. */
    if (real / steps == 0 && imaginary / steps == 0) {
        factors = stride_divide(indices, steps);
        steps = 1;
    }
    stride_operand step = from.type == TYPE_C128 || to.type == TYPE_C128
                              ? stride_from_complex(real / steps, imaginary / steps)
                              : stride_from_double(real / steps);
    stride_array values = stride_add(stride_multiply(factors, step), start);
    if (endpoint && count > 1)
        values = stride_where(stride_equal(indices, count - 1), stop, values);
    return task_end(
        &task,
        stride_astype(type_is_integer((enum type)type) ? stride_floor(values) : values, type));
}

stride_array stride_eye(stride_session *session, stride_type type, int64_t rows, int64_t columns,
                        int64_t diagonal)
{
    struct task task;
    task_begin_on(&task, "eye", session);
    if (view_make(task.views, (enum type)type, 2, (const int64_t[]){rows, columns}, &task.err))
        return task_fail(&task);
    stride_array above =
        stride_subtract(task_positions(&task, columns, 1, 2), task_positions(&task, rows, 0, 2));
    return task_end(&task, stride_astype(stride_equal(above, diagonal), type));
}
