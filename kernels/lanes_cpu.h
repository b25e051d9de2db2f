/* kernels/lanes_cpu.h: on a CPU, the lanes are neighbours in a row, in a loop that vectorises. */

struct lanes {
    i64 start[WALKS];
    i64 step[WALKS];
    i64 count;
    i64 before; /* elements of the range that earlier lanes took */
};

#define EACH_LANE(l) \
    VECTORIZE        \
    for (i64 l = 0; l < at->count; l++)
#define OFFSET(walk, l) (at->start[walk] + (l)*at->step[walk])
#define LIVE(l) 1
#define KEEP(type, name) type name[LANES] ALIGNED(64)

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

/* Up to count lanes from the given indices, ending with the row, or where a walk wraps. */
DEVICE void place_lanes(JOB job, struct lanes *at, const i64 *index, i64 count)
{
    count = LESSER(count, job->shape[RANK - 1] - index[RANK - 1]);
#if LANES
    count = LESSER(count, LANES);
#endif
    UNROLL
    for (int walk = 0; walk < WALKS; walk++) {
        at->start[walk] = walk_offset(job, walk, index);
        at->step[walk] = INNER_STRIDE(walk);
#if WRAPS
        if (walk < WRAPS && index[RANK - 1] < job->wrap_at[walk][RANK - 1])
            count = LESSER(count, job->wrap_at[walk][RANK - 1] - index[RANK - 1]);
#endif
    }
    at->count = count;
}

DEVICE void advance(JOB job, i64 *index, i64 count)
{
    index[RANK - 1] += count;
    UNROLL
    for (int k = RANK - 1; k > 0; k--)
        if (index[k] == job->shape[k]) {
            index[k] = 0;
            index[k - 1]++;
        }
}

/* Evaluates count elements from first on, in C order. */
DEVICE void evaluate_range(JOB job, i64 first, i64 count, struct context *context)
{
    struct lanes at;
    i64 index[RANK];
    split_element(job, first, index);
    for (at.before = 0; at.before < count; at.before += at.count) {
        place_lanes(job, &at, index, count - at.before);
        evaluate(job, &at, context);
        advance(job, index, at.count);
    }
}
