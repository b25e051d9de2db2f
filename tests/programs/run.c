/* programs/run.c: seeded random programs of views and operations. The fused session, the unfused
 * one and the plain-loop model must agree bit for bit.
 *
 * Where an operation may round differently from the C library, the unfused result is checked
 * against the model and then taken into it. STRIDE_TEST_SEEDS=FIRST:COUNT runs other programs. */
#include "tests/programs/program.h"

enum { ROUNDS = 3 };

void value_describe(struct program *p, struct value *value, stride_type type,
                    const stride_list *shape)
{
    stride_layout layout;
    require(p, stride_describe(value->arrays[UNFUSED], &layout) ? stride_error(p->sessions[UNFUSED])
                                                                : NULL);
    layout.type = type;
    layout.shape = *shape;
    value->model = model_new(&layout);
}

static const void *random_elements(struct program *p, const struct model *model)
{
    static char bytes[MAX_COUNT * sizeof(double complex)];
    for (int64_t i = 0; i < model->count; i++) {
        number value = number_of(8 * random_real(&p->random) - 4, random_real(&p->random));
        *model->elements[i] =
            is_inexact(model->type)
                ? number_cast(value, STRIDE_C128, model->type)
                : number_wrap(model->type, pick(p, model->type == STRIDE_BOOL ? 2 : 200) -
                                               (model->type == STRIDE_BOOL ? 0 : 60));
        number_store(model->type, bytes, i, *model->elements[i]);
    }
    return bytes;
}

struct value value_upload(struct program *p, stride_list shape)
{
    struct value out;
    stride_type type = p->types[!pick(p, 4)];
    out.arrays[UNFUSED] = stride_zeros(p->sessions[UNFUSED], type, shape);
    value_describe(p, &out, type, &shape);
    const void *bytes = random_elements(p, &out.model);
    int count = (int)out.model.count;
    IN_BOTH (s) {
        out.arrays[s] = stride_upload(p->sessions[s], bytes, type, shape);
        if (!p->shifts || !count)
            continue;
        stride_array base = stride_zeros(p->sessions[s], type, STRIDE_SHAPE(count + ROUNDS));
        stride_flush(p->sessions[s]);
        out.arrays[s] = stride_reshape(stride_at(base, "%d:%d", p->round, p->round + count), shape);
        stride_write(out.arrays[s], bytes, (size_t)count * stride_type_size(type));
    }
    return out;
}

static struct value fresh(struct program *p)
{
    /* A few shapes are long enough for tiles, vectors and several groups. */
    static const stride_list shapes[] = {
        {2, {33, 70}}, {1, {1100}}, {3, {17, 3, 20}}, {2, {1, 40}}};
    static const stride_list large[] = {{2, {45007, 3}},    {2, {17011, 8}}, {3, {7, 4999, 4}},
                                        {3, {20011, 3, 2}}, {2, {5, 29009}}, {2, {131, 1013}}};
    if (p->large)
        return value_upload(p, large[pick(p, LENGTH(large))]);
    stride_list shape = {(int)pick(p, 4) + (int)pick(p, 2)};
    for (int k = 0; k < shape.count; k++)
        shape.values[k] = 1 + pick(p, 7);
    return value_upload(p, pick(p, 8) ? shape : shapes[pick(p, LENGTH(shapes))]);
}

/* Mostly a recent one, so that chains form. */
static const struct value *choose(struct program *p)
{
    return &p->live[pick(p, 2) ? p->live_count - 1 : pick(p, p->live_count)];
}

static struct value choose_view(struct program *p)
{
    return pick(p, 2) ? *choose(p) : view_any(p, choose(p));
}

struct value value_partner(struct program *p, const stride_list *shape, bool exactly)
{
    struct value out;
    for (int tries = 0; tries < 3; tries++)
        if (view_shaped(p, choose(p), shape, exactly, &out))
            return out;
    return value_upload(p, *shape);
}

