/* kernels/lanes_cpu.h: on a CPU, the lanes are neighbours in a row, in a loop that vectorises. If
 * rows have only ROW elements, the lanes are whole rows, and the loop vectorises across them. If
 * they are a little longer, the lanes are a STACK of rows, which a loop takes one by one. */

struct lanes {
    i64 start[WALKS];
    i64 step[WALKS];   /* on the running axis */
    i64 across[WALKS]; /* within a short row; or from one row of a stack to the next */
    i64 count, rows, columns;
    i64 before; /* elements of the range that earlier lanes took */
};

#if ROW
#define RUNNING_AXIS (RANK - 2)
#define RUNNING_STRIDE ROW_STRIDE
#define CROSSING_STRIDE INNER_STRIDE
#define STEP_ELEMENTS ROW
#define EACH_LANE(l)                                \
    VECTORIZE                                       \
    for (i64 row = 0; row < at->count / ROW; row++) \
        UNROLL                                      \
    for (i64 column = 0, l = row * ROW; column < ROW; column++, l++)
#define FIXED_PART(walk) (at->start[walk] + column * at->across[walk])
#define RUNNING_PART(walk, l) (row * at->step[walk])
#else
#define RUNNING_AXIS (RANK - 1)
#define RUNNING_STRIDE INNER_STRIDE
#define CROSSING_STRIDE(walk) (STACK ? job->stride[walk][RANK - 1 - STACK] : 0)
#define STEP_ELEMENTS 1
#define EACH_LANE(l)                         \
    ROLLED_LOOP                              \
    for (i64 row = 0; row < at->rows; row++) \
        VECTORIZE                            \
    for (i64 column = 0, l = row * at->columns; column < at->columns; column++, l++)
#define FIXED_PART(walk) (at->start[walk] + row * at->across[walk])
#define RUNNING_PART(walk, l) (column * at->step[walk])
#endif
#define OFFSET(walk, l) (FIXED_PART(walk) + RUNNING_PART(walk, l))
/* Only in this form does LLVM load a short stride as whole vectors, and not by a gather. */
#define ELEMENT(pointer, walk, l) (pointer + FIXED_PART(walk))[RUNNING_PART(walk, l)]
#define LIVE(l) 1
#define KEEP(type, name) type name[LANES] ALIGNED(64)

/* Asks for an operand's elements AHEAD from here, so that memory stays busy while these compute.
 * A cache line holds `steps` steps of the walk. */
#if LANES && STACK
#define FETCH_AHEAD(pointer, walk, steps)          \
    ROLLED_LOOP                                    \
    for (i64 row = 0; row < at->rows; row++)       \
        ROLLED_LOOP                                \
    for (i64 i = 0; i < at->columns; i += (steps)) \
    prefetch_line(pointer + at->start[walk] +      \
                  (row + AHEAD / LANES * at->rows) * at->across[walk] + i * at->step[walk])
#elif LANES
#define FETCH_AHEAD(pointer, walk, steps)                        \
    ROLLED_LOOP                                                  \
    for (i64 i = 0; i < at->count / STEP_ELEMENTS; i += (steps)) \
    prefetch_line(pointer + at->start[walk] + (i + AHEAD / STEP_ELEMENTS) * at->step[walk])
#else
#define FETCH_AHEAD(pointer, walk, steps)
#endif

/* Writes the lanes' kept values to memory: whole cache lines past the cache, and the rest plainly.
 */
#define STREAM(pointer, walk, kept)                                                          \
    {                                                                                        \
        const i64 line = CACHE_LINE / sizeof *kept;                                          \
        i64 l = 0;                                                                           \
        ROLLED_LOOP                                                                          \
        while (l < at->count)                                                                \
            if ((u64)(pointer + at->start[walk] + l) % CACHE_LINE || l + line > at->count) { \
                pointer[at->start[walk] + l] = kept[l];                                      \
                l++;                                                                         \
            } else {                                                                         \
                stream_line(pointer + at->start[walk] + l, kept + l);                        \
                l += line;                                                                   \
            }                                                                                \
    }

