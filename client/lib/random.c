/* lib/random.c: random numbers. Each is a function of the seed and its own position, made of
 * element-wise operations, so it fuses, and no device or launch can change its bits. */
#include <math.h>

#include "lib/task.h"

struct draw {
    struct task task;
    stride_generator from;
    struct view shape;
};

static bool begin(struct draw *draw, const char *name, stride_session *session,
                  const stride_generator *generator, stride_type type, const stride_list *shape)
{
    task_begin_on(&draw->task, name, session);
    if (!generator)
        return !fail(&draw->task.err, ERR(VALUE), "the generator is NULL");
    draw->from = *generator;
    return !values_view(&draw->shape, type, shape, &draw->task.err);
}

static bool is_real(struct draw *draw)
{
    return type_info[draw->shape.type].kind == KIND_REAL ||
           !fail(&draw->task.err, ERR(TYPE), "not defined for %s",
                 type_info[draw->shape.type].name);
}

/* Below the bound, as PHILOX in stride.proto says. Each element has `each` positions, of which this
 * takes the nth. */
static stride_array bits(const struct draw *draw, uint64_t bound, int each, int nth)
{
    stride_array counters =
        stride_astype(task_positions(&draw->task, view_count(&draw->shape), 0, 1), STRIDE_U64);
    counters = stride_add(each > 1 ? stride_multiply(counters, each) : counters,
                          draw->from.position + (uint64_t)nth);
    const stride_operand operands[] = {stride_from_array(counters),
                                       stride_from_uint(draw->from.seed), stride_from_uint(bound)};
    return call_create(draw->task.session, &(struct request){OP(PHILOX), .operands = operands});
}

static stride_array finish(struct draw *draw, stride_generator *generator, int each, stride_array x)
{
    generator->position += (uint64_t)(each * view_count(&draw->shape));
    return task_end(&draw->task,
                    stride_reshape(task_cast(x, draw->shape.type), values_shape(&draw->shape)));
}

/* A fraction below 1, from the top bits. Signed integers convert fastest. */
static stride_array fraction(stride_array words, int digits)
{
    stride_array top = stride_astype(stride_bitwise_right_shift(words, 64 - digits),
                                     digits < 32 ? STRIDE_I32 : STRIDE_I64);
    return stride_multiply(stride_astype(top, digits < 32 ? STRIDE_F32 : STRIDE_F64),
                           ldexp(1, -digits));
}

stride_array stride_random_uniform(stride_session *session, stride_generator *generator,
                                   stride_type type, stride_list shape)
{
    struct draw draw;
    if (!begin(&draw, "random_uniform", session, generator, type, &shape) || !is_real(&draw))
        return task_fail(&draw.task);
    int digits = type == STRIDE_F64 ? 53 : type == STRIDE_F32 ? 24 : 11;
    return finish(&draw, generator, 1, fraction(bits(&draw, 0, 1, 0), digits));
}

/* By Box and Muller's transform. Narrow types find both of its fractions in one word. */
stride_array stride_random_normal(stride_session *session, stride_generator *generator,
                                  stride_type type, stride_list shape)
{
    struct draw draw;
    if (!begin(&draw, "random_normal", session, generator, type, &shape) || !is_real(&draw))
        return task_fail(&draw.task);
    bool wide = type == STRIDE_F64;
    int each = 1 + wide, digits = wide ? 53 : 31;
    stride_array first = bits(&draw, 0, each, 0);
    stride_array second = wide ? bits(&draw, 0, each, 1) : stride_bitwise_left_shift(first, 32);
    stride_array size = stride_add(fraction(first, digits), ldexp(1, -digits - 1));
    stride_array angle = stride_multiply(fraction(second, digits), 2 * M_PI);
    return finish(
        &draw, generator, each,
        stride_multiply(stride_sqrt(stride_multiply(stride_log(size), -2)), stride_cos(angle)));
}

static int whole_number(const stride_operand *operand, __int128 *out, struct error *err)
{
    if (!operand->is_scalar || operand->type > STRIDE_U64)
        return fail(err, ERR(TYPE), "the bounds must be whole numbers");
    *out =
        operand->type == STRIDE_U64 ? (__int128)operand->as.natural : (__int128)operand->as.integer;
    return 0;
}

stride_array(stride_random_integers)(stride_session *session, stride_generator *generator,
                                     stride_type type, stride_list shape, stride_operand low,
                                     stride_operand high, bool endpoint)
{
    struct draw draw;
    struct task *task = &draw.task;
    __int128 first, last;
    if (!begin(&draw, "random_integers", session, generator, type, &shape) ||
        whole_number(&low, &first, &task->err) || whole_number(&high, &last, &task->err))
        return task_fail(task);
    const struct type_info *info = &type_info[type];
    if (type_is_inexact((enum type)type))
        return task_refuse(task, ERR(TYPE), "not defined for %s", info->name);
    __int128 count = (__int128)1 << (type == STRIDE_BOOL ? 1 : 8 * info->size);
    __int128 least = info->kind == KIND_SIGNED ? -count / 2 : 0;
    last -= !endpoint;
    if (first > last && view_count(&draw.shape))
        return task_refuse(task, ERR(VALUE), "there is no integer between the bounds");
    if (first < least || last >= least + count)
        return task_refuse(task, ERR(RANGE), "the bounds are out of range for %s", info->name);
    return finish(&draw, generator, 1,
                  stride_add(bits(&draw, (uint64_t)(last - first + 1), 1, 0), (uint64_t)first));
}
