/* kernels/direct.h: runs a body once for each item. The body indexes its operands itself, through
 * the macros that daemon/ops/direct.c writes. Its parameters may have any names, so all that those
 * macros use starts with stride_. */

struct job {
    i64 end;
    struct direct_plan plan;
    u64 word[RECORD_WORDS - 1 - sizeof(struct direct_plan) / 8];
};

/* room is shared by a GPU's group. A body that has any may use barriers. */
DEVICE void stride_body(const struct job *stride_job, const i64 i,
                        LOCAL u64 *stride_room STRIDE_POINTERS);

KERNEL(STRIDE_THREADS)
{
    SHARED u64 room[STRIDE_ROOM / 8 + 1] ALIGNED(16);
    FIND_JOB();
    const struct job own = *job; /* which no store can change */
#if STRIDE_THREADS > 1
    const i64 i = group * GROUP_THREADS + THREAD_ID;
    if (STRIDE_ROOM || i < own.plan.items)
        stride_body(&own, i, room STRIDE_ADDRESSES);
#else
    const i64 end = LESSER((group + 1) * own.plan.chunk, own.plan.items);
    for (i64 i = group * own.plan.chunk; i < end; i++)
        stride_body(&own, i, room STRIDE_ADDRESSES);
#endif
}

#define STRIDE_FAULT(item, cause, value) report_fault(stride_job->plan.status, item, cause, value)

/* A bad index ends the item. Where the host has seen that an axis is `as_long` as the items, the
 * compiler drops the check of a plain i. The | refuses an index that is no integer. */
#define STRIDE_IS_BAD(index, length, as_long) \
    ((u64)(index) >= (u64)(length) && !((as_long) && (index) == stride_item))
#ifdef __CUDACC_RTC__
DEVICE i64 stride_checked(const struct job *stride_job, i64 stride_item, i64 index, i64 length,
                          bool as_long, int cause)
{
    if (STRIDE_IS_BAD(index, length, as_long)) {
        STRIDE_FAULT(stride_item, cause, index);
        asm volatile("exit;" ::: "memory");
    }
    return index;
}
#define STRIDE_CHECKED(index, length, as_long, cause) \
    stride_checked(stride_job, stride_item, (index) | 0, length, as_long, cause)
#else
#define STRIDE_CHECKED(index, length, as_long, cause)                 \
    ({                                                                \
        const i64 stride_index = (index) | 0;                         \
        if (UNLIKELY(STRIDE_IS_BAD(stride_index, length, as_long))) { \
            STRIDE_FAULT(stride_item, cause, stride_index);           \
            return;                                                   \
        }                                                             \
        stride_index;                                                 \
    })
#endif
