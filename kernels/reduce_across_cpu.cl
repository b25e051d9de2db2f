/* kernels/reduce_across_cpu.cl: reductions on a CPU, where neighbouring elements belong to
 * different outputs. Each element folds straight into its output's state. */

struct context {
    struct states states;
    i64 r;
};

#define COUNTED(l) context->r
#define EMIT(l, value, position)            \
    put(&context->states, at->before + (l), \
        fold(prime(get(&context->states, at->before + (l)), value), value, position))

/* Either the team is 1, or the outputs are all there are; so the team's turn is one range of the
 * job's space. */
DEVICE void reduce(JOB job, i64 chunk, i64 output, i64 count)
{
    const i64 team = job->plan.team;
    const i64 end = LESSER((chunk + 1) * job->plan.chunk, job->plan.length);
    struct context context;
    struct states *const states = &context.states;
    VECTORIZE
    for (i64 lane = 0; lane < team * count; lane++)
        put(states, lane, start());
    context.r = chunk * job->plan.chunk;
    for (i64 step = 1; context.r < end; context.r += team, step++) {
        evaluate_range(job, context.r * job->plan.outputs + output,
                       LESSER(team, end - context.r) * count, &context);
        if (step % SETTLE_STEPS == 0)
            settle_lanes(states, 0, team * count);
    }

#ifdef COUNTS_POSITIONS
    /* Each member was told the position of the team's first. */
    for (i64 lane = count; lane < team * count; lane++)
        states->position[lane] += lane / count;
#endif
    for (i64 apart = team / 2 * count; apart >= count; apart /= 2) {
        VECTORIZE
        for (i64 lane = 0; lane < apart; lane++)
            put(states, lane, combine(get(states, lane), get(states, lane + apart)));
    }
    deliver_lanes(job, chunk, output, count, states, 0);
}
