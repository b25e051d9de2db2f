/* kernels/lines_cpu.h: a CPU evaluates a piece of the job's space into its first cache, works on it
 * there, and stores it. */

#define PIECE_ARRAY(type, name) type name[CPU_PIECE] ALIGNED(64);
struct context {
    INPUTS(PIECE_ARRAY)
    i64 ahead; /* how far evaluate() fetches */
};

enum { USUAL_AHEAD = AHEAD };
#undef AHEAD
#define AHEAD context->ahead

#define GIVE(l, name, value) (context->name[at->before + (l)] = value)

DEVICE struct values get(const struct context *arrays, i64 at)
{
    struct values x;
    INPUTS(GET_VALUE)
    return x;
}

DEVICE void put(struct context *arrays, i64 at, struct values x)
{
    INPUTS(PUT_VALUE);
}

#if STREAMS
#define STORE_KEPT(type, walk) STREAM(to, walk, kept)
#else
#define STORE_KEPT(type, walk) \
    EACH_LANE (l)              \
        ELEMENT(to, walk, l) = store_##type(kept[l]);
#endif
#define STORE_LANES(type, name, slot, walk)                   \
    {                                                         \
        GLOBAL stored_##type *const to = OPERAND(type, slot); \
        const type *const kept = context->name + at->before;  \
        STORE_KEPT(type, walk)                                \
    }

/* The inverse of evaluate_range. */
DEVICE void store_range(JOB job, i64 first, i64 count, const struct context *context)
{
    struct lanes lanes, *const at = &lanes;
    i64 index[RANK];
    split_element(job, first, index);
    for (at->before = 0; at->before < count; at->before += at->count) {
        place_lanes(job, at, index, count - at->before);
        TARGETS(STORE_LANES)
        advance(job, index, at);
    }
}
