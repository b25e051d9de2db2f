/* kernels/reduce_cpu.h: what a CPU's two reduction skeletons share. */

/* Running states, held field by field so that loops over them vectorise. */
#define FIELD_ARRAY(type, name) type name[STATES] ALIGNED(64);
struct states {
    FIELDS(FIELD_ARRAY)
};

#define GET_FIELD(type, name) s.name = states->name[lane];
DEVICE struct state get(const struct states *states, i64 lane)
{
    struct state s;
    FIELDS(GET_FIELD)
    return s;
}

#define PUT_FIELD(type, name) states->name[lane] = s.name;
DEVICE void put(struct states *states, i64 lane, struct state s){FIELDS(PUT_FIELD)}

DEVICE void settle_lanes(struct states *states, i64 first, i64 count)
{
#ifdef SETTLES
    VECTORIZE
    for (i64 lane = first; lane < first + count; lane++)
        put(states, lane, settle(get(states, lane)));
#endif
}

/* Delivers count outputs, whose states start at lane `first`. */
DEVICE void deliver_lanes(JOB job, i64 chunk, i64 output, i64 count, const struct states *states,
                          i64 first)
{
    GLOBAL STORED_RESULT *const result = AT_ADDRESS(STORED_RESULT, job->plan.result) + output;
    if (job->plan.chunks > 1) {
        GLOBAL struct state *const partials = partial(job, chunk, output);
        SCALAR_LOOP
        for (i64 lane = 0; lane < count; lane++)
            partials[lane] = get(states, first + lane);
        return;
    }
    VECTORIZE
    for (i64 lane = 0; lane < count; lane++)
        result[lane] = STORE_RESULT(finish(get(states, first + lane), job));
}

/* Reduces one chunk of each of count outputs, which are at most OUTPUTS_AT_ONCE. */
DEVICE void reduce(JOB job, i64 chunk, i64 output, i64 count);

KERNEL(1)
{
    FIND_JOB();
    const i64 blocks = (job->plan.outputs + job->plan.width - 1) / job->plan.width;
    const i64 first = group % blocks * job->plan.width;
    const i64 end = LESSER(first + job->plan.width, job->plan.outputs);
    if (!job->plan.combines) {
        for (i64 output = first; output < end; output += OUTPUTS_AT_ONCE)
            reduce(job, group / blocks, output, LESSER(OUTPUTS_AT_ONCE, end - output));
        return;
    }
    for (i64 output = first; output < end; output++) {
        struct state s = start();
        for (i64 chunk = 0; chunk < job->plan.length; chunk++)
            s = combine(s, *partial(job, chunk, output));
        deliver(job, 0, output, s);
    }
}
