/* kernels/reduce.h: the running state of each reduction, over elements of type T.
 *
 * FIELDS lists the members of struct state. start() is the state of no elements, fold() adds one,
 * combine() joins two states, and finish() gives the result. prime() shows a state its first
 * element before that is folded, and does nothing later. settle() is called at least every
 * SETTLE_STEPS folds.
 *
 * argmin and argmax define COUNTS_POSITIONS if an element's position is its number r in the plan,
 * and otherwise LOADS_POSITIONS: it then comes from the generated code. */

#define SETTLE_STEPS 64

#if defined REDUCE_sum || defined REDUCE_mean
#if !INEXACT
#define FIELDS(X) X(u64, total)
#elif !COMPLEX && !COMPENSATES
#define FIELDS(X) X(f64, re)
#elif !COMPLEX
#define FIELDS(X) X(f64, re) X(f64, re_lost)
#elif !COMPENSATES
#define FIELDS(X) X(f64, re) X(f64, im)
#else
#define FIELDS(X) X(f64, re) X(f64, re_lost) X(f64, im) X(f64, im_lost)
#endif
#elif defined REDUCE_prod
#if !INEXACT
#define FIELDS(X) X(u64, total)
#elif !COMPLEX
#define FIELDS(X) X(f64, re) X(i64, exponent)
#else
#define FIELDS(X) X(f64, re) X(f64, im) X(i64, exponent)
#endif
#elif defined REDUCE_var || defined REDUCE_std
#define FIELDS(X) X(i64, count) X(f64, centre) X(f64, sum) X(f64, squares)
#elif defined REDUCE_argmin || defined REDUCE_argmax
#define FIELDS(X) X(T, best) X(i64, position)
#else
#define FIELDS(X) X(T, best)
#endif

#define DECLARE_FIELD(type, name) type name;
struct state {
    FIELDS(DECLARE_FIELD)
};

#if COMPLEX
#define EACH_PART(X) X(re) X(im)
#define PART(value, name) ((value).name)
#else
#define EACH_PART(X) X(re)
#define PART(value, name) (value)
#endif

#if !INEXACT && (defined REDUCE_sum || defined REDUCE_prod)

#ifdef REDUCE_sum
#define APPLY +
#define NEUTRAL 0
#else
#define APPLY *
#define NEUTRAL 1
#endif

DEVICE struct state start(void)
{
    struct state s = {NEUTRAL};
    return s;
}

DEVICE struct state fold(struct state s, T value, i64 position)
{
    s.total = s.total APPLY(u64) value;
    return s;
}

DEVICE struct state combine(struct state a, struct state b)
{
    return fold(a, (T)b.total, 0);
}

DEVICE T finish(struct state s, JOB job)
{
    return (T)s.total;
}

#elif defined REDUCE_sum || defined REDUCE_mean

/* Every type adds in f64. A sum that COMPENSATES keeps each addition's rounding error (Knuth's
 * two-sum), which is NaN once the sum is infinite. */
#if COMPENSATES
#define ADD_TO(s, name, value)                                        \
    {                                                                 \
        const f64 next = s.name + value, taken = next - s.name;       \
        s.name##_lost += (s.name - (next - taken)) + (value - taken); \
        s.name = next;                                                \
    }
#define COMBINE_PART(name) ADD_TO(a, name, b.name) a.name##_lost += b.name##_lost;
#define TOTAL(name) (IS_FINITE(s.name##_lost) ? s.name + s.name##_lost : s.name)
#else
#define ADD_TO(s, name, value) s.name += value;
#define COMBINE_PART(name) ADD_TO(a, name, b.name)
#define TOTAL(name) s.name
#endif
#define FOLD_PART(name) ADD_TO(s, name, PART(value, name))

#ifdef REDUCE_mean
#define FINISH_PART(name) PART(out, name) = ROUND(TOTAL(name) / (f64)job->plan.total);
#else
#define FINISH_PART(name) PART(out, name) = ROUND(TOTAL(name));
#endif

DEVICE struct state start(void)
{
    struct state s = {0};
    return s;
}

DEVICE struct state fold(struct state s, T value, i64 position)
{
    EACH_PART(FOLD_PART)
    return s;
}

DEVICE struct state combine(struct state a, struct state b)
{
    EACH_PART(COMBINE_PART)
    return a;
}

DEVICE T finish(struct state s, JOB job)
{
    T out;
    EACH_PART(FINISH_PART)
    return out;
}

#elif defined REDUCE_prod

/* The exponent is kept apart. Otherwise one state could overflow on the large elements while
 * another underflows on the small ones, though their product is moderate. */
#define SCALE_PART(name) s.name *= scale;
DEVICE struct state rescale(struct state s)
{
#if COMPLEX
    const f64 size = fabs(s.re) + fabs(s.im);
#else
    const f64 size = fabs(s.re);
#endif
    if (UNLIKELY((size > 0x1p350) | (size < 0x1p-350))) {
        const f64 scale = size > 1 ? 0x1p-700 : 0x1p700;
        s.exponent += size > 1 ? 700 : -700;
        EACH_PART(SCALE_PART)
    }
    return s;
}

DEVICE struct state start(void)
{
    struct state s = {1};
    return s;
}

DEVICE struct state combine(struct state a, struct state b)
{
#if COMPLEX
    const f64 re = a.re * b.re - a.im * b.im;
    a.im = a.re * b.im + a.im * b.re;
    a.re = re;
#else
    a.re *= b.re;
#endif
    a.exponent += b.exponent;
    return rescale(a);
}

