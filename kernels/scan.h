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

#if PROVES
#define SAME_FIELD(type, name) &&a.name == b.name
DEVICE bool same(struct state a, struct state b)
{
    return true FIELDS(SAME_FIELD);
}

/* For STRIDE_EXPLAIN: the most chunks that a block has had to run again, negated. */
DEVICE void report_repairs(JOB job, i64 repairs)
{
    if (job->plan.status && repairs)
        atomic_lower(AT_ADDRESS(i64, job->plan.status), -repairs);
}
#endif
