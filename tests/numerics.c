/* tests/numerics.c: products, transforms and factorings, with each device's libraries.
 * tests/python compares the functions that build on them with NumPy. */
#include "tests/support/handles.h"
#include "tests/support/number.h"

/* The interpreter calls the same libraries as a CPU device does. */
#define CALLED(name, ...) \
    ON_TARGETS(numerics, name, INTERPRETER, CUDA, CUDA_STAND_IN __VA_OPT__(, ) __VA_ARGS__)

enum { MOST = 4096 };

/* An array on the host, with up to three axes. */
struct copy {
    int64_t batches, rows, columns;
    number values[MOST];
};

static void fetch(stride_array x, struct copy *out)
{
    static char bytes[16 * MOST];
    stride_layout layout = layout_of(x);
    const int64_t *end = layout.shape.values + layout.shape.count;
    assert_ok(x.session, stride_read(x, bytes, sizeof bytes));
    out->columns = end[-1];
    out->rows = layout.shape.count > 1 ? end[-2] : 1;
    out->batches = layout.count / out->rows / out->columns;
    for (int64_t i = 0; i < layout.count; i++)
        out->values[i] = number_load(layout.type, bytes, i);
}

static number at(const struct copy *x, int64_t batch, int64_t row, int64_t column)
{
    return x->values[(batch % x->batches * x->rows + row) * x->columns + column];
}

/* Small whole numbers. */
static stride_array filled(stride_session *s, stride_type type, stride_list shape)
{
    static char bytes[16 * MOST];
    for (int i = 0; i < MOST; i++)
        number_store(type, bytes, i,
                     number_of(lrand48() % 9 - 4, is_complex(type) * (lrand48() % 5)));
    return stride_upload(s, bytes, type, shape);
}

/* Whether a, with its columns scaled unless that is left out, times b is c, within the tolerance.
 */
static bool is_product(stride_array a, stride_array scales, stride_array b, stride_array c,
                       double tolerance)
{
    static struct copy x, y, z, w;
    fetch(a, &x);
    fetch(b, &y);
    fetch(c, &z);
    if (scales.session)
        fetch(stride_expand_dims(scales, -2), &w);
    bool close = z.rows == x.rows && z.columns == y.columns && x.columns == y.rows;
    for (int64_t i = 0; close && i < z.batches * z.rows * z.columns; i++) {
        int64_t batch = i / z.columns / z.rows;
        number sum = 0;
        for (int64_t k = 0; k < x.columns; k++)
            sum += at(&x, batch, i / z.columns % z.rows, k) * at(&y, batch, k, i % z.columns) *
                   (scales.session ? at(&w, batch, 0, k) : 1);
        close = cabsl(sum - z.values[i]) <= tolerance;
    }
    return close;
}

static void expect_product(stride_array a, stride_array b, uint64_t launches)
{
    uint64_t before = counters(a.session).jobs;
    stride_array c = stride_matmul(a, b);
    cr_expect_eq(counters(a.session).jobs - before, launches);
    cr_expect(is_product(a, (stride_array){}, b, c, 0));
}

CALLED(views_that_a_library_can_take_are_multiplied_where_they_lie, OPENCL)
{
    stride_session *s = open_on(target);
    for (stride_type type = STRIDE_F32; type <= STRIDE_C128; type++) {
        stride_array x = filled(s, type, STRIDE_SHAPE(3, 2, 9, 11)),
                     turned = stride_matrix_transpose(x);
        expect_product(stride_at(x, "0, 0, 1:, 2:"), stride_at(x, "1, 1, :, 3:8"), 1);
        expect_product(stride_at(turned, "1, :, 2:9"), stride_at(x, "2"), 1);
        expect_product(x, stride_at(turned, "0, 1"), 1);
        expect_product(stride_at(x, "::2"), stride_at(turned, "1"), 1);
        expect_product(stride_at(x, "0, 0"), stride_at(turned, "0, 1, :, 3:4"), 1);
        expect_product(stride_at(turned, "0, 0, 4:5"), stride_at(x, "0, 1"), 1);
    }
    stride_array x = filled(s, STRIDE_F32, STRIDE_SHAPE(6, 5));
    expect_product(stride_at(x, ":, ::-1"), stride_at(x, ":5"), 2);
    expect_product(stride_broadcast_to(stride_at(x, "0"), STRIDE_SHAPE(4, 5)), stride_at(x, "1:"),
                   2);
    close_checked(s);
}

