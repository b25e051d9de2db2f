/* kernels/tridiagonal_cpu.cl: tridiagonal systems on a CPU. A block's systems lie side by side in
 * the group's scratch, where a vector works on several at once. A group takes `chunk` blocks. */

/* Where a block's elements are, in the job's space and in scratch. Along lines they are one range
 * of the space, and across them a range for each row. */
struct cursor {
    i64 element, count; /* of the current piece */
    i64 system, r;      /* its first element */
};

DEVICE void find_piece(JOB job, struct cursor *at, i64 line, i64 count)
{
    at->element = element_of(job, line + at->system, at->r);
    at->count = ALONG ? LESSER(CPU_PIECE, (count - at->system) * job->plan.length - at->r) : count;
}

/* Runs `statement` for each element k of the piece, at row r of a system, and moves past them. */
#if ALONG
#define EACH_ELEMENT(statement)                                                                 \
    for (i64 k = 0; k < at.count;) {                                                            \
        const i64 system = at.system, shift = at.r - k, end = LESSER(at.count, length - shift); \
        SCALAR_LOOP                                                                             \
        for (; k < end; k++) {                                                                  \
            const i64 r = k + shift;                                                            \
            statement;                                                                          \
        }                                                                                       \
        at.system += end + shift == length;                                                     \
        at.r = end + shift == length ? 0 : end + shift;                                         \
    }
#else
#define EACH_ELEMENT(statement)          \
    VECTORIZE                            \
    for (i64 k = 0; k < at.count; k++) { \
        const i64 system = k, r = at.r;  \
        statement;                       \
    }                                    \
    at.r++;
#endif
#define EACH_PIECE() for (struct cursor at = {0}; at.system < count && at.r < length;)

/* Leaves the unknowns in the place of d. There are two rows of zeros after the last. */
DEVICE bool solve(GLOBAL T *rows, i64 pitch, i64 count, i64 length)
{
    int singular = 0;
    for (i64 system = 0; system < count; system++) {
        rows[system] = rows[(4 * length - 2) * pitch + system] = ZERO;
        rows[(4 * length + 3) * pitch + system] = rows[(4 * length + 7) * pitch + system] = ZERO;
    }
    for (i64 r = 1; r < length; r++) {
        VECTORIZE
        for (i64 system = 0; system < count; system++) {
            struct values row = get_row(rows + system, pitch, r - 1),
                          next = get_row(rows + system, pitch, r);
            eliminate(&row, &next);
            put_row(rows + system, pitch, r - 1, row);
            put_row(rows + system, pitch, r, next);
        }
    }
    for (i64 r = length - 1; r >= 0; r--) {
        GLOBAL T *const x = rows + (4 * r + 3) * pitch;
        VECTORIZE
        for (i64 system = 0; system < count; system++) {
            const struct values row = get_row(rows + system, pitch, r);
            singular |= IS_SINGULAR(row);
            x[system] = substitute(row, x[4 * pitch + system], x[8 * pitch + system]);
        }
    }
    return !singular;
}

DEVICE void report_singular(JOB job, GLOBAL const T *rows, i64 line, i64 count)
{
    for (i64 system = 0; system < count; system++)
        for (i64 r = 0; r < job->plan.length; r++)
            if (IS_SINGULAR(get_row(rows + system, job->plan.width, r))) {
                report_fault(job->plan.status, line + system, 0, r);
                return;
            }
}

KERNEL(1)
{
    FIND_JOB();
    const i64 length = job->plan.length, pitch = job->plan.width;
    const i64 last = LESSER((group + 1) * job->plan.chunk * pitch, job->plan.lines);
    GLOBAL T *const rows = AT_ADDRESS(T, job->plan.scratch) + group * 4 * (length + 2) * pitch;
    struct context context;
    context.ahead = USUAL_AHEAD;
    for (i64 line = group * job->plan.chunk * pitch; line < last; line += pitch) {
        const i64 count = LESSER(pitch, last - line);
        EACH_PIECE()
        {
            find_piece(job, &at, line, count);
            evaluate_range(job, at.element, at.count, &context);
            EACH_ELEMENT(put_row(rows + system, pitch, r, get(&context, k)))
        }
        if (!solve(rows, pitch, count, length))
            report_singular(job, rows, line, count);
        EACH_PIECE()
        {
            find_piece(job, &at, line, count);
            EACH_ELEMENT(context.x0[k] = rows[(4 * r + 3) * pitch + system])
            store_range(job, at.element, at.count, &context);
        }
    }
    if (STREAMS)
        stream_fence();
}