static struct value apply(struct program *p, const struct function *function, const struct value *a)
{
    struct value b = value_partner(p, &a->model.shape, false), out;
    bool scalar = function->binary && !pick(p, 4) && a->model.type != STRIDE_BOOL;
    int64_t weak = 3 + pick(p, 5) + p->round;
    stride_type working, result,
        common = function->unary || scalar ? a->model.type : promoted(a->model.type, b.model.type);
    /* The elementwise suite covers what is left out here. */
    if (!function_types(function, common, &working, &result) ||
        (is_complex(working) && function_ulps(function->code, working)) ||
        (function->gives == GIVES_BOOL && common == STRIDE_F64 && is_integer(a->model.type) &&
         is_integer(b.model.type)))
        return apply(p, function_for(CODE(ADD)), a);
    IN_BOTH (s)
        out.arrays[s] = function->unary ? function->unary(a->arrays[s])
                                        : function->binary(stride_from_array(a->arrays[s]),
                                                           scalar ? stride_from_int(weak)
                                                                  : stride_from_array(b.arrays[s]));
    value_describe(p, &out, result, &a->model.shape);
    for (int64_t i = 0; i < out.model.count; i++) {
        number operands[] = {number_cast(*a->model.elements[i], a->model.type, working),
                             scalar ? weak
                                    : number_cast(model_broadcast(&b.model, &a->model.shape, i),
                                                  b.model.type, working)};
        *out.model.elements[i] = reference_apply(function->code, working, operands);
    }
    if (function_ulps(function->code, working))
        require(p, model_compare(&out.model, out.arrays[UNFUSED],
                                 function_ulps(function->code, working), 0));
    return out;
}

static struct value select_from(struct program *p, const struct value *condition)
{
    const stride_list *shape = &condition->model.shape;
    struct value a = value_partner(p, shape, false), b = value_partner(p, shape, false), out;
    IN_BOTH (s)
        out.arrays[s] = stride_where(condition->arrays[s], a.arrays[s], b.arrays[s]);
    value_describe(p, &out, promoted(a.model.type, b.model.type), shape);
    for (int64_t i = 0; i < out.model.count; i++) {
        const struct model *chosen = *condition->model.elements[i] != 0 ? &a.model : &b.model;
        *out.model.elements[i] =
            number_cast(model_broadcast(chosen, shape, i), chosen->type, out.model.type);
    }
    return out;
}

static struct value cast(struct program *p, const struct value *x, stride_type type)
{
    struct value out;
    IN_BOTH (s)
        out.arrays[s] = stride_astype(x->arrays[s], type);
    value_describe(p, &out, type, &x->model.shape);
    for (int64_t i = 0; i < out.model.count; i++)
        *out.model.elements[i] = number_cast(*x->model.elements[i], x->model.type, type);
    return out;
}

static struct value reduce(struct program *p, const struct value *x)
{
    static number values[MAX_COUNT];
    const struct reduction *reduction = &reductions[pick(p, reduction_count)];
    uint32_t reduced = (uint32_t)pick(p, 1 << x->model.shape.count);
    bool keepdims = pick(p, 2), tame = x->model.count;
    long double size = 0;
    for (int64_t i = 0; i < x->model.count; i++)
        size += cabsl(*x->model.elements[i]);
    /* Near overflow, the order of additions decides more than the rounding. */
    tame &= size < 1e4 && reduction->code != CODE(PROD) &&
            (reduction->call || !is_complex(x->model.type));
    if (!tame)
        reduction = &reductions[is_inexact(x->model.type) ? 6 + pick(p, 2) : pick(p, 2)];

    stride_list axes = {0}, shape = {0};
    for (int k = 0; k < x->model.shape.count; k++) {
        if (reduced >> k & 1)
            axes.values[axes.count++] = k;
        if (keepdims || !(reduced >> k & 1))
            shape.values[shape.count++] = reduced >> k & 1 ? 1 : x->model.shape.values[k];
    }
    struct value out;
    IN_BOTH (s)
        out.arrays[s] = reduction_call(reduction, x->arrays[s], axes, 0, keepdims);
    value_describe(p, &out, reduction_type(reduction->code, x->model.type), &shape);
    for (int64_t i = 0; i < out.model.count; i++)
        *out.model.elements[i] = reference_reduce(reduction->code, x->model.type, values,
                                                  model_gather(&x->model, reduced, i, values), 0);
    if (is_inexact(out.model.type))
        require(p, model_compare(&out.model, out.arrays[UNFUSED], 8, size));
    return out;
}

