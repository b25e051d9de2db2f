/* bench/cases.c: each case as array code, and as the C loop that it is measured against. */
#include <math.h>
#include <string.h>

#include "tests/bench/bench.h"

/* As fast as -march=native, and still able to run on another machine. */
#if defined __x86_64__ && !defined __clang__
#define TUNED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define TUNED
#endif

#define LOOP(name)                                                                             \
    static void name##_body(int64_t n, const float *restrict a, const float *restrict b,       \
                            float *restrict out);                                              \
    static void name##_loop(const struct host *host)                                           \
    {                                                                                          \
        name##_body(host->side, host->a, host->b, host->out);                                  \
    }                                                                                          \
    TUNED static void name##_body(int64_t n, const float *restrict a, const float *restrict b, \
                                  float *restrict out)

#define PRAGMA(text) _Pragma(#text)

/* The result is rows by columns, and `element` is a formula in i and j. */
#define MAP(name, expression, rows, columns, element) \
    ARRAY_CODE(name, expression)                      \
    LOOP(name)                                        \
    {                                                 \
        PRAGMA(omp parallel for)                      \
        for (int64_t i = 0; i < (rows); i++) {        \
            PRAGMA(omp simd)                          \
            for (int64_t j = 0; j < (columns); j++)   \
                out[i * (columns) + j] = (element);   \
        }                                             \
    }

#define A a[i * n + j]
#define B b[i * n + j]
#define ALL STRIDE_ALL_AXES

// clang-format off
MAP(copy, stride_copy(a), n, n, A)
MAP(add, stride_add(a, b), n, n, A + B)
MAP(chain, stride_subtract(stride_add(stride_multiply(a, b), stride_multiply(a, 0.5)), stride_square(b)),
    n, n, A * B + A * 0.5F - B * B)
MAP(where, stride_where(stride_less(a, b), a, stride_negative(b)), n, n, A < B ? A : -B)
MAP(offset, stride_add(stride_at(a, "1:, 1:"), stride_at(b, ":-1, :-1")), n - 1, n - 1,
    a[(i + 1) * n + j + 1] + B)
MAP(flipped, stride_add(stride_at(a, "::-1, ::-1"), b), n, n, a[n * n - 1 - i * n - j] + B)
MAP(stepped, stride_multiply(stride_at(a, ":, ::2"), 2), n, (n + 1) / 2, a[i * n + 2 * j] * 2)
MAP(row, stride_add(a, stride_at(b, "0")), n, n, A + b[j])
MAP(column, stride_add(a, stride_at(b, ":, :1")), n, n, A + b[i * n])
// clang-format on

stride_array bench_in_rows_of(stride_array a, int64_t length)
{
    stride_layout layout;
    stride_describe(a, &layout);
    return stride_as_strided(a, 0, STRIDE_SHAPE(layout.count / length, length),
                             STRIDE_LIST(length, 1));
}

MAP(short_rows, stride_add(bench_in_rows_of(a, 3), stride_at(b, "0, :3")), (n * n) / 3, 3,
    a[3 * i + j] + b[j])

ARRAY_CODE(transposed, stride_add(stride_matrix_transpose(a), b))
LOOP(transposed)
{
    enum { TILE = 64 };
#pragma omp parallel for
    for (int64_t top = 0; top < n; top += TILE)
        for (int64_t left = 0; left < n; left += TILE)
            for (int64_t i = top; i < (top + TILE < n ? top + TILE : n); i++)
                for (int64_t j = left; j < (left + TILE < n ? left + TILE : n); j++)
                    out[i * n + j] = a[j * n + i] + B;
}

ARRAY_CODE(roll, stride_roll(a, STRIDE_LIST(3, 5), STRIDE_AXES(0, 1)))
LOOP(roll)
{
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        const float *from = a + (i + n - 3) % n * n;
        memcpy(out + i * n, from + n - 5, 5 * sizeof *a);
        memcpy(out + i * n + 5, from, (size_t)(n - 5) * sizeof *a);
    }
}

/* These loops add in float32, which is faster than strided's sums and far less accurate. */
#define SUM(name, expression, element)                     \
    ARRAY_CODE(name, expression)                           \
    LOOP(name)                                             \
    {                                                      \
        float total = 0;                                   \
        PRAGMA(omp parallel for simd reduction(+ : total)) \
        for (int64_t i = 0; i < n * n; i++)                \
            total += (element);                            \
        *out = total;                                      \
    }

SUM(sum, stride_sum(a, ALL, false), a[i])
SUM(dot, stride_sum(stride_multiply(a, b), ALL, false), a[i] * b[i])

#define SUM_ROWS(name, rows, length)                          \
    ARRAY_CODE(name, stride_sum(rows, STRIDE_AXES(1), false)) \
    LOOP(name)                                                \
    {                                                         \
        PRAGMA(omp parallel for)                              \
        for (int64_t i = 0; i < n * n / (length); i++) {      \
            float total = 0;                                  \
            PRAGMA(omp simd reduction(+ : total))             \
            for (int64_t j = 0; j < (length); j++)            \
                total += a[i * (length) + j];                 \
            out[i] = total;                                   \
        }                                                     \
    }

SUM_ROWS(sum_rows, a, n)
SUM_ROWS(sum_rows_of_50, bench_in_rows_of(a, 50), 50)