/* A math function runs on whole vectors, the last one padded, so that every element meets the same
 * code wherever it lies. */
#define STAGE(type, expression, rounding)                     \
    for (i64 l = count; l % VECTOR_LANES(type); l++)          \
        first[l] = second[l] = 1;                             \
    for (i64 l = 0; l < count; l += VECTOR_LANES(type)) {     \
        const VECTOR(type) a = VECTOR_LOAD(type, first + l);  \
        const VECTOR(type) b = VECTOR_LOAD(type, second + l); \
        VECTOR_STORE(type, out + l, expression);              \
    }                                                         \
    for (i64 l = 0; l < count; l++)                           \
    out[l] = rounding(out[l])

/* The whole rows among count elements from the given indices, if they start one; at least 1. */
DEVICE i64 stacked_rows(JOB job, const i64 *index, i64 count)
{
#if STACK
    const i64 length = job->shape[RANK - 1], here = index[RANK - 2];
    count = LANES ? LESSER(count, LANES) : count;
    if (index[RANK - 1] || count < 2 * length)
        return 1;
    i64 end = job->shape[RANK - 2];
#if WRAPS
    UNROLL
    for (int walk = 0; walk < WRAPS; walk++)
        end = here < job->wrap_at[walk][RANK - 2] ? LESSER(end, job->wrap_at[walk][RANK - 2]) : end;
#endif
    return (end - here) * length <= count ? end - here : count / length;
#else
    return 1;
#endif
}

/* Up to count lanes from the given indices, ending with the running axis, or where a walk wraps. */
DEVICE void place_lanes(JOB job, struct lanes *at, const i64 *index, i64 count)
{
    const i64 here = index[RUNNING_AXIS];
    at->rows = stacked_rows(job, index, count);
    count = LESSER(count, (job->shape[RUNNING_AXIS] - here) * STEP_ELEMENTS);
#if LANES
    /* Steps in eights, which leave little over for the scalar loop. */
    count = LESSER(count, LANES - LANES % (8 * STEP_ELEMENTS));
#endif
    UNROLL
    for (int walk = 0; walk < WALKS; walk++) {
        at->start[walk] = walk_offset(job, walk, index);
        at->step[walk] = RUNNING_STRIDE(walk);
        at->across[walk] = CROSSING_STRIDE(walk);
#if WRAPS
        if (walk < WRAPS && here < job->wrap_at[walk][RUNNING_AXIS])
            count = LESSER(count, (job->wrap_at[walk][RUNNING_AXIS] - here) * STEP_ELEMENTS);
#endif
    }
#if defined STREAM_SLOT && !ROW
    /* So that the next lanes start a line of the first streamed output. */
    const u64 element = job->word[STREAM_SLOT] / STREAM_SIZE + at->start[STREAM_WALK];
    count = LESSER(count, LANES - (i64)(element % (CACHE_LINE / STREAM_SIZE)));
#endif
    at->columns = count;
    at->count = count * at->rows;
}

DEVICE void advance(JOB job, i64 *index, const struct lanes *at)
{
    index[RUNNING_AXIS] += at->columns / STEP_ELEMENTS;
    index[RANK - 1 - STACK] += at->rows - 1;
    UNROLL
    for (int k = RUNNING_AXIS; k > 0; k--)
        if (index[k] == job->shape[k]) {
            index[k] = 0;
            index[k - 1]++;
        }
}

/* Evaluates count elements from first on, in C order. Short rows must be whole. */
DEVICE void evaluate_range(JOB job, i64 first, i64 count, struct context *context)
{
    struct lanes at;
    i64 index[RANK];
    split_element(job, first, index);
    for (at.before = 0; at.before < count; at.before += at.count) {
        place_lanes(job, &at, index, count - at.before);
        evaluate(job, &at, context);
        advance(job, index, &at);
    }
}