/* Each type takes CLBlast several seconds to compile. */
ON_TARGETS(numerics, clblast_multiplies_views, OPENCL_GPU_SHAPE)
{
    stride_session *s = open_on(target);
    stride_array x = filled(s, STRIDE_F32, STRIDE_SHAPE(3, 9, 11));
    expect_product(stride_at(x, "0, 1:, 2:"), stride_matrix_transpose(stride_at(x, "2, :5, :9")),
                   1);
    close_checked(s);
}

ON_TARGETS(numerics, integers_and_convolutions_are_summed_by_our_kernel, INTERPRETER,
           INTERPRETER_GPU_SHAPE, CUDA)
{
    stride_session *s = open_on(target);
    stride_array x = filled(s, STRIDE_I16, STRIDE_SHAPE(2, 5, 70));
    expect_product(stride_at(x, ":, ::-1, 3:8"), x, 1);
    stride_array image = counting(s, STRIDE_SHAPE(3, 4)), kernel = stride_at(image, ":2, 1:3");
    expect_values(stride_convolve(image, kernel, STRIDE_VALID), 18, 32, 46, 74, 88, 102);
    expect_values(stride_convolve(stride_at(image, "1"), stride_at(kernel, "0"), STRIDE_FULL), 4,
                  13, 16, 19, 14);
    close_checked(s);
}

static void expect_spectrum(stride_array signal, stride_array spectrum, bool both_axes)
{
    static struct copy x, y;
    fetch(signal, &x);
    fetch(spectrum, &y);
    for (int64_t i = 0; i < y.rows * y.columns; i++) {
        number sum = 0;
        int64_t u = i / y.columns, v = i % y.columns;
        for (int64_t row = both_axes ? 0 : u; row < (both_axes ? x.rows : u + 1); row++)
            for (int64_t k = 0; k < x.columns; k++)
                sum += at(&x, 0, row, k) * cexpl(-2 * M_PIl * I *
                                                 ((long double)(k * v) / x.columns +
                                                  both_axes * (long double)(row * u) / x.rows));
        if (!(cabsl(sum - y.values[i]) < 500 * epsilon(component(layout_of(spectrum).type))))
            cr_assert_fail("element %ld of %ld by %ld", i, y.rows, y.columns);
    }
}

CALLED(transforms_agree_with_their_definition, OPENCL_GPU_SHAPE)
{
    stride_session *s = open_on(target);
    stride_array x = stride_at(filled(s, STRIDE_C64, STRIDE_SHAPE(5, 6)), "1:");
    expect_spectrum(x, stride_fftn(x, STRIDE_ALL_AXES, STRIDE_ALL_AXES, STRIDE_BACKWARD), true);
    stride_array real = stride_at(filled(s, STRIDE_F64, STRIDE_SHAPE(4, 17)), "1:");
    stride_array half = stride_rfft(real, STRIDE_OWN_LENGTH, 1, STRIDE_BACKWARD);
    stride_array back = stride_irfft(half, 17, 1, STRIDE_BACKWARD);
    expect_spectrum(real, half, false);
    expect_spectrum(back, half, false);
    close_checked(s);
}

CALLED(factors_multiply_back_to_their_matrices)
{
    const stride_array none = {};
    stride_session *s = open_on(target);
    /* Real singles and complex doubles between them reach every difference in the calls. */
    for (stride_type type = STRIDE_F32; type <= STRIDE_C128; type += STRIDE_C128 - STRIDE_F32) {
        double tolerance = (double)(3000 * epsilon(component(type)));
        stride_array wide = filled(s, type, STRIDE_SHAPE(2, 4, 6)),
                     tall = stride_matrix_transpose(wide);
        stride_array square = stride_matmul(wide, stride_conj(tall));
        cr_expect(is_product(square, none, stride_solve(square, wide), wide, tolerance));
        stride_array lower = stride_cholesky(square, false);
        cr_expect(is_product(lower, none, stride_conj(stride_matrix_transpose(lower)), square,
                             tolerance));
        stride_qr_result qr = stride_qr(tall, true);
        cr_expect(is_product(qr.q, none, qr.r, tall, tolerance));
        stride_svd_result svd = stride_svd(wide, false);
        cr_expect(is_product(svd.u, svd.s, svd.vh, wide, tolerance));
        stride_eig_result eigen = stride_eigh(square);
        cr_expect(is_product(eigen.eigenvectors, eigen.eigenvalues,
                             stride_conj(stride_matrix_transpose(eigen.eigenvectors)), square,
                             tolerance));
        if (!is_complex(type))
            continue;
        eigen = stride_eig(stride_at(wide, "..., :4"));
        cr_expect(is_product(eigen.eigenvectors, eigen.eigenvalues, stride_inv(eigen.eigenvectors),
                             stride_at(wide, "..., :4"), tolerance));
    }
    close_checked(s);
}

