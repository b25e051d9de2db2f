/* tests/random.c: random numbers. */
#include <math.h>

#include "tests/support/handles.h"
#include "tests/support/philox.h"

enum { COUNT = 40001 };

ON_TARGETS(random, the_bits_are_random123s_wherever_a_draw_is_cut, OPENCL, OPENCL_GPU_SHAPE, CUDA)
{
    static const uint64_t bounds[] = {0, 1, 6, (UINT64_C(1) << 32) + 1, UINT64_C(3) << 62};
    static uint64_t got[COUNT];
    stride_session *s = open_on(target);
    stride_generator generator = {0x123456789abcdef0, UINT32_MAX - 1000};
    for (int b = 0; b < LENGTH(bounds); b++) {
        uint64_t first = generator.position;
        int count = COUNT - 9000 * b;
        stride_array x = stride_random_integers(s, &generator, STRIDE_U64, STRIDE_SHAPE(count), 0,
                                                bounds[b] - 1, true);
        assert_ok(s, stride_read(x, got, sizeof got));
        for (int i = 0; i < count; i++)
            if (got[i] != philox_reference(first + (uint64_t)i, generator.seed, bounds[b]))
                cr_assert_fail("number %d below %lu", i, bounds[b]);
        cr_expect_eq(generator.position, first + (uint64_t)count);
    }
    close_checked(s);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Kolmogorov's statistic, which one sample in a thousand takes past 1.95. */
static double distance(stride_array x, bool normal)
{
    static double got[COUNT];
    double most = 0;
    assert_ok(x.session, stride_read(stride_astype(x, STRIDE_F64), got, sizeof got));
    qsort(got, COUNT, sizeof *got, compare);
    cr_expect(normal || (got[0] >= 0 && got[COUNT - 1] < 1));
    for (int i = 0; i < COUNT; i++)
        most =
            fmax(most, fabs((normal ? erfc(-got[i] / M_SQRT2) / 2 : got[i]) - (i + 0.5) / COUNT));
    return most * sqrt(COUNT);
}

ON_TARGETS(random, draws_have_their_distributions_and_fuse, INTERPRETER, CUDA)
{
    stride_session *s = open_on(target);
    stride_generator generator = {7};
    for (stride_type type = STRIDE_F16; type <= STRIDE_F64; type++) {
        cr_expect_lt(
            distance(stride_random_uniform(s, &generator, type, STRIDE_SHAPE(COUNT)), false), 1.95);
        cr_expect_lt(distance(stride_random_normal(s, &generator, type, STRIDE_SHAPE(COUNT)), true),
                     1.95);
    }
    stride_scope scope = stride_begin(s);
    stride_array dice =
        stride_random_integers(s, &generator, STRIDE_I8, STRIDE_SHAPE(99, 7), -3, 3, false);
    expect_values(stride_end_with(scope, stride_min(dice, STRIDE_ALL_AXES, false)), -3);
    cr_expect_eq(counters(s).stored_temporaries, 0);
    close_checked(s);
}

Test(random, a_refused_draw_leaves_the_generator_alone)
{
    stride_session *s = open_on(INTERPRETER);
    stride_generator generator = {1, 5};
    stride_list shape = STRIDE_SHAPE(3);
    expect_refused(s, stride_random_normal(s, &generator, STRIDE_I32, shape), STRIDE_ERROR_TYPE,
                   "int32");
    expect_refused(s, stride_random_uniform(s, NULL, STRIDE_F32, shape), STRIDE_ERROR_VALUE,
                   "NULL");
    expect_refused(s, stride_random_integers(s, &generator, STRIDE_U8, shape, 0, 257, false),
                   STRIDE_ERROR_RANGE, "out of range for uint8");
    expect_refused(s, stride_random_integers(s, &generator, STRIDE_U8, shape, 4, 4, false),
                   STRIDE_ERROR_VALUE, "no integer between");
    cr_expect_eq(generator.position, 5);
    stride_close(s);
}
