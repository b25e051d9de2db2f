/* kernels/tridiagonal_gpu.cl: tridiagonal systems on a GPU. Each has a thread, which loads LANES
 * rows at a time. */

struct context {
    struct values rows[LANES];
};

#define GIVE(l, name, value) (context->rows[l].name = value)

KERNEL(GROUP_THREADS)
{
    FIND_JOB();
    const index_t line = (index_t)group * GROUP_THREADS + THREAD_ID;
    const index_t lines = (index_t)job->plan.lines, length = (index_t)job->plan.length;
    if (line >= lines)
        return;
    GLOBAL T *const system = AT_ADDRESS(T, job->plan.scratch) + line;
    struct context context;
    struct values row;
    for (index_t r = 0; r < length; r += LANES) {
        struct lanes at;
        EACH_LANE (l)
            place_element(job, &at, l, element_of(job, line, LESSER(r + l, length - 1)),
                          r + l < length);
        evaluate(job, &at, &context);
        EACH_LANE (l)
            if (at.live[l]) {
                struct values next = context.rows[l];
                next.x2 = r + l < length - 1 ? next.x2 : ZERO;
                if (r + l) {
                    eliminate(&row, &next);
                    put_row(system, lines, r + l - 1, row);
                }
                row = next;
                row.x0 = ZERO;
            }
    }
    put_row(system, lines, length - 1, row);

    T next = ZERO, after_next = ZERO;
    index_t singular = -1;
    for (index_t r = length - 1; r >= 0; r -= LANES) {
        EACH_LANE (l)
            context.rows[l] = get_row(system, lines, r < l ? 0 : r - l);
        EACH_LANE (l)
            if (r >= l) {
                row = context.rows[l];
                singular = IS_SINGULAR(row) ? r - l : singular;
                row.x0 = substitute(row, next, after_next);
                after_next = next;
                next = row.x0;
                store_element(job, element_of(job, line, r - l), row);
            }
    }
    if (singular >= 0)
        report_fault(job->plan.status, line, 0, singular);
}