static struct value concatenate(struct program *p, const struct value *a)
{
    stride_list shape = a->model.shape;
    int axis = (int)pick(p, shape.count);
    shape.values[axis] = pick(p, 4) * shape.values[axis] / 3;
    struct value b = value_partner(p, &shape, true), out;
    int64_t length = a->model.shape.values[axis], inner = 1, taken[2] = {0};
    shape.values[axis] += length;
    for (int k = axis + 1; k < shape.count; k++)
        inner *= shape.values[k];
    IN_BOTH (s)
        out.arrays[s] = stride_concat((const stride_array[]){a->arrays[s], b.arrays[s]}, 2, axis);
    value_describe(p, &out, promoted(a->model.type, b.model.type), &shape);
    for (int64_t i = 0; i < out.model.count; i++) {
        bool second = i / inner % shape.values[axis] >= length;
        const struct model *part = second ? &b.model : &a->model;
        *out.model.elements[i] =
            number_cast(*part->elements[taken[second]++], part->type, out.model.type);
    }
    return out;
}

static struct value compute(struct program *p, const struct value *x)
{
    static const int codes[] = {
        CODE(ADD),         CODE(ADD),      CODE(SUBTRACT), CODE(SUBTRACT),
        CODE(MULTIPLY),    CODE(MULTIPLY), CODE(DIVIDE),   CODE(FLOOR_DIVIDE),
        CODE(MAXIMUM),     CODE(LESS),     CODE(NEGATIVE), CODE(ABS),
        CODE(BITWISE_XOR), CODE(SQRT),     CODE(SIN),      CODE(TANH)};
    if (p->procedures && !pick(p, p->procedures == ALL_PROCEDURES ? 2 : 6))
        return procedure_compute(p, x);
    int64_t choice = pick(p, 20);
    if (choice < 3)
        return view_rolled(p, x);
    if (choice < 5)
        return reduce(p, x);
    if (choice == 5)
        return select_from(p, x);
    if (choice == 6)
        return cast(p, x, p->types[pick(p, 2)]);
    if (choice == 7 && x->model.shape.count && x->model.count < USUAL_COUNT / 2)
        return concatenate(p, x);
    return apply(p, function_for(codes[pick(p, LENGTH(codes))]), x);
}

/* Often from other elements of the same base, as a stencil does. */
static void assign(struct program *p)
{
    static number values[MAX_COUNT];
    const struct value *whole = choose(p);
    struct value target = pick(p, 4) ? view_any(p, whole) : *whole, source;
    const stride_list *shape = &target.model.shape;
    if (model_overlaps_itself(&target.model))
        return;
    if (!pick(p, 8)) {
        const void *bytes = random_elements(p, &target.model);
        IN_BOTH (s)
            stride_write(target.arrays[s], bytes,
                         (size_t)target.model.count * stride_type_size(target.model.type));
        return;
    }
    if (pick(p, 2) || !view_shaped(p, whole, shape, false, &source))
        source = value_partner(p, shape, false);
    if (pick(p, 2))
        source = pick(p, 4) ? apply(p, function_for(CODE(ADD)), &source) : view_rolled(p, &source);
    if (p->procedures && !pick(p, 3) && procedure_assign(p, &target, &source))
        return;
    IN_BOTH (s)
        stride_assign(target.arrays[s], source.arrays[s]);
    for (int64_t i = 0; i < target.model.count; i++)
        values[i] = number_cast(model_broadcast(&source.model, shape, i), source.model.type,
                                target.model.type);
    for (int64_t i = 0; i < target.model.count; i++)
        *target.model.elements[i] = values[i];
}

static void check(struct program *p, const struct value *value)
{
    require(p, model_compare(&value->model, value->arrays[UNFUSED], 0, 0));
    require(p, model_compare(&value->model, value->arrays[FUSED], 0, 0));
}