ON_TARGETS(numerics, many_small_matrices_are_factored_by_our_kernels, INTERPRETER,
           INTERPRETER_GPU_SHAPE, CUDA)
{
    enum { MANY = 270, N = 3 };
    const stride_array none = {};
    stride_session *s = open_on(target);
    for (stride_type type = STRIDE_F32; type <= STRIDE_C128; type += STRIDE_C128 - STRIDE_F32) {
        double tolerance = (double)(3000 * epsilon(component(type)));
        stride_array wide = filled(s, type, STRIDE_SHAPE(MANY, N, N + 2));
        stride_array tall = stride_conj(stride_matrix_transpose(wide));
        stride_array square = stride_matmul(wide, tall);
        cr_expect(is_product(wide, none, tall, square, 0));
        stride_eig_result eigen = stride_eigh(square);
        cr_expect(is_product(eigen.eigenvectors, eigen.eigenvalues,
                             stride_conj(stride_matrix_transpose(eigen.eigenvectors)), square,
                             tolerance));
        stride_qr_result qr = stride_qr(tall, false);
        cr_expect(is_product(qr.q, none, qr.r, tall, tolerance));
        stride_svd_result svd = stride_svd(wide, false);
        cr_expect(is_product(svd.u, svd.s, svd.vh, wide, tolerance));
        square = stride_add(square, stride_eye(s, type, N, N, 0));
        stride_array lower = stride_cholesky(square, false), flipped = stride_at(square, ":, ::-1");
        cr_expect(is_product(lower, none, stride_conj(stride_matrix_transpose(lower)), square,
                             tolerance));
        cr_expect(is_product(flipped, none, stride_solve(flipped, wide), wide, tolerance));
        stride_assign(stride_at(square, "257::4, 1"), 0);
        stride_array signs = stride_real(stride_round(stride_slogdet(flipped).sign));
        expect_values(stride_at(signs, "255:259"), -1, -1, 0, -1);
        expect_read_fails(s, stride_solve(square, wide), STRIDE_ERROR_VALUE,
                          "solve: matrix 257 of the batch is singular");
        expect_read_fails(s, stride_cholesky(square, false), STRIDE_ERROR_VALUE,
                          "matrix 257 of the batch is not positive definite");
        stride_assign(stride_at(square, "100, 2, 0"), NAN);
        expect_read_fails(s, stride_eigh(square).eigenvalues, STRIDE_ERROR_VALUE,
                          "matrix 100 of the batch did not converge, or is not finite");
        expect_read_fails(s, stride_svdvals(square), STRIDE_ERROR_VALUE, "matrix 100 of");
    }
    close_checked(s);
}

CALLED(an_unfit_matrix_fails_the_results_and_is_named)
{
    const double entries[] = {0, 2, 4, 0, 1, 2, 2, 4};
    stride_session *s = open_on(target);
    stride_array x = stride_upload(s, entries, STRIDE_F64, STRIDE_SHAPE(2, 2, 2));
    expect_read_fails(s, stride_solve(x, x), STRIDE_ERROR_VALUE,
                      "solve: matrix 1 of the batch is singular");
    expect_read_fails(s, stride_cholesky(stride_at(x, "0"), false), STRIDE_ERROR_VALUE,
                      "cholesky: the matrix is not positive definite");
    expect_values(stride_slogdet(x).sign, -1, 0);
    assert_ok(s, stride_sync(s));
    expect_refused(s, stride_qr(stride_at(x, "0, 0"), false).r, STRIDE_ERROR_VALUE,
                   "are no matrix");
    expect_refused(s, stride_matmul(x, stride_at(x, "0, :1")), STRIDE_ERROR_VALUE,
                   "cannot be multiplied");
    expect_refused(s, stride_fft(x, 0, 0, STRIDE_BACKWARD), STRIDE_ERROR_VALUE,
                   "cannot have 0 points");
    stride_close(s);
}