#define TAKE_PART(name) one.name = PART(value, name);
DEVICE struct state fold(struct state s, T value, i64 position)
{
    struct state one = {0};
    EACH_PART(TAKE_PART)
    return combine(s, rescale(one));
}

/* Three steps take any part out of range. They are slow where they underflow, so a long scan's
 * usual cases are tried first. */
#define STEP_BACK(far) (exponent >= (far) ? 0x1p700 : exponent <= -(far) ? 0x1p-700 : 1)
DEVICE f64 scale_back(f64 part, i64 exponent)
{
    if (!exponent)
        return part;
    if (exponent <= -2100 && IS_FINITE(part))
        return part * 0;
    return part * STEP_BACK(700) * STEP_BACK(1400) * STEP_BACK(2100);
}

#define FINISH_PART(name) PART(out, name) = ROUND(scale_back(s.name, s.exponent));
DEVICE T finish(struct state s, JOB job)
{
    T out;
    EACH_PART(FINISH_PART)
    return out;
}

#elif defined REDUCE_var || defined REDUCE_std

/* One pass: the sum and the squares of distances from a centre. The centre starts at the first
 * element and keeps moving to the mean, so that little cancels at the end. */
DEVICE struct state start(void)
{
    struct state s = {0};
    return s;
}

#define PRIMES
DEVICE struct state prime(struct state s, T value)
{
    s.centre = s.count == 0 ? value : s.centre;
    return s;
}

DEVICE struct state fold(struct state s, T value, i64 position)
{
    const f64 distance = value - s.centre;
    s.count += 1;
    s.sum += distance;
    s.squares += distance * distance;
    return s;
}

/* Squares that have overflowed stay infinite. */
DEVICE struct state recentre(struct state s, f64 centre)
{
    const f64 step = s.count == 0 ? 0 : s.centre - centre;
    s.squares += IS_FINITE(s.squares) ? step * (2 * s.sum + s.count * step) : 0;
    s.sum += s.count * step;
    s.centre = centre;
    return s;
}

#define SETTLES
DEVICE struct state settle(struct state s)
{
    return recentre(s, s.centre + s.sum / (s.count == 0 ? 1 : s.count));
}

DEVICE struct state combine(struct state a, struct state b)
{
    a.centre = a.count == 0 ? b.centre : a.centre;
    b = recentre(b, a.centre);
    a.count += b.count;
    a.sum += b.sum;
    a.squares += b.squares;
    return settle(a);
}

DEVICE T finish(struct state s, JOB job)
{
    const f64 overflowed = IS_FINITE(s.sum) ? s.squares : NOT_A_NUMBER;
    const f64 squares = IS_FINITE(s.squares) ? s.squares - s.sum / s.count * s.sum : overflowed;
    const f64 freedom = s.count - bits_to_f64(job->plan.correction);
    const f64 variance = (squares < 0 ? 0 : squares) / (freedom < 0 ? 0 : freedom);
#ifdef REDUCE_std
    return ROUND(sqrt(variance));
#else
    return ROUND(variance);
#endif
}

#else /* the extremes; any and all are those of bools */

#if COMPLEX
#define IS_NAN(a) F(isnan)(a)
#define GREATER_OR_NAN(a, b) (F(less)(b, a) | IS_NAN(a))
#define LESS_OR_NAN(a, b) (F(less)(a, b) | IS_NAN(a))
#else
#define IS_NAN(a) ((a) != (a))
#define GREATER_OR_NAN(a, b) (!((a) <= (b)))
#define LESS_OR_NAN(a, b) (!((a) >= (b)))
#endif

#if defined REDUCE_max || defined REDUCE_argmax || defined REDUCE_any
#define BEATS(a, b) (GREATER_OR_NAN(a, b) & !IS_NAN(b))
#define ORDER >
#define WORST LOWEST
#else
#define BEATS(a, b) (LESS_OR_NAN(a, b) & !IS_NAN(b))
#define ORDER <
#define WORST HIGHEST
#endif

#if defined REDUCE_argmin || defined REDUCE_argmax
/* If nothing beats this, all the elements are alike, and the first is the answer. */
DEVICE struct state start(void)
{
    struct state s = {WORST, 0};
    return s;
}

DEVICE struct state combine(struct state a, struct state b)
{
    const bool wins = BEATS(b.best, a.best) | (!BEATS(a.best, b.best) & (b.position < a.position));
    a.best = wins ? b.best : a.best;
    a.position = wins ? b.position : a.position;
    return a;
}

DEVICE struct state fold(struct state s, T value, i64 position)
{
#ifdef LOADS_POSITIONS
    const struct state one = {value, position};
    return combine(s, one);
#else
    /* Counted positions only rise, so a tie is lost. */
    const bool wins = BEATS(value, s.best);
    s.best = wins ? value : s.best;
    s.position = wins ? position : s.position;
    return s;
#endif
}

DEVICE i64 finish(struct state s, JOB job)
{
    return s.position;
}
#else
DEVICE struct state start(void)
{
    struct state s = {WORST};
    return s;
}

DEVICE struct state fold(struct state s, T value, i64 position)
{
#if INEXACT && !COMPLEX
    /* The first choice is one instruction, as long as the second cannot merge with it. */
    s.best = value ORDER s.best ? value : s.best;
    s.best = IS_NAN(value) ? NOT_A_NUMBER : s.best;
#else
    s.best = BEATS(value, s.best) ? value : s.best;
#endif
    return s;
}

DEVICE struct state combine(struct state a, struct state b)
{
    return fold(a, b.best, 0);
}

DEVICE T finish(struct state s, JOB job)
{
    return s.best;
}
#endif

#endif

#ifndef PRIMES
#define prime(s, value) (s)
#endif
