/* kernels/reduce_cpu.cl: reductions on a CPU. Contiguous elements fold into an array of states,
 * held field by field so that the loop vectorises. */

#define FIELD_ARRAY(type, name) type name[REDUCE_LANES] ALIGNED(64);
struct context {
    FIELDS(FIELD_ARRAY)
};

#define GET_FIELD(type, name) s.name = context->name[lane];
DEVICE struct state get(const struct context *context, i64 lane)
{
    struct state s;
    FIELDS(GET_FIELD)
    return s;
}

#define PUT_FIELD(type, name) context->name[lane] = s.name;
DEVICE void put(struct context *context, i64 lane, struct state s)
{
    FIELDS(PUT_FIELD)
}

#define EMIT(l, value, position) \
    put(context, at->before + (l), fold(get(context, at->before + (l)), value, position))

/* Reduces one chunk for width outputs. Either width is 1, or the team is, or the outputs are all
 * there are; so the team's turn is one range of the job's space. */
DEVICE void reduce(JOB job, i64 chunk, i64 output, i64 width, struct context *context)
{
    const i64 team = job->plan.team, length = job->plan.length;
    const i64 first = job->plan.along ? output * length : output;
    const i64 pitch = job->plan.along ? 1 : job->plan.outputs;
    const i64 end = LESSER((chunk + 1) * job->plan.chunk, length);
    VECTORIZE
    for (i64 lane = 0; lane < team * width; lane++)
        put(context, lane, start());

    for (i64 r = chunk * job->plan.chunk, step = 1; r < end; r += team, step++) {
        evaluate_range(job, first + r * pitch, LESSER(team, end - r) * width, context);
#ifdef SETTLES
        if (step % SETTLE_STEPS == 0) {
            VECTORIZE
            for (i64 lane = 0; lane < team * width; lane++)
                put(context, lane, settle(get(context, lane)));
        }
#endif
    }

    for (i64 apart = team / 2 * width; apart >= width; apart /= 2) {
        VECTORIZE
        for (i64 lane = 0; lane < apart; lane++)
            put(context, lane, combine(get(context, lane), get(context, lane + apart)));
    }
    for (i64 lane = 0; lane < width; lane++)
        deliver(job, chunk, output + lane, get(context, lane));
}

KERNEL(1)
{
    FIND_JOB();
    const i64 blocks = (job->plan.outputs + job->plan.width - 1) / job->plan.width;
    const i64 first = group % blocks * job->plan.width;
    const i64 end = LESSER(first + job->plan.width, job->plan.outputs);
    if (job->plan.combines) {
        for (i64 output = first; output < end; output++) {
            struct state s = start();
            for (i64 chunk = 0; chunk < job->plan.length; chunk++)
                s = combine(s, *partial(job, chunk, output));
            deliver(job, 0, output, s);
        }
        return;
    }

    struct context context;
    const i64 width = job->plan.along ? 1 : LESSER(end - first, REDUCE_LANES);
    for (i64 output = first; output < end; output += width)
        reduce(job, group / blocks, output, LESSER(width, end - output), &context);
}
