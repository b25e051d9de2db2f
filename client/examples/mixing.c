/* mixing: implicit vertical diffusion in columns of water. Each step solves a tridiagonal system
 * for each column, and so is stable however long it is. */
#include <stdio.h>
#include <stride.h>

enum { COLUMNS = 1000, DEPTH = 120, STEPS = 50 };

int main(void)
{
    stride_session *s = stride_connect(NULL);
    stride_list shape = STRIDE_SHAPE(COLUMNS, DEPTH);
    stride_array warmth = stride_zeros(s, STRIDE_F64, shape);
    stride_assign(stride_at(warmth, ":, :%d", DEPTH / 10), 20);

    /* Each column mixes at its own rate. Nothing flows through the surface or the floor. */
    stride_array rate =
        stride_expand_dims(stride_linspace(s, STRIDE_F64, 1, 500, COLUMNS, true), 1);
    stride_array beside = stride_broadcast_to(stride_negative(rate), shape);
    stride_array neighbours = stride_full(s, STRIDE_F64, STRIDE_SHAPE(DEPTH), 2);
    stride_assign(stride_at(neighbours, "::%d", DEPTH - 1), 1);
    stride_array diagonal = stride_add(1, stride_multiply(rate, neighbours));

    for (int t = 0; t < STEPS; t++) {
        stride_scope step = stride_begin(s);
        stride_array next = stride_solve_tridiagonal(beside, diagonal, beside, warmth, -1);
        stride_free(warmth);
        warmth = stride_end_with(step, next);
    }

    double surface[2], mean;
    bool failed = stride_read(stride_at(warmth, "::%d, 0", COLUMNS - 1), surface, sizeof surface) ||
                  stride_read(stride_mean(warmth, STRIDE_ALL_AXES, false), &mean, sizeof mean);
    if (failed)
        (void)fprintf(stderr, "mixing: %s\n", stride_error(s));
    else
        printf("The mean is still %.6f. The surface is at %.2f where mixing is slowest, and %.2f "
               "where fastest.\n",
               mean, surface[0], surface[1]);
    stride_close(s);
    return failed;
}
