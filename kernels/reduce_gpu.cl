/* kernels/reduce_gpu.cl: reductions on a GPU. Each thread folds its elements in order into one
 * state, so the result does not depend on LANES. Only exact types come in packs. The team is a
 * power of two. A group has room for GROUP_THREADS / team outputs at once, and goes round until it
 * has done its width. */

#define STATE_WORDS ((int)((sizeof(struct state) + 7) / 8))

struct context {
    struct state state;
    index_t r, team;
};

#define COUNTED(l) (context->r + (l) * context->team)
#define EMIT(l, value, position) \
    if (LIVE(l))                 \
    context->state = fold(prime(context->state, value), value, position)

DEVICE struct state state_down(struct state s, int distance, LOCAL u64 *room)
{
    union {
        u64 words[STATE_WORDS];
        struct state state;
    } moved = {{0}};
    moved.state = s;
    lanes_shift(moved.words, STATE_WORDS, distance, room);
    return moved.state;
}

/* Folds elements r, r + team, ... below end, of one output. */
DEVICE struct state fold_spaced(JOB job, struct state s, index_t output, index_t r, index_t end)
{
    const index_t team = (index_t)job->plan.team;
    const index_t first = job->plan.along ? output * (index_t)job->plan.length : output;
    const index_t pitch = job->plan.along ? 1 : (index_t)job->plan.outputs;
    struct context context = {s, r, team};
    for (int step = LANES; r < end; r += team * LANES, step = step % SETTLE_STEPS + LANES) {
        struct lanes at;
        EACH_OF (l, LANES) {
            const bool live = r + l * team < end;
            place_element(job, &at, l, first + (live ? r + l * team : r) * pitch, live);
        }
        context.r = r;
        evaluate(job, &at, &context);
#ifdef SETTLES
        /* After the same elements whatever LANES is: not if the last lane was past the end. */
        if (step == SETTLE_STEPS && at.live[LANES - 1])
            context.state = settle(context.state);
#endif
    }
    return context.state;
}

/* Folds one member's share of an output's elements from begin to end. */
DEVICE struct state fold_elements(JOB job, index_t output, int member, index_t begin, index_t end)
{
    struct context context = {start(), 0, 1};
#if PACK
    if (packs_are_aligned(job)) {
        const index_t first = output * (index_t)job->plan.length;
        const index_t head = LESSER(begin + (-(first + begin) & (PACK - 1)), end);
        context.state = fold_spaced(job, context.state, output, begin + member, head);
        begin = end - (end - head) % PACK;
        for (context.r = head + member * PACK; context.r < begin;
             context.r += (index_t)job->plan.team * PACK) {
            struct lanes at;
            place_pack(job, &at, first + context.r);
            evaluate(job, &at, &context);
        }
    }
#endif
    return fold_spaced(job, context.state, output, begin + member, end);
}

KERNEL(GROUP_THREADS)
{
    SHARED u64 room[STATE_WORDS * GROUP_THREADS];
    FIND_JOB();
    const int team = (int)job->plan.team, team_bits = count_ones(team - 1);
    const int columns = GROUP_THREADS >> team_bits, spacing = job->plan.along ? 1 : columns;
    const int member = THREAD_ID >> count_ones(spacing - 1) & (team - 1);
    const int column = job->plan.along ? THREAD_ID >> team_bits : THREAD_ID & (columns - 1);
    const index_t width = (index_t)job->plan.width, outputs = (index_t)job->plan.outputs;
    index_t block = (index_t)group, chunk = 0;
    if (job->plan.chunks > 1) {
        const index_t blocks = (outputs + width - 1) / width;
        chunk = block / blocks;
        block -= chunk * blocks;
    }
    const index_t first = chunk * (index_t)job->plan.chunk;
    const index_t end = (index_t)LESSER((chunk + 1) * job->plan.chunk, job->plan.length);

    for (index_t base = block * width; base < LESSER((block + 1) * width, outputs);
         base += columns) {
        const index_t output = base + column;
        struct state s = start();
        if (output < outputs && job->plan.combines)
            for (index_t r = first + member; r < end; r += team)
                s = combine(s, *partial(job, r, output));
        else if (output < outputs)
            s = fold_elements(job, output, member, first, end);
        for (int apart = team / 2; apart; apart /= 2)
            s = combine(s, state_down(s, apart * spacing, room));
        if (output < outputs && !member)
            deliver(job, chunk, output, s);
    }
}
