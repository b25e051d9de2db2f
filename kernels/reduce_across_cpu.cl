/* kernels/reduce_across_cpu.cl: reductions on a CPU, where each element folds straight into a state
 * in the first cache. Its neighbours belong to other outputs; or, in a long row, to other members
 * of a large team. */

struct context {
    struct states states;
    i64 r;
};

#define COUNTED(l) context->r
#define EMIT(l, value, position)            \
    put(&context->states, at->before + (l), \
        fold(prime(get(&context->states, at->before + (l)), value), value, position))

/* Across rows, either the team is 1 or the outputs are all there are; so the team's turn is always
 * one range of the job's space. */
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
        const i64 first = job->plan.along ? output * job->plan.length + context.r
                                          : context.r * job->plan.outputs + output;
        evaluate_range(job, first, LESSER(team, end - context.r) * count, &context);
        if (step % SETTLE_STEPS == 0)
            settle_lanes(states, 0, team * count);
    }

#ifdef COUNTS_POSITIONS
    /* Each member was told the position of the team's first. */
    for (i64 lane = count; lane < team * count; lane++)
        states->position[lane] += lane / count;
#endif
    for (i64 left = team; left > 1; left -= left / 2) {
        const i64 apart = (left - left / 2) * count;
        VECTORIZE
        for (i64 lane = 0; lane < left / 2 * count; lane++)
            put(states, lane, combine(get(states, lane), get(states, lane + apart)));
    }
    deliver_lanes(job, chunk, output, count, states, 0);
}
