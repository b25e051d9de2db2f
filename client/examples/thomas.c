/* thomas: a kernel of one's own, on views. Solves many tridiagonal systems by the Thomas algorithm,
 * with a, b, c and d cut from one array. */
#include <stdio.h>
#include <stride.h>

enum { SYSTEMS = 64800, DEPTH = 120 };

/* One item for each system. b and d are overwritten, and d becomes the solution. */
static const stride_kernel thomas = {
    .name = "thomas",
    .parameters = "in a, out b, in c, out d",
    .body = "const i64 n = a_shape[1];\n"
            "for (i64 j = 1; j < n; j++) {\n"
            "    const d_type w = a(i, j) / b(i, j - 1);\n"
            "    b(i, j) -= w * c(i, j - 1);\n"
            "    d(i, j) -= w * d(i, j - 1);\n"
            "}\n"
            "d(i, n - 1) /= b(i, n - 1);\n"
            "for (i64 j = n - 2; j >= 0; j--)\n"
            "    d(i, j) = (d(i, j) - c(i, j) * d(i, j + 1)) / b(i, j);\n"};

int main(void)
{
    stride_session *s = stride_connect(NULL);
    stride_array all = stride_sin(stride_reshape(
        stride_arange(s, STRIDE_F64, 0, 4 * SYSTEMS * DEPTH, 1), STRIDE_SHAPE(4, SYSTEMS, DEPTH)));
    stride_array a = stride_at(all, "0"), b = stride_at(all, "1"), c = stride_at(all, "2"),
                 d = stride_at(all, "3");
    /* Without pivoting, the diagonal must dominate. */
    stride_assign(b, stride_add(b, 4));
    stride_array expected = stride_solve_tridiagonal(a, b, c, d, -1);
    stride_run(&thomas, SYSTEMS, STRIDE_OPERANDS(a, b, c, d));

    double error;
    stride_status status =
        stride_read(stride_max(stride_abs(stride_subtract(d, expected)), STRIDE_ALL_AXES, false),
                    &error, sizeof error);
    if (status)
        (void)fprintf(stderr, "thomas: %s\n", stride_error(s));
    else
        printf("%d systems differ from solve_tridiagonal's by at most %.3g\n", SYSTEMS, error);
    stride_close(s);
    return status != STRIDE_OK;
}
