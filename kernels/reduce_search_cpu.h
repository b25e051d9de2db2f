/* kernels/reduce_search_cpu.h: argmin and argmax of neighbours in a CPU's cache. A position is slow
 * to keep beside each lane's best, so one pass finds the best value, and another finds where it is,
 * if it beats what came before. */

#if !COMPLEX
#define BLOCK (sizeof(T) == 1 ? 32 : 16)

#define BETTER(a, b) ((a)ORDER(b) ? (a) : (b))
#define EACH_IN_BLOCK(k) \
    VECTORIZE_BY(BLOCK)  \
    for (int k = 0; k < BLOCK; k++)

/* The last block overlaps the one before it. */
DEVICE T best_of(const T *values, i64 count)
{
    T lanes[BLOCK] ALIGNED(64);
    W nans[BLOCK] ALIGNED(64), any_nan = 0;
    EACH_IN_BLOCK(k)
    {
        lanes[k] = values[count - BLOCK + k];
        nans[k] = -(W)IS_NAN(lanes[k]);
    }
    ROLLED_LOOP
    for (i64 first = 0; first < count - (i64)BLOCK; first += BLOCK)
        EACH_IN_BLOCK(k)
        {
            lanes[k] = BETTER(values[first + k], lanes[k]);
            nans[k] |= -(W)IS_NAN(values[first + k]);
        }
#if INEXACT
    EACH_IN_BLOCK(k)
    any_nan |= nans[k];
    /* LLVM would not reorder a choice among floats. */
    EACH_OF (level, 4)
        EACH_OF (k, BLOCK / 2 >> level)
            lanes[k] = BETTER(lanes[k + (BLOCK / 2 >> level)], lanes[k]);
    return any_nan ? NOT_A_NUMBER : *lanes;
#else
    T best = WORST;
    EACH_IN_BLOCK(k)
    best = BETTER(lanes[k], best);
    return best;
#endif
}

DEVICE i64 find(const T *values, i64 count, T best)
{
    ROLLED_LOOP
    for (i64 next = 0;; next += BLOCK) {
        const i64 first = LESSER(next, count - (i64)BLOCK);
        u32 found = 0;
        EACH_IN_BLOCK(k)
        found |= (u32)((values[first + k] == best) | IS_NAN(values[first + k])) << k;
        if (found)
            return first + count_ones(~found & (found - 1));
    }
}
#endif

/* Folds count elements, whose positions start at r. */
DEVICE struct state search(struct state s, const T *values, i64 r, i64 count)
{
#if !COMPLEX
    if (count >= BLOCK) {
        const T best = best_of(values, count);
        return BEATS(best, s.best) ? fold(s, best, r + find(values, count, best)) : s;
    }
#endif
    for (i64 k = 0; k < count; k++)
        s = fold(s, values[k], r + k);
    return s;
}
