/* support/fixture.h: sessions on each device under test, and checks on what they compute. */
#pragma once

#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "stride.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum target {
    OPENCL,
    OPENCL_GPU_SHAPE,
    CUDA,
    /* The CUDA back end, over a stand-in for NVIDIA's libraries: see tests/cuda/. */
    CUDA_STAND_IN,
    /* All but the kernels, with no compiler to wait for: see tests/interpreter/. */
    INTERPRETER,
    INTERPRETER_GPU_SHAPE,
};

/* Where main() puts the addresses of the daemons that the tests share. The real one is STRIDE_URL.
 */
#define GPU_SHAPE_URL "STRIDE_TEST_GPU_SHAPE_URL"
#define STAND_IN_URL "STRIDE_TEST_STAND_IN_URL"
#define INTERPRETER_URL "STRIDE_TEST_INTERPRETER_URL"

/* Defines a test whose body gets `target`. */
#define ON_TARGETS(suite, name, ...)                                       \
    static void suite##_##name##_body(enum target target);                 \
    ParameterizedTestParameters(suite, name)                               \
    {                                                                      \
        static enum target targets[] = {__VA_ARGS__};                      \
        return cr_make_param_array(enum target, targets, LENGTH(targets)); \
    }                                                                      \
    ParameterizedTest(const enum target *target, suite, name)              \
    {                                                                      \
        suite##_##name##_body(*target);                                    \
    }                                                                      \
    static void suite##_##name##_body(enum target target)

#define EVERY_DEVICE(suite, name) \
    ON_TARGETS(suite, name, OPENCL, OPENCL_GPU_SHAPE, CUDA, CUDA_STAND_IN)

const char *target_name(enum target target);
/* Skips the test, saying why, if the machine lacks the device. */
stride_session *open_with(enum target target, bool unfused);
stride_session *open_on(enum target target);
/* A session on the default device, for tests of what no kernel affects. */
stride_session *open_default(void);
/* Checks that no failure went unread, and closes the session. */
void close_checked(stride_session *s);

/* Syncs, and fails the test if that fails. */
stride_counters counters(stride_session *s);

#define assert_ok(s, call) cr_assert_eq((call), STRIDE_OK, "%s", stride_error(s))
/* The call returns this status, and the session's message holds the text. */
#define expect_error(s, call, status, text)                                                    \
    do {                                                                                       \
        stride_status got_ = (call);                                                           \
        cr_expect(got_ == (status) && strstr(stride_error(s), text), "status %d, with \"%s\"", \
                  got_, stride_error(s));                                                      \
    } while (0)

/* x holds these numbers, in C order. */
#define expect_values(x, ...)                                                \
    expect_values_at(__FILE__, __LINE__, (x), (const double[]){__VA_ARGS__}, \
                     LENGTH(((const double[]){__VA_ARGS__})))
void expect_values_at(const char *file, int line, stride_array x, const double *want, int count);
