/* kernels/scan_cpu.cl: scans on a CPU. A group runs through a block of lines, in
 * order.
 *
 * Where lines have several chunks, each fits in the cache, and a block's groups take them in turn.
 * A group summarises its chunk, publishes that, and joins the summaries before it to find its
 * start. SCAN_REPAIR then walks a proved scan's chunks, and runs again each that did not start
 * where the one before it ended. */

#if ALONG
/* Lines follow one another, so they need one state. A line with several chunks is a block. */
#define STATES 1
/* Folds that overlap in time, since each step waits for the last. */
#define CHAINS 8

/* Only whole pieces are summarised. */
DEVICE struct summary summarise_piece(struct state origin, const struct context *context,
                                      bool first)
{
    const int length = CPU_PIECE / CHAINS;
    struct summary chains[CHAINS];
    UNROLL
    for (int c = 0; c < CHAINS; c++)
        chains[c] = summarise(origin, get(context, c * length), first && !c);
    ROLLED_LOOP
    for (i64 k = 1; k < length; k++) {
        UNROLL
        for (int c = 0; c < CHAINS; c++)
            chains[c] = extend(origin, chains[c], get(context, c * length + k));
    }
    UNROLL
    for (int c = 1; c < CHAINS; c++)
        chains[0] = join(chains[0], chains[c]);
    return chains[0];
}

DEVICE void sweep(JOB job, struct summary *sum, i64 line, i64 lines, i64 r, i64 end, bool summing,
                  i64 ahead)
{
    const struct state origin = origin_of(job);
    const i64 length = job->plan.length, first = element_of(job, line, r);
    const i64 last = element_of(job, line + lines - 1, end);
    struct context context;
    context.ahead = ahead;
    for (i64 element = first; element < last; element += CPU_PIECE) {
        const i64 count = LESSER(CPU_PIECE, last - element);
        evaluate_range(job, element, count, &context);
        if (summing) {
            const struct summary piece = summarise_piece(origin, &context, element == first && !r);
            *sum = element == first ? piece : join(*sum, piece);
            continue;
        }
        struct state s = sum->state;
        for (i64 k = 0; k < count;) {
            const i64 from = k, stop = LESSER(count, k + length - r);
            struct values x = get(&context, k);
            s = take(origin, s, &x, !r);
            put(&context, k++, x);
            SCALAR_LOOP
            for (; k < stop; k++) {
                x = get(&context, k);
                s = take(origin, s, &x, false);
                put(&context, k, x);
            }
            r += stop - from;
            if (FINAL && r == length)
                store_element(job, element + stop - 1, x);
            r = r == length ? 0 : r;
        }
        sum->state = s;
        if (!FINAL)
            store_range(job, element, count, &context);
    }
}

#else
#define STATES SCAN_WIDTH

/* Takes one element of each of count lines, from place `at` of the piece on. */
DEVICE void sweep_row(JOB job, struct summary *sums, struct context *context, i64 at, i64 count,
                      i64 r, bool opens, bool summing)
{
    const struct state origin = origin_of(job);
    if (summing && opens) {
        for (i64 k = 0; k < count; k++)
            sums[k] = summarise(origin, get(context, at + k), !r);
    } else if (summing) {
        VECTORIZE
        for (i64 k = 0; k < count; k++)
            sums[k] = extend(origin, sums[k], get(context, at + k));
    } else {
        VECTORIZE
        for (i64 k = 0; k < count; k++) {
            struct values x = get(context, at + k);
            sums[k].state = take(origin, sums[k].state, &x, !r);
            put(context, at + k, x);
        }
    }
}

DEVICE void sweep(JOB job, struct summary *sums, i64 line, i64 lines, i64 first, i64 end,
                  bool summing, i64 ahead)
{
    const i64 sharing = lines == job->plan.lines && lines < CPU_PIECE ? CPU_PIECE / lines : 1;
    struct context context;
    context.ahead = ahead;
    for (i64 r = first; r < end; r += sharing)
        for (i64 done = 0; done < lines; done += CPU_PIECE) {
            const i64 rows = LESSER(sharing, end - r), count = LESSER(CPU_PIECE, lines - done);
            const i64 element = element_of(job, line + done, r);
            evaluate_range(job, element, rows * count, &context);
            for (i64 row = 0; row < rows; row++)
                sweep_row(job, sums + done, &context, row * count, count, r + row, r + row == first,
                          summing);
            if (summing)
                continue;
            if (!FINAL)
                store_range(job, element, rows * count, &context);
            for (i64 k = (rows - 1) * count;
                 FINAL && r + rows == job->plan.length && k < rows * count; k++)
                store_element(job, element + k, get(&context, k));
        }
}
#endif

