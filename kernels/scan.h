/* kernels/scan.h: one step of a scan, and how stretches of a line join.
 *
 * The running state is one of reduce.h or, for a user's operator, the values themselves. A *head*
 * is an element where the fold starts afresh: the first of a line, or one whose FLAG is set. */

#if CUSTOM
struct state {
    FIELDS(DECLARE_VALUE)
};

/* The user's operator. */
DEVICE struct state combine(struct state stride_left, struct state stride_right);

#define LIFT_FIELD(type, name) s.name = x.name;
DEVICE struct state lift(struct values x)
{
    struct state s;
    FIELDS(LIFT_FIELD)
    return s;
}

DEVICE struct state origin_of(JOB job)
{
    const struct state s = {INITIAL};
    return s;
}

#define follow(s, x) combine(s, lift(x))
#define SHOW_FIELD(type, name) x->name = s.name;
#define SHOW() FIELDS(SHOW_FIELD)
#else
#define lift(x) follow(start(), x)
#define origin_of(job) start()
#define follow(s, x) fold(s, (x).x0, 0)
#define SHOW() x->x0 = finish(s, 0);
#endif

/* Field by field, which vectorises. */
#define CHOOSE_FIELD(type, name) a.name = first ? a.name : b.name;
DEVICE struct state choose(bool first, struct state a, struct state b)
{
    FIELDS(CHOOSE_FIELD)
    return a;
}

/* Returns the state after an element, and turns the element into its result. */
DEVICE struct state take(struct state origin, struct state s, struct values *x, bool first)
{
    const bool head = first | FLAG(*x);
#if HAS_ORIGIN
    s = choose(head, origin, s);
    const struct state after = follow(s, *x);
#else
    const struct state after = head ? lift(*x) : follow(s, *x);
#endif
    s = EXCLUSIVE ? s : after;
    SHOW()
    return after;
}

/* A stretch of a line, folded from its own first element or from its last head. */
struct summary {
    struct state state;
#if SEGMENTED
    b8 has_head;
#endif
};
ASSERT(sizeof(struct summary) <= SUMMARY_BYTES);

DEVICE struct summary summarise(struct state origin, struct values x, bool first)
{
    struct summary sum = {lift(x)};
#if SEGMENTED
    sum.has_head = FLAG(x);
#endif
    if (CUSTOM && (first | FLAG(x)))
        sum.state = take(origin, origin, &x, true);
    return sum;
}

DEVICE struct summary extend(struct state origin, struct summary sum, struct values x)
{
#if SEGMENTED
    sum.has_head |= FLAG(x);
#endif
    sum.state = take(origin, sum.state, &x, false);
    return sum;
}

/* Right if the operator is associative. A scan that PROVES takes it as a guess. */
DEVICE struct summary join(struct summary a, struct summary b)
{
#if SEGMENTED
    if (b.has_head)
        return b;
#endif
    a.state = combine(a.state, b.state);
    return a;
}

/* Groups hand summaries to each other through slots of scratch, which SCAN_PREPARE has cleared. */
#define SLOT_WORDS (SUMMARY_BYTES / 4)
#define WORDS_OF(type, size) ((int)((sizeof(type) + (size) - 1) / (size)))

DEVICE void clear_slots(JOB job, i64 group)
{
    for (int k = THREAD_ID; k < SCAN_CLEARED; k += THREADS)
        AT_ADDRESS(u64, job->plan.scratch)[group * SCAN_CLEARED + k] = 0;
}

/* A word carries half a word of a summary, and a bit to say that it is there. So it needs no fence.
 */
union halves {
    u32 half_word[WORDS_OF(struct summary, 4)];
    struct summary sum;
};

DEVICE void publish(volatile GLOBAL u64 *slot, struct summary sum)
{
    union halves parts = {{0}};
    parts.sum = sum;
    UNROLL
    for (int w = 0; w < WORDS_OF(struct summary, 4); w++)
        slot[w] = (u64)1 << 32 | parts.half_word[w];
}

DEVICE struct summary await(volatile GLOBAL u64 *slot)
{
    union halves parts;
    for (u64 there = 0; !there;) {
        there = (u64)1 << 32;
        UNROLL
        for (int w = 0; w < WORDS_OF(struct summary, 4); w++) {
            const u64 word = slot[w];
            there &= word;
            parts.half_word[w] = (u32)word;
        }
    }
    return parts.sum;
}

#if PROVES
#define SAME_FIELD(type, name) &&a.name == b.name
DEVICE bool same(struct state a, struct state b)
{
    return true FIELDS(SAME_FIELD);
}

/* For STRIDE_EXPLAIN: the most chunks that a block has had to run again, negated. */
DEVICE void report_repairs(JOB job, i64 repairs)
{
    if (job->plan.status)
        atomic_lower(AT_ADDRESS(i64, job->plan.status), -repairs);
}
#endif
