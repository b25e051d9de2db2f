/* support/cumulate.c: what the built-in scans should give. */
#include "tests/support/cumulate.h"

stride_array (*const cumulations[4])(stride_array, int64_t, const stride_scan_options *) = {
    stride_cumulative_sum, stride_cumulative_prod, stride_cumulative_min, stride_cumulative_max};

static number identity(int code, stride_type type)
{
    if (code <= CODE(CUMULATIVE_PROD))
        return code == CODE(CUMULATIVE_PROD);
    long double far = code == CODE(CUMULATIVE_MIN) ? INFINITY : -INFINITY;
    return type == STRIDE_BOOL ? far > 0 : number_cast(number_of(far, far), STRIDE_C128, type);
}

void cumulate(int code, stride_type type, number *values, const number *flags, int64_t count,
              bool exclusive)
{
    static const int steps[] = {CODE(ADD), CODE(MULTIPLY), CODE(MINIMUM), CODE(MAXIMUM)};
    /* Floating-point sums and products run in double precision. */
    stride_type working = !is_inexact(type) ? type : is_complex(type) ? STRIDE_C128 : STRIDE_F64;
    number after = 0;
    for (int64_t i = 0; i < count; i++) {
        number before = !i || (flags && flags[i] != 0) ? identity(code, type) : after;
        after = reference_apply(steps[code - CODE(CUMULATIVE_SUM)], working,
                                (number[]){before, values[i]});
        values[i] = number_cast(exclusive ? before : after, working, type);
    }
}
