/* support/fixture.c: sessions on each device under test, and checks on what they compute. */
#include "tests/support/fixture.h"

#include "tests/support/number.h"

static const struct {
    const char *name, *variable, *device;
    bool gpu_shape;
} targets[] = {
    [OPENCL] = {"OpenCL", "STRIDE_URL", "opencl:0"},
    [OPENCL_GPU_SHAPE] = {"OpenCL in the GPU shape", GPU_SHAPE_URL, "opencl:0", true},
    [CUDA] = {"CUDA", "STRIDE_URL", "cuda:0"},
    [CUDA_STAND_IN] = {"the CUDA stand-in", STAND_IN_URL, "cuda:0"},
    [INTERPRETER] = {"the interpreter", INTERPRETER_URL, "opencl:0"},
    [INTERPRETER_GPU_SHAPE] = {"the interpreter in the GPU shape", INTERPRETER_URL, "opencl:0",
                               true},
};

const char *target_name(enum target target)
{
    return targets[target].name;
}

/* A device that is listed as usable must work; any other is missing. */
static void skip_if_missing(enum target target)
{
    stride_session *survey = stride_connect_with(
        &(stride_options){.url = getenv(targets[target].variable), .survey = true});
    int count;
    const stride_device *devices = stride_devices(survey, &count);
    char problem[sizeof devices->problem] = "";
    cr_assert(count, "%s", stride_error(survey));
    for (int i = 0; i < count; i++)
        if (!strncmp(devices[i].id, targets[target].device, strlen(devices[i].id)))
            memcpy(problem, devices[i].problem, sizeof problem);
    stride_close(survey);
    if (*problem)
        cr_skip_test("on %s: %s", target_name(target), problem);
}

stride_session *open_with(enum target target, bool unfused)
{
    skip_if_missing(target);
    stride_session *s =
        stride_connect_with(&(stride_options){.url = getenv(targets[target].variable),
                                              .device = targets[target].device,
                                              .gpu_shape = targets[target].gpu_shape,
                                              .unfused = unfused});
    assert_ok(s, stride_state(s));
    return s;
}

stride_session *open_on(enum target target)
{
    return open_with(target, false);
}

stride_session *open_default(void)
{
    stride_session *s = stride_connect(NULL);
    assert_ok(s, stride_state(s));
    return s;
}

void close_checked(stride_session *s)
{
    assert_ok(s, stride_sync(s));
    stride_close(s);
}

stride_counters counters(stride_session *s)
{
    stride_counters out;
    assert_ok(s, stride_count(s, &out));
    return out;
}

void expect_values_at(const char *file, int line, stride_array x, const double *want, int count)
{
    stride_layout layout;
    char got[4096];
    cr_assert(!stride_describe(x, &layout) && !stride_read(x, got, sizeof got), "%s:%d: %s", file,
              line, stride_error(x.session));
    cr_assert_eq(layout.count, count, "%s:%d: %lld elements, not %d", file, line,
                 (long long)layout.count, count);
    for (int i = 0; i < count; i++) {
        number value = number_load(layout.type, got, i);
        cr_expect(value == want[i] || (value != value && want[i] != want[i]),
                  "%s:%d: element %d is %s, not %.17g", file, line, i, number_text(value).text,
                  want[i]);
    }
}
