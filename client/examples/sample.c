/* examples/sample.c: writes a field for heat to diffuse: hot rings and spokes on a cold plate. */
#include <stdio.h>

#include <stride.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("Usage: sample FIELD.npy\n", stderr);
        return 2;
    }
    stride_session *s = stride_connect(NULL);
    stride_array x = stride_linspace(s, STRIDE_F32, -1, 1, 2048, true);
    stride_array y = stride_at(x, ":, None");
    stride_array radius = stride_hypot(x, y), angle = stride_atan2(y, x);
    stride_array waves = stride_multiply(stride_sin(stride_divide(12, stride_add(radius, 0.35))),
                                         stride_cos(stride_multiply(angle, 7)));
    stride_array hot = stride_logical_and(stride_greater(waves, 0.3), stride_less(radius, 0.95));
    stride_status status =
        stride_save(stride_multiply(stride_astype(hot, STRIDE_F32), 100), argv[1]);
    if (status)
        (void)fprintf(stderr, "sample: %s\n", stride_error(s));
    stride_close(s);
    return status != STRIDE_OK;
}
