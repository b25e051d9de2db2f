/* kernels/tridiagonal.h: Gaussian elimination with partial pivoting, as LAPACK's gtsv does it, but
 * without branches.
 *
 * A row's values are a, b, c and d. Once it is eliminated, a's place holds the second diagonal
 * above the main one, which exchanges of rows fill in. */

#if COMPLEX
#define ZERO F(make)(0, 0)
#define SIZE(x) (fabs((x).re) + fabs((x).im))
#define DIVIDE F(divide)
#define LESS_TIMES(x, y, z) F(subtract)(x, F(multiply)(y, z))
#else
#define ZERO ((T)0)
#define SIZE fabs
#define DIVIDE(x, y) ((x) / (y))
#define LESS_TIMES(x, y, z) ((x) - (y) * (z))
#endif
#define IS_SINGULAR(row) (SIZE((row).x1) == 0)

/* Finishes a row, and takes the first unknown out of the next. A NaN becomes the pivot, so that it
 * spreads and is not taken for a singular system. */
DEVICE void eliminate(struct values *row, struct values *next)
{
    const R own = SIZE(row->x1), below = SIZE(next->x0);
    const bool exchange = (below > own) | (below != below);
#define PAIR(upper, lower, x, y) const T upper = exchange ? y : x, lower = exchange ? x : y
    PAIR(pivot, first, row->x1, next->x0);
    PAIR(pivot_c, second, row->x2, next->x1);
    PAIR(pivot_fill, third, ZERO, next->x2);
    PAIR(pivot_d, d, row->x3, next->x3);
    const T factor = DIVIDE(first, pivot);
    const struct values upper = {pivot_fill, pivot, pivot_c, pivot_d};
    const struct values lower = {ZERO, LESS_TIMES(second, factor, pivot_c),
                                 LESS_TIMES(third, factor, pivot_fill),
                                 LESS_TIMES(d, factor, pivot_d)};
    *row = upper;
    *next = lower;
}

/* A finished row's unknown, from the two after it. */
DEVICE T substitute(struct values row, T next, T after_next)
{
    return DIVIDE(LESS_TIMES(LESS_TIMES(row.x3, row.x2, next), row.x0, after_next), row.x1);
}

/* Scratch holds the rows of `count` systems, with neighbouring systems side by side. */
DEVICE struct values get_row(GLOBAL const T *system, i64 count, i64 r)
{
    GLOBAL const T *const at = system + 4 * r * count;
    const struct values row = {at[0], at[count], at[2 * count], at[3 * count]};
    return row;
}

DEVICE void put_row(GLOBAL T *system, i64 count, i64 r, struct values row)
{
    GLOBAL T *const at = system + 4 * r * count;
    at[0] = row.x0;
    at[count] = row.x1;
    at[2 * count] = row.x2;
    at[3 * count] = row.x3;
}
