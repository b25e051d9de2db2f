/* kernels/job.h: a job record, as daemon/ops/record.c writes it.
 *
 * A job runs over a space of RANK axes. A *walk* is a set of strides through that space, shared by
 * the operands that have them. The first WRAPS walks come from rolls: where the index on an axis
 * reaches wrap_at, they jump by wrap_by. */

struct job {
    i64 end; /* the launch's groups, up to and including this job's */
    struct PLAN plan;
    i64 shape[RANK];
    u64 magic[RANK], shift[RANK]; /* division by shape, as a multiplication */
    i64 stride[WALKS][RANK];
#if WRAPS
    i64 wrap_at[WRAPS][RANK], wrap_by[WRAPS][RANK];
#endif
    u64 word[WORDS]; /* the operands' addresses, then the scalars */
};
ASSERT(sizeof(struct job) == 8 * RECORD_WORDS);

#define OPERAND(type, slot) AT_ADDRESS(stored_##type, job->word[slot])

/* Where a walk is, at the given indices. */
DEVICE index_t walk_offset(JOB job, int walk, const index_t *index)
{
    index_t offset = 0;
    UNROLL
    for (int k = 0; k < RANK; k++) {
        offset += index[k] * (k == RANK - 1 ? INNER_STRIDE(walk) : (index_t)job->stride[walk][k]);
#if WRAPS
        if (walk < WRAPS)
            offset +=
                index[k] >= (index_t)job->wrap_at[walk][k] ? (index_t)job->wrap_by[walk][k] : 0;
#endif
    }
    return offset;
}

/* The indices of an element, counted in C order. */
DEVICE void split_element(JOB job, index_t element, index_t *index)
{
    UNROLL
    for (int k = RANK - 1; k > 0; k--) {
#if WIDE
        u64 high = multiply_high_64((u64)element, job->magic[k]);
#else
        u32 high = multiply_high_32((u32)element, (u32)job->magic[k]);
#endif
        index_t outer = (index_t)((high + element) >> (int)job->shift[k]);
        index[k] = element - outer * (index_t)job->shape[k];
        element = outer;
    }
    index[0] = element;
}

/* The generated part of a kernel: loads, computes and stores some elements, the *lanes*. It reads
 * all of a lane's operands before it writes any. The skeleton defines the context, and the macros
 * that use it. */
struct lanes;
struct context;
DEVICE void evaluate(JOB job, const struct lanes *at, struct context *context);
