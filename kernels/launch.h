/* kernels/launch.h: how any kernel finds its job, and reports a fault. */

/* Declares job and group, the number of this group within it. A negative first_group asks for
 * nothing to be done, which makes a lazy driver finish compiling. */
#define FIND_JOB()                      \
    if (first_group < 0)                \
        return;                         \
    JOB job = JOBS;                     \
    i64 group = first_group + GROUP_ID; \
    i64 groups_before = 0;              \
    while (group >= job->end)           \
        groups_before = job++->end;     \
    group -= groups_before

/* Each word is negative and has the item in its high bits, so the lowest item's fault wins in all
 * of them, without a lock. An item has one fault at most. daemon/ops/fault.h reads them. */
OUT_OF_LINE void report_fault(u64 address, i64 item, int cause, i64 value)
{
    GLOBAL i64 *const status = AT_ADDRESS(i64, address);
    const i64 high = (i64)((u64)item << FAULT_BITS | (u64)1 << 63);
    if (*status < high)
        return;
    atomic_lower(status, high + cause);
    for (int w = 1; w < STATUS_WORDS; w++, value >>= FAULT_BITS)
        atomic_lower(status + w, high + (value & ((1 << FAULT_BITS) - 1)));
}

/* An index on an axis of length `bias` passes its check if its sum with that is below twice that.
 * Where the bias is 0, any value passes that is not negative. Lanes only note their highest sum, so
 * that their loop vectorises, and the highest is the same however the work is cut. */
DEVICE i64 note_worst(u64 *worst, bool live, i64 value, u64 bias)
{
    const u64 sum = live ? (u64)value + bias : 0;
    *worst = sum > *worst ? sum : *worst;
    return value;
}

DEVICE void report_check(u64 address, u64 worst, u64 bias)
{
    if (UNLIKELY(worst >= (bias ? 2 * bias : (u64)1 << 63))) {
        atomic_raise(AT_ADDRESS(u64, address), worst);
        atomic_raise(AT_ADDRESS(u64, address) + 1, bias);
    }
}
