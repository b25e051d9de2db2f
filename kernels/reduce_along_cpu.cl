/* kernels/reduce_along_cpu.cl: reductions on a CPU, where each output's elements are neighbours.
 *
 * A piece of the job's space is evaluated into the first cache, and then folded by loops whose
 * widths are constants, so that the states stay in registers. An output has TEAM states; or, if its
 * elements are only LENGTH, it has one, and a vector holds several outputs. One that counts
 * positions also has one, and searches each piece. */

/* Narrow elements would leave a piece's fixed costs too little to spread over. */
#define PIECE (sizeof(T) < 4 ? 8 / (i64)sizeof(T) * CPU_PIECE : CPU_PIECE)
#define PIECES_TO_SETTLE (TEAM == 1 ? 1 : SETTLE_STEPS * TEAM / CPU_PIECE)

struct context {
    T value[PIECE] ALIGNED(64);
#ifdef LOADS_POSITIONS
    i64 position[PIECE] ALIGNED(64);
#endif
};

#ifdef LOADS_POSITIONS
#define EMIT(l, v, p) \
    (context->value[at->before + (l)] = v, context->position[at->before + (l)] = p)
#define FOLD(s, element, r) fold(s, context->value[element], context->position[element])
#else
#define EMIT(l, v, p) (context->value[at->before + (l)] = v)
#define FOLD(s, element, r) fold(s, context->value[element], r)
#endif

#define EACH_MEMBER(member) \
    VECTORIZE_BY(TEAM)      \
    for (i64 member = 0; member < TEAM; member++)

/* The piece holds count elements, from element r on, of each of some outputs. Their states are at
 * lane `first` and on, and are made here if they are fresh. */
DEVICE void fold_piece(struct states *states, i64 first, bool fresh, const struct context *context,
                       i64 outputs, i64 r, i64 count)
{
#if LENGTH
    VECTORIZE
    for (i64 output = 0; output < outputs; output++) {
        struct state s = prime(start(), context->value[output * LENGTH]);
        UNROLL
        for (int k = 0; k < LENGTH; k++)
            s = FOLD(s, output * LENGTH + k, k);
        put(states, first + output, s);
    }
#elif defined COUNTS_POSITIONS
    for (i64 output = 0; output < outputs; output++)
        put(states, first + output,
            search(fresh ? start() : get(states, first + output), context->value + output * count,
                   r, count));
#else
    const i64 rest = (u64)count % TEAM, whole = count - rest;
    for (i64 from = 0; from < outputs * count; from += count, first += TEAM) {
        if (fresh)
            EACH_MEMBER (member)
                put(states, first + member,
                    member < count ? prime(start(), context->value[from + member]) : start());
        ROLLED_LOOP
        for (i64 k = 0; k < whole; k += TEAM)
            EACH_MEMBER (member)
                put(states, first + member,
                    FOLD(get(states, first + member), from + k + member, r + k + member));
        if (rest)
            EACH_MEMBER (member) {
                struct state s = get(states, first + member);
                if (member < rest)
                    s = FOLD(s, from + whole + member, r + whole + member);
                put(states, first + member, s);
            }
    }
#endif
}

DEVICE void reduce(JOB job, i64 chunk, i64 output, i64 count)
{
    const i64 length = job->plan.length, end = LESSER((chunk + 1) * job->plan.chunk, length);
    const i64 sharing = length < PIECE && job->plan.chunks == 1 ? PIECE / length : 1;
    GLOBAL const STORED_RESULT *result = AT_ADDRESS(STORED_RESULT, job->plan.result) + output;
    struct states states;
    struct context context;
    for (i64 done = 0; done < count; done += sharing)
        for (i64 r = chunk * job->plan.chunk, piece = 1; r < end; r += PIECE, piece++) {
            const i64 outputs = LESSER(sharing, count - done), each = LESSER(PIECE, end - r);
            evaluate_range(job, (output + done) * length + r, outputs * each, &context);
            ROLLED_LOOP
            for (i64 k = 0; k < outputs; k += CACHE_LINE / sizeof *result)
                prefetch_line(result + done + k);
            fold_piece(&states, done * TEAM, piece == 1, &context, outputs, r, each);
            if (!LENGTH && piece % PIECES_TO_SETTLE == 0)
                settle_lanes(&states, done * TEAM, TEAM);
        }

    /* All the outputs' trees at once. Each level pairs neighbours, and follows the last. */
    i64 level = 0;
    ROLLED_LOOP
    for (i64 pairs = count * TEAM / 2; TEAM > 1 && pairs >= count; level += 2 * pairs, pairs /= 2) {
        VECTORIZE_BY(8)
        for (i64 pair = 0; pair < pairs; pair++)
            put(&states, level + 2 * pairs + pair,
                combine(get(&states, level + 2 * pair), get(&states, level + 2 * pair + 1)));
    }
    deliver_lanes(job, chunk, output, count, &states, level);
}