ARRAY_CODE(sum_columns, stride_sum(a, STRIDE_AXES(0), false))
LOOP(sum_columns)
{
    memset(out, 0, (size_t)n * sizeof *out);
#pragma omp parallel for reduction(+ : out[ : n])
    for (int64_t i = 0; i < n; i++) {
#pragma omp simd
        for (int64_t j = 0; j < n; j++)
            out[j] += A;
    }
}

ARRAY_CODE(sum_short_rows, stride_sum(bench_in_rows_of(a, 3), STRIDE_AXES(1), false))
LOOP(sum_short_rows)
{
#pragma omp parallel for simd
    for (int64_t i = 0; i < n * n / 3; i++)
        out[i] = a[3 * i] + a[3 * i + 1] + a[3 * i + 2];
}

TUNED static float greatest(const float *a, int64_t count)
{
    float best = -INFINITY;
#pragma omp simd reduction(max : best)
    for (int64_t i = 0; i < count; i++)
        best = a[i] > best ? a[i] : best;
    return best;
}

ARRAY_CODE(max, stride_max(a, ALL, false))
LOOP(max)
{
    float best = -INFINITY;
#pragma omp parallel for reduction(max : best)
    for (int64_t i = 0; i < n; i++)
        best = fmaxf(best, greatest(a + i * n, n));
    *out = best;
}

/* Finds each row's greatest, then looks through the best row. */
ARRAY_CODE(argmax, stride_astype(stride_argmax(a, ALL, false), STRIDE_F32))
LOOP(argmax)
{
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        out[i] = greatest(a + i * n, n);
    float best = greatest(out, n);
    int64_t position = 0;
    while (out[position / n] != best)
        position += n;
    while (a[position] != best)
        position++;
    *out = (float)position;
}

ARRAY_CODE(var, stride_var(a, ALL, 0, false))
LOOP(var)
{
    double total = 0, squares = 0, count = (double)(n * n);
#pragma omp parallel for simd reduction(+ : total, squares)
    for (int64_t i = 0; i < n * n; i++) {
        total += a[i];
        squares += (double)a[i] * a[i];
    }
    *out = (float)((squares - total * total / count) / count);
}

static stride_array heat(stride_array a, stride_array b)
{
    stride_array ns = stride_add(stride_at(a, ":-2, 1:-1"), stride_at(a, "2:, 1:-1"));
    stride_array ew = stride_add(stride_at(a, "1:-1, :-2"), stride_at(a, "1:-1, 2:"));
    stride_assign(stride_at(a, "1:-1, 1:-1"), stride_multiply(0.25, stride_add(ns, ew)));
    return stride_at(a, "...");
}

/* Into a second array, which a caller would swap with the first. */
static inline __attribute__((always_inline)) void
heat_row(int64_t n, int64_t i, const float *restrict a, float *restrict out)
{
    if (i == 0 || i == n - 1) {
        memcpy(out + i * n, a + i * n, (size_t)n * sizeof *a);
        return;
    }
    out[i * n] = a[i * n];
    for (int64_t k = i * n + 1; k < i * n + n - 1; k++)
        out[k] = 0.25F * ((a[k - n] + a[k + n]) + (a[k - 1] + a[k + 1]));
    out[i * n + n - 1] = a[i * n + n - 1];
}

LOOP(heat)
{
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        heat_row(n, i, a, out);
}

LOOP(heat_alone)
{
    for (int64_t i = 0; i < n; i++)
        heat_row(n, i, a, out);
}

ARRAY_CODE(run_exp, stride_exp(a))
ARRAY_CODE(run_log, stride_log(a))
ARRAY_CODE(run_sin, stride_sin(a))
ARRAY_CODE(run_tanh, stride_tanh(a))
ARRAY_CODE(run_pow, stride_pow(a, b))

#define LOOPED(name, traffic, tolerance) {#name, STRIDE_F32, traffic, name, name##_loop, tolerance}
#define MATH(name, traffic)                    \
    {#name, STRIDE_F32, traffic, run_##name},  \
    {                                          \
        #name, STRIDE_F64, traffic, run_##name \
    }

/* The first sets the device's copy bandwidth. */
const struct bench_case bench_cases[] = {
    LOOPED(copy, 2, 0),
    LOOPED(add, 3, 0),
    LOOPED(chain, 3, 0),
    LOOPED(where, 3, 0),
    LOOPED(offset, 3, 0),
    LOOPED(flipped, 3, 0),
    LOOPED(stepped, 1.5, 0),
    LOOPED(row, 2, 0),
    LOOPED(column, 2, 0),
    LOOPED(short_rows, 2, 0),
    LOOPED(transposed, 3, 0),
    LOOPED(roll, 2, 0),
    LOOPED(sum, 1, 0.1),
    {"sum", STRIDE_F64, 1, sum},
    LOOPED(dot, 2, 0.1),
    LOOPED(sum_rows, 1, 1e-4),
    LOOPED(sum_rows_of_50, 1.02, 1e-5),
    LOOPED(sum_columns, 1, 1e-4),
    LOOPED(sum_short_rows, 4 / 3.0, 1e-6),
    LOOPED(max, 1, 0),
    LOOPED(argmax, 1, 0),
    LOOPED(var, 1, 1e-6),
    LOOPED(heat, 2, 0),
    {"heat", STRIDE_F32, 2, heat, heat_alone_loop, 0, true},
    MATH(exp, 2),
    MATH(log, 2),
    MATH(sin, 2),
    MATH(tanh, 2),
    MATH(pow, 3),
    {},
};
