/* stridectl/doctor.c: tries each of the daemon's devices. */
#include "stridectl/doctor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "stride.h"

/* Compiles a kernel, runs it on a reversed view, and checks the answer. */
static bool try_device(const stride_device *device)
{
    const int64_t n = 1000, expected = (n - 1) * n * (n - 2) / 6;
    stride_session *session = stride_connect_with(&(stride_options){.device = device->id});
    stride_array x = stride_arange(session, STRIDE_I64, 0, n, 1);
    stride_array dot = stride_sum(stride_multiply(x, stride_at(x, "::-1")), STRIDE_ALL_AXES, false);
    int64_t got = 0;
    stride_status status = stride_read(dot, &got, sizeof got);
    if (status)
        printf("  does not work: %s\n", stride_error(session));
    else if (got != expected)
        printf("  does not work: a test sum gave %" PRId64 " for %" PRId64
               ". Install another version of its driver\n",
               got, expected);
    else
        printf("  works: %d %s, up to %.1f GiB for arrays\n", device->compute_units,
               device->gpu ? "multiprocessors" : "cores", (double)device->memory_limit / 0x1p30);
    stride_close(session);
    return !status && got == expected;
}

static void print_default(void)
{
    stride_session *session = stride_connect(NULL);
    if (stride_state(session))
        printf("A program would fail here: %s\n", stride_error(session));
    else
        printf("A program would use %s. STRIDE_DEVICE chooses another.\n",
               stride_devices(session, NULL)->id);
    stride_close(session);
}

int doctor_run(void)
{
    stride_session *survey = stride_connect_with(&(stride_options){.survey = true});
    int count, working = 0;
    const stride_device *devices = stride_devices(survey, &count);
    if (!count)
        printf("The daemon does not answer: %s\n", stride_error(survey));
    for (const stride_device *device = devices; count && device < devices + count; device++) {
        printf("%s%s%s\n", device->id, *device->name ? ": " : "", device->name);
        if (*device->problem)
            printf("  does not work: %s\n", device->problem);
        else
            working += try_device(device);
    }
    stride_close(survey);
    if (working)
        print_default();
    return working ? EXIT_SUCCESS : EXIT_FAILURE;
}