static void forget(struct program *p, int64_t which)
{
    IN_BOTH (s)
        stride_free(p->live[which].arrays[s]);
    memmove(&p->live[which], &p->live[which + 1],
            (size_t)(--p->live_count - which) * sizeof p->live[0]);
}

static void run_step(struct program *p)
{
    stride_scope scopes[SESSIONS];
    struct value result = {0}, x;
    IN_BOTH (s)
        scopes[s] = stride_begin(p->sessions[s]);
    int64_t choice = p->live_count ? pick(p, 40) : 0;
    if (choice < 2) {
        result = fresh(p);
    } else if (choice < 6) {
        result = view_any(p, choose(p));
    } else if (choice < 16) {
        assign(p);
    } else {
        x = choose_view(p);
        if (choice == 16)
            check(p, &x);
        else
            result = compute(p, &x);
    }
    IN_BOTH (s)
        stride_end_with(scopes[s], result.arrays[s]);
    while (p->live_count == MAX_LIVE || (p->live_count > 2 && pick(p, 5) < 2))
        forget(p, pick(p, 2) ? p->live_count - 1 : pick(p, p->live_count));
    if (result.arrays[FUSED].session)
        p->live[p->live_count++] = result;
}

static void run_program(struct program *p, int steps)
{
    static const stride_type usual[] = {STRIDE_F32, STRIDE_F32, STRIDE_F64, STRIDE_I32, STRIDE_I64};
    p->random = p->seed;
    p->types[0] = pick(p, 3) ? usual[pick(p, LENGTH(usual))] : (stride_type)pick(p, EVERY_TYPE);
    p->types[1] = pick(p, 2) ? p->types[0] : (stride_type)pick(p, EVERY_TYPE);
    for (p->step = 0; p->step < steps; p->step++)
        run_step(p);
    for (; p->live_count; forget(p, 0))
        check(p, &p->live[0]);
    model_free_all();
}

static void run_programs(enum target target, uint64_t first, uint64_t count, int steps, bool large,
                         enum procedures procedures)
{
    char *seeds = getenv("STRIDE_TEST_SEEDS");
    if (seeds) {
        first = strtoull(seeds, &seeds, 10);
        count = *seeds ? strtoull(seeds + 1, NULL, 10) : 1;
    }
    struct program p = {.sessions = {open_with(target, false), open_with(target, true)},
                        .target = target_name(target),
                        .large = large,
                        .procedures = procedures};
    for (p.seed = first; p.seed < first + count; p.seed++) {
        p.shifts = procedures == INTERPRETED_PROCEDURES && p.seed % 8 == 0;
        int rounds = large || (procedures == INTERPRETED_PROCEDURES && p.seed % 4) ? 1 : ROUNDS;
        for (p.round = 0; p.round < rounds; p.round++)
            run_program(&p, steps);
    }
    cr_expect_lt(counters(p.sessions[FUSED]).jobs, counters(p.sessions[UNFUSED]).jobs);
    cr_expect(large || counters(p.sessions[FUSED]).plan_hits);
    IN_BOTH (s)
        close_checked(p.sessions[s]);
}

ON_TARGETS(programs, compiled_programs_agree_with_plain_loops, OPENCL, OPENCL_GPU_SHAPE, CUDA)
{
    run_programs(target, target == OPENCL ? 0 : 1000, target == CUDA ? 100 : 5, 24, false,
                 NO_PROCEDURES);
}

ON_TARGETS(programs, procedures_agree_with_plain_loops, OPENCL, OPENCL_GPU_SHAPE, CUDA)
{
    run_programs(target, target == OPENCL ? 40000 : 41000, target == CUDA ? 60 : 3, 24, false,
                 ALL_PROCEDURES);
}

ON_TARGETS(programs, large_programs_agree_with_plain_loops, OPENCL, CUDA)
{
    run_programs(target, 30000, target == CUDA ? 12 : 2, 16, true, NO_PROCEDURES);
}

ON_TARGETS(programs, interpreted_programs_agree_with_plain_loops, INTERPRETER,
           INTERPRETER_GPU_SHAPE)
{
    run_programs(target, target == INTERPRETER ? 2000 : 12000, 400, 50, false,
                 INTERPRETED_PROCEDURES);
}
