/* poisson: solves Poisson's equation on a square, with a sparse matrix and conjugate gradients. */
#include <math.h>
#include <stdio.h>
#include <stride.h>

enum { SIDE = 255, UNKNOWNS = SIDE * SIDE, MOST_STEPS = 2000, STEPS_PER_READ = 25 };

/* Each pair of neighbours gives two entries of -1, and each point a 4. */
static stride_sparse laplacian(stride_session *s)
{
    stride_scope scope = stride_begin(s);
    stride_array points = stride_arange(s, STRIDE_I32, 0, UNKNOWNS, 1);
    stride_array grid = stride_reshape(points, STRIDE_SHAPE(SIDE, SIDE));
    stride_array ends[] = {stride_at(grid, ":-1"), stride_at(grid, ":, :-1"), stride_at(grid, "1:"),
                           stride_at(grid, ":, 1:")};
    stride_array rows[5] = {[4] = points}, columns[5] = {[4] = points};
    for (int k = 0; k < 4; k++)
        rows[k] = columns[(k + 2) % 4] = stride_reshape(ends[k], STRIDE_SHAPE(-1));
    stride_array row = stride_concat(rows, 5, 0), col = stride_concat(columns, 5, 0);
    stride_array data = stride_astype(stride_where(stride_equal(row, col), 4, -1), STRIDE_F64);
    return stride_end_with_sparse(
        scope, stride_tocsr(stride_coo_matrix(data, row, col, UNKNOWNS, UNKNOWNS)));
}

static stride_array dot(stride_array a, stride_array b)
{
    return stride_sum(stride_multiply(a, b), STRIDE_ALL_AXES, false);
}

int main(void)
{
    stride_session *s = stride_connect(NULL);
    stride_sparse matrix = laplacian(s);
    stride_array x = stride_zeros(s, STRIDE_F64, STRIDE_SHAPE(UNKNOWNS));
    stride_array residual = stride_ones(s, STRIDE_F64, STRIDE_SHAPE(UNKNOWNS));
    stride_array direction = stride_copy(residual), size = dot(residual, residual);

    /* The step sizes stay on the device, so only the occasional read waits. */
    stride_status status = STRIDE_OK;
    double left = UNKNOWNS, centre;
    int steps = 0;
    while (!status && left > 1e-20 * UNKNOWNS && steps < MOST_STEPS) {
        stride_scope step = stride_begin(s);
        stride_array turned = stride_sparse_matmul(matrix, direction);
        stride_array length = stride_divide(size, dot(direction, turned));
        stride_assign(x, stride_add(x, stride_multiply(length, direction)));
        stride_assign(residual, stride_subtract(residual, stride_multiply(length, turned)));
        stride_array next = dot(residual, residual);
        stride_assign(direction,
                      stride_add(residual, stride_multiply(stride_divide(next, size), direction)));
        stride_free(size);
        size = stride_end_with(step, next);
        if (++steps % STEPS_PER_READ == 0)
            status = stride_read(size, &left, sizeof left);
    }

    status =
        status ? status : stride_read(stride_at(x, "%d", UNKNOWNS / 2), &centre, sizeof centre);
    if (status)
        (void)fprintf(stderr, "poisson: %s\n", stride_error(s));
    else
        printf("The centre is at %.5f. After %d steps the residual is %.1e of the first.\n",
               centre / (SIDE + 1) / (SIDE + 1), steps, sqrt(left / UNKNOWNS));
    stride_close(s);
    return status != STRIDE_OK;
}