/* The first slots count each block's chunks as they are taken. Then each chunk has three for each
 * line: its summary, its start and its end. */
#define SLOT(kind, chunk, line)                                                              \
    (AT_ADDRESS(u64, job->plan.scratch) +                                                    \
     (job->plan.blocks + ((kind) * job->plan.chunks + (chunk)) * job->plan.lines + (line)) * \
         SLOT_WORDS)
#define START_OF(chunk, line) (*(GLOBAL struct state *)SLOT(1, chunk, line))
#define END_OF(chunk, line) (*(GLOBAL struct state *)SLOT(2, chunk, line))

/* Joins the summaries of chunks `from` to below `to` onto those before them. */
DEVICE void catch_up(JOB job, struct summary *before, i64 line, i64 count, i64 from, i64 to)
{
    for (; from < to; from++)
        for (i64 k = 0; k < count; k++) {
            const struct summary sum = await(SLOT(0, from, line + k));
            before[k] = from ? join(before[k], sum) : sum;
        }
}

/* The next chunk after this one that a repair must run, with the states that it starts from. */
DEVICE i64 find_break(JOB job, struct summary *sums, i64 line, i64 count, i64 chunk)
{
#if PROVES
    for (bool broken = false; !broken && ++chunk < job->plan.chunks;)
        for (i64 k = 0; k < count; k++) {
            sums[k].state = END_OF(chunk - 1, line + k);
            broken |= !same(sums[k].state, START_OF(chunk, line + k));
        }
#endif
    return chunk;
}

/* Out of line, so that the generated code is compiled once. A chunk that is in the cache fetches
 * the one `gap` later, which is likely to be this group's next; so memory reads while it writes. */
OUT_OF_LINE void sweep_chunk(JOB job, struct summary *sums, i64 line, i64 lines, i64 chunk,
                             bool summing, i64 gap)
{
    const i64 r = chunk * job->plan.chunk;
    sweep(job, sums, line, lines, r, LESSER(r + job->plan.chunk, job->plan.length), summing,
          ALONG && gap ? gap * job->plan.chunk : USUAL_AHEAD);
}

DEVICE void take_turns(JOB job, struct summary *sums, i64 block, i64 line, i64 count)
{
    GLOBAL u32 *const taken = AT_ADDRESS(u32, job->plan.scratch) + 2 * SLOT_WORDS * block;
    const i64 last = job->plan.chunks - 1;
    struct summary before[STATES] ALIGNED(64);
    for (i64 joined = 0, chunk; (chunk = atomic_next(taken)) <= last;) {
        if (chunk < last)
            sweep_chunk(job, sums, line, count, chunk, true, 0);
        for (i64 k = 0; chunk < last && k < count; k++)
            publish(SLOT(0, chunk, line + k), sums[k]);
        if (FINAL && !PROVES && chunk < last)
            continue;
        catch_up(job, before, line, count, joined, chunk);
        const i64 gap = chunk - joined;
        joined = chunk;
        for (i64 k = 0; k < count; k++) {
            sums[k].state = chunk ? before[k].state : origin_of(job);
            if (PROVES)
                START_OF(chunk, line + k) = sums[k].state;
        }
        sweep_chunk(job, sums, line, count, chunk, false, gap);
        for (i64 k = 0; PROVES && k < count; k++)
            END_OF(chunk, line + k) = sums[k].state;
    }
}

KERNEL(1)
{
    FIND_JOB();
    const i64 block = group % job->plan.blocks, line = block * job->plan.width;
    const i64 lines = LESSER(job->plan.width, job->plan.lines - line);
    struct summary sums[STATES] ALIGNED(64);
    if (job->plan.phase == SCAN_PREPARE) {
        clear_slots(job, group);
    } else if (job->plan.chunks == 1) {
        for (i64 k = 0; k < LESSER(lines, STATES); k++)
            sums[k].state = origin_of(job);
        sweep_chunk(job, sums, line, lines, 0, false, 0);
    } else if (job->plan.phase == SCAN_RUN) {
        take_turns(job, sums, block, line, lines);
    } else {
#if PROVES
        for (i64 chunk = 0, repairs = 1;
             (chunk = find_break(job, sums, line, lines, chunk)) < job->plan.chunks; repairs++) {
            sweep_chunk(job, sums, line, lines, chunk, false, 0);
            for (i64 k = 0; k < lines; k++)
                END_OF(chunk, line + k) = sums[k].state;
            report_repairs(job, repairs);
        }
#endif
    }
    if (STREAMS)
        stream_fence();
}
