/* rainfall: scans over a series of days. */
#include <stdio.h>
#include <stride.h>

enum { DAYS = 10 };

static stride_status show(const char *label, stride_array x)
{
    double values[DAYS];
    stride_status status = stride_read(stride_astype(x, STRIDE_F64), values, sizeof values);
    if (status)
        return status;
    printf("%-12s", label);
    for (int day = 0; day < DAYS; day++)
        printf(" %g", values[day]);
    putchar('\n');
    return STRIDE_OK;
}

int main(void)
{
    static const int32_t millimetres[DAYS] = {8, 0, 0, 0, 4, 2, 0, 16, 0, 0},
                         weeks[DAYS] = {1, 1, 1, 2, 2, 2, 2, 2, 2, 2};
    stride_session *s = stride_connect(NULL);
    stride_array rain = stride_upload(s, millimetres, STRIDE_I32, STRIDE_SHAPE(DAYS));
    stride_array week = stride_upload(s, weeks, STRIDE_I32, STRIDE_SHAPE(DAYS));

    stride_array weekly = stride_cumulative_sum(rain, 0, &(stride_scan_options){.keys = week});

    /* This operator is not associative. The result is that of a plain loop all the same. */
    const stride_operator count_dry = {"b == 0 ? a + 1 : 0", .initial = {STRIDE_OPERAND(0)}};
    stride_array dry = stride_scan(rain, &count_dry, 0, NULL);

    /* soil[day] = kept[day] * soil[day - 1] + rain[day]. Such steps compose associatively. */
    const stride_operator compose = {"a0 * b0, a1 * b0 + b1", .associative = true};
    stride_array steps[] = {stride_full(s, STRIDE_F64, STRIDE_SHAPE(), 0.5),
                            stride_astype(rain, STRIDE_F64)},
                 soil[2];
    stride_scan_many(steps, 2, &compose, 0, NULL, soil);

    bool failed =
        show("this week", weekly) || show("dry days", dry) || show("in the soil", soil[1]);
    if (failed)
        (void)fprintf(stderr, "rainfall: %s\n", stride_error(s));
    stride_close(s);
    return failed;
}
