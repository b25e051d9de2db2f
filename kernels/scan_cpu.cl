/* kernels/scan_cpu.cl: scans on a CPU. A group runs through one chunk of a block of lines, in
 * order.
 *
 * Where lines have several chunks, SCAN_PREPARE first summarises each. SCAN_REPAIR then walks a
 * proved scan's chunks, and runs again each that did not start where the one before it ended. */

struct link {
    struct summary sum;
    struct state start, end;
};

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

DEVICE void sweep(JOB job, struct summary *sum, i64 line, i64 lines, i64 r, i64 end)
{
    const struct state origin = origin_of(job);
    const i64 length = job->plan.length, first = element_of(job, line, r);
    const i64 last = element_of(job, line + lines - 1, end);
    struct context context;
    for (i64 element = first; element < last; element += CPU_PIECE) {
        const i64 count = LESSER(CPU_PIECE, last - element);
        evaluate_range(job, element, count, &context);
        if (job->plan.phase == SCAN_PREPARE) {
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
                      i64 r, bool opens)
{
    const struct state origin = origin_of(job);
    if (job->plan.phase == SCAN_PREPARE && opens) {
        for (i64 k = 0; k < count; k++)
            sums[k] = summarise(origin, get(context, at + k), !r);
    } else if (job->plan.phase == SCAN_PREPARE) {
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

DEVICE void sweep(JOB job, struct summary *sums, i64 line, i64 lines, i64 first, i64 end)
{
    const i64 sharing = lines == job->plan.lines && lines < CPU_PIECE ? CPU_PIECE / lines : 1;
    struct context context;
    for (i64 r = first; r < end; r += sharing)
        for (i64 done = 0; done < lines; done += CPU_PIECE) {
            const i64 rows = LESSER(sharing, end - r), count = LESSER(CPU_PIECE, lines - done);
            const i64 element = element_of(job, line + done, r);
            evaluate_range(job, element, rows * count, &context);
            for (i64 row = 0; row < rows; row++)
                sweep_row(job, sums + done, &context, row * count, count, r + row,
                          r + row == first);
            if (job->plan.phase == SCAN_PREPARE)
                continue;
            if (!FINAL)
                store_range(job, element, rows * count, &context);
            for (i64 k = (rows - 1) * count;
                 FINAL && r + rows == job->plan.length && k < rows * count; k++)
                store_element(job, element + k, get(&context, k));
        }
}
#endif

/* Sets the states that a chunk starts from. False if it need not run. */
DEVICE bool find_starts(JOB job, struct summary *sums, GLOBAL struct link *links, i64 chunk,
                        i64 count)
{
    const i64 lines = job->plan.lines;
    bool due = job->plan.phase != SCAN_REPAIR;
    if (FINAL && !PROVES && job->plan.phase == SCAN_RUN && chunk < job->plan.chunks - 1)
        return false;
    for (i64 k = 0; k < count; k++) {
        if (!chunk || job->plan.phase == SCAN_PREPARE) {
            sums[k].state = origin_of(job);
        } else if (job->plan.phase == SCAN_RUN) {
            struct summary sum = links[k].sum;
            for (i64 before = 1; before < chunk; before++)
                sum = join(sum, links[before * lines + k].sum);
            sums[k].state = links[chunk * lines + k].start = sum.state;
        } else {
#if PROVES
            sums[k].state = links[(chunk - 1) * lines + k].end;
            due |= !same(sums[k].state, links[chunk * lines + k].start);
#endif
        }
    }
    return due;
}

KERNEL(1)
{
    FIND_JOB();
    const i64 line = group % job->plan.blocks * job->plan.width;
    const i64 lines = LESSER(job->plan.width, job->plan.lines - line), held = LESSER(lines, STATES);
    GLOBAL struct link *const links = AT_ADDRESS(struct link, job->plan.scratch) + line;
    struct summary sums[STATES] ALIGNED(64);
    i64 chunk = group / job->plan.blocks, runs = 0;
    const i64 end = job->plan.phase == SCAN_REPAIR ? job->plan.chunks : chunk + 1;
    for (; chunk < end; chunk++) {
        if (!find_starts(job, sums, links, chunk, held))
            continue;
        const i64 r = chunk * job->plan.chunk;
        sweep(job, sums, line, lines, r, LESSER(r + job->plan.chunk, job->plan.length));
        runs++;
        for (i64 k = 0; job->plan.chunks > 1 && k < held; k++)
            if (job->plan.phase == SCAN_PREPARE)
                links[chunk * job->plan.lines + k].sum = sums[k];
            else
                links[chunk * job->plan.lines + k].end = sums[k].state;
    }
#if PROVES
    report_repairs(job, runs);
#endif
    if (STREAMS)
        stream_fence();
}
