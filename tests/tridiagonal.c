/* tests/tridiagonal.c: batches of tridiagonal systems. */
#include "tests/support/ocean.h"

#define COMPILED(name) ON_TARGETS(tridiagonal, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)
#define REALS(s, ...)                                     \
    stride_upload(s, (double[]){__VA_ARGS__}, STRIDE_F64, \
                  STRIDE_SHAPE(LENGTH(((double[]){__VA_ARGS__}))))

/* The residual against the solution's size, for coefficients of size 1. Pivoting keeps it near the
 * precision however ill-conditioned the system is. Parts 0 to 4 are a, b, c, d and the solution. */
static double backward_error(stride_type type, const void *all, int64_t part, int64_t first,
                             int64_t step, int64_t depth)
{
    double residual = 0, size = 1;
    double complex before = 0, own = number_load(type, all, 4 * part + first);
    for (int64_t r = 0, i = first; r < depth; r++, i += step) {
        double complex after = r + 1 < depth ? number_load(type, all, 4 * part + i + step) : 0;
        double complex left = (r ? number_load(type, all, i) * before : 0) +
                              number_load(type, all, part + i) * own +
                              (r + 1 < depth ? number_load(type, all, 2 * part + i) * after : 0) -
                              number_load(type, all, 3 * part + i);
        double off = fabs(creal(left)) + fabs(cimag(left));
        residual = off <= residual || isnan(residual) ? residual : off;
        size = fmax(size, fabs(creal(own)) + fabs(cimag(own)));
        before = own;
        own = after;
    }
    return residual / size / (double)epsilon(component(type));
}

COMPILED(the_modellers_systems_are_solved_to_working_precision)
{
    stride_session *s = open_on(target);
    stride_array parts[4];
    double *all = ocean_upload(s, parts);
    assert_ok(s, stride_read(stride_solve_tridiagonal(parts[0], parts[1], parts[2], parts[3], -1),
                             all + 4L * OCEAN_PART, sizeof *all * OCEAN_PART));
    for (int64_t system = 0; system < OCEAN_SYSTEMS; system++) {
        double error =
            backward_error(STRIDE_F64, all, OCEAN_PART, system * OCEAN_DEPTH, 1, OCEAN_DEPTH);
        if (!(error < 40))
            cr_assert_fail("system %ld is off by %g units", system, error);
    }
    free(all);
    close_checked(s);
}

COMPILED(any_depth_axis_and_type_is_solved_and_the_corners_are_ignored)
{
    static const struct {
        stride_type type;
        int64_t outer, depth, inner;
    } cases[] = {{STRIDE_F64, 1, 1, 1},     {STRIDE_F64, 1, 2, 1},    {STRIDE_F64, 1, 20011, 1},
                 {STRIDE_F64, 1001, 1, 1},  {STRIDE_F64, 1001, 3, 1}, {STRIDE_F64, 29, 1007, 1},
                 {STRIDE_F32, 1, 53, 1201}, {STRIDE_C128, 7, 33, 19}, {STRIDE_C64, 7, 33, 3}};
    static char all[5 * 70000 * sizeof(double)];
    stride_session *s = open_on(target);
    uint64_t seed = 3;
    for (int c = 0; c < LENGTH(cases); c++) {
        stride_type type = cases[c].type;
        int64_t depth = cases[c].depth, inner = cases[c].inner,
                part = cases[c].outer * depth * inner;
        for (int64_t i = 0; i < 4 * part; i++) {
            int64_t r = i / inner % depth;
            bool ignored = (i / part == 0 && !r) || (i / part == 2 && r == depth - 1);
            /* With a and c alike in size, a deep system's solution stays in range. */
            number value =
                number_of(i / part % 2 ? 2 * random_real(&seed) - 1 : 1 - random_real(&seed) / 100,
                          random_real(&seed) / 100);
            number_store(type, all, i, number_cast(ignored ? NAN : value, STRIDE_C128, type));
        }
        stride_array whole =
            stride_upload(s, all, type, STRIDE_SHAPE(4, cases[c].outer, depth, inner));
        stride_array x = stride_solve_tridiagonal(stride_at(whole, "0"), stride_at(whole, "1"),
                                                  stride_at(whole, "2"), stride_at(whole, "3"), 1);
        size_t bytes = (size_t)part * stride_type_size(type);
        assert_ok(s, stride_read(x, all + 4 * bytes, bytes));
        for (int64_t system = 0; system < part / depth; system++) {
            double error = backward_error(
                type, all, part, system / inner * depth * inner + system % inner, inner, depth);
            if (!(error < 40))
                cr_assert_fail("case %d: system %ld is off by %g units", c, system, error);
        }
    }
    close_checked(s);
}

EVERY_DEVICE(tridiagonal, a_zero_on_the_diagonal_is_pivoted_away_and_a_nan_spreads)
{
    stride_session *s = open_on(target);
    stride_array ones = REALS(s, 1, 1, 1, 1), d = REALS(s, 2, 4, 6, 3);
    expect_values(stride_solve_tridiagonal(ones, REALS(s, 0, 0, 0, 0), ones, d, 0), 1, 2, 3, 4);
    expect_values(
        stride_solve_tridiagonal(REALS(s, 0, 0, 0, 0), REALS(s, NAN, 1, 1, 1), ones, d, 0), NAN,
        NAN, NAN, NAN);
    expect_error(s,
                 stride_read(stride_solve_tridiagonal(REALS(s, 0, 49), REALS(s, 49, 3),
                                                      REALS(s, 3, 0), REALS(s, 1, 1), 0),
                             (double[2]){}, 16),
                 STRIDE_ERROR_VALUE,
                 "solve_tridiagonal: the system is singular: the pivot of row 1 is zero");
    close_checked(s);
}

COMPILED(a_singular_system_is_named)
{
    static double x[50][6][70];
    stride_session *s = open_on(target);
    stride_array zeros = stride_zeros(s, STRIDE_F64, STRIDE_SHAPE(50, 6, 70)),
                 b = stride_upload(s, x, STRIDE_F64, STRIDE_SHAPE(50, 6, 70));
    stride_assign(b, 2);
    stride_assign(stride_at(b, "31::9, 4:, 17::5"), 0);
    stride_array solution = stride_solve_tridiagonal(zeros, b, zeros, b, 1);
    expect_error(s, stride_read(stride_negative(solution), x, sizeof x), STRIDE_ERROR_VALUE,
                 "the system at (31, 17) is singular: the pivot of row 4");
    stride_free(stride_solve_tridiagonal(zeros, b, zeros, b, 1));
    expect_error(s, stride_sync(s), STRIDE_ERROR_VALUE, "(31, 17)");
    close_checked(s);
}

Test(tridiagonal, integers_are_solved_in_double_and_bad_shapes_are_refused)
{
    stride_session *s = open_default();
    stride_array a = stride_arange(s, STRIDE_I16, 0, 2, 1),
                 b = stride_full(s, STRIDE_I16, STRIDE_SHAPE(2), 4);
    expect_values(stride_solve_tridiagonal(a, b, a, a, 0), 0, 0.25);
    expect_error(s, stride_check(stride_solve_tridiagonal(a, b, a, stride_at(a, ":1"), 0)),
                 STRIDE_ERROR_VALUE, "shapes (2,) and (1,) differ");
    expect_error(s, stride_check(stride_solve_tridiagonal(a, b, a, a, -2)), STRIDE_ERROR_INDEX,
                 "axis -2");
    a = stride_at(a, ":0");
    assert_ok(s, stride_read(stride_solve_tridiagonal(a, a, a, a, 0), NULL, 0));
    close_checked(s);
}
