/* tests/kernels.c: users' kernels, in our dialect and raw. */
#include <stdio.h>

#include "backend/nvrtc.h"
#include "tests/support/ocean.h"

#define COMPILED(name) ON_TARGETS(kernels, name, OPENCL, OPENCL_GPU_SHAPE, CUDA)

static const stride_kernel twice = {"twice", "in a, out x",
                                    "for (i64 j = 0; j < a_shape[1]; j++) x(i, j) = 2 * a(i, j);"};
static const stride_kernel gather = {"gather", "in a, in where, out x", "x(i) = a(1, where(i));"};

static stride_array counting(stride_session *s, stride_type type, int rows, int columns)
{
    static const double numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    return stride_astype(stride_upload(s, numbers, STRIDE_F64, STRIDE_SHAPE(rows, columns)), type);
}

static bool names_line(const char *message, const char *name, int line)
{
    char clang[40], nvrtc[40];
    (void)snprintf(clang, sizeof clang, "%s:%d:", name, line);
    (void)snprintf(nvrtc, sizeof nvrtc, "%s(%d)", name, line);
    return strstr(message, clang) || strstr(message, nvrtc);
}

COMPILED(the_modellers_own_solver_sees_each_part_of_his_array)
{
    static const stride_kernel thomas = {
        "thomas", "in a, out b, in c, out d, out x",
        "const i64 n = a_shape[1];\n"
        "for (i64 j = 1; j < n; j++) {\n"
        "    const f64 w = a(i, j) / b(i, j - 1);\n"
        "    b(i, j) -= w * c(i, j - 1);\n"
        "    d(i, j) -= w * d(i, j - 1);\n"
        "}\n"
        "x(i, n - 1) = d(i, n - 1) / b(i, n - 1);\n"
        "for (i64 j = n - 2; j >= 0; j--)\n"
        "    x(i, j) = (d(i, j) - c(i, j) * x(i, j + 1)) / b(i, j);"};
    stride_session *s = open_on(target);
    stride_array parts[4],
        solution = stride_zeros(s, STRIDE_F64, STRIDE_SHAPE(OCEAN_SYSTEMS, OCEAN_DEPTH));
    double *a = ocean_upload(s, parts), *b = a + OCEAN_PART, *c = b + OCEAN_PART,
           *d = c + OCEAN_PART, *x = d + OCEAN_PART;
    stride_run(&thomas, OCEAN_SYSTEMS,
               STRIDE_OPERANDS(parts[0], parts[1], parts[2], parts[3], solution));
    assert_ok(s, stride_read(solution, x, sizeof *x * OCEAN_PART));
    int wrong = 0;
    for (int first = 0; first < OCEAN_PART; first += OCEAN_DEPTH) {
        int last = first + OCEAN_DEPTH - 1;
        for (int j = first + 1; j <= last; j++) {
            double w = a[j] / b[j - 1];
            b[j] -= w * c[j - 1];
            d[j] -= w * d[j - 1];
        }
        for (int j = last; j >= first; j--)
            wrong += x[j] != (j == last ? d[j] : d[j] - c[j] * x[j + 1]) / b[j];
    }
    cr_expect_eq(wrong, 0);
    free(a);
    close_checked(s);
}

COMPILED(one_text_runs_on_each_kind_of_type_and_keeps_what_it_does_not_write)
{
    static const stride_type types[] = {STRIDE_BOOL, STRIDE_U8, STRIDE_F16, STRIDE_C64};
    stride_session *s = open_on(target);
    for (int t = 0; t < LENGTH(types); t++) {
        stride_array x = counting(s, types[t], 2, 4);
        stride_run(&twice, 2,
                   STRIDE_OPERANDS(stride_at(counting(s, types[t], 3, 4), "::-2, 1::2"),
                                   stride_at(x, ":, ::-3")));
        if (types[t] == STRIDE_BOOL)
            expect_values(x, 1, 1, 1, 1, 1, 1, 1, 1);
        else
            expect_values(x, 22, 1, 2, 18, 6, 5, 6, 2);
    }
    close_checked(s);
}

COMPILED(scalars_math_and_complex_numbers_mean_the_same_on_each_device)
{
    static const stride_kernel kernel = {
        "everything", "in z, out x, out w, i8 small, f32 part, c64 turn, weak",
        "x(0) = abs(small) + abs(-part) + abs(z());\n"
        "x(1) = min(small, weak) + max(part, 0) + sqrt(part * part);\n"
        "x(2) = sizeof(weak_type) + sizeof(x_type) + real(turn) - imag(z());\n"
        "x(3) = (z() == conj(z())) + 2 * (turn != 0) + 4 * real(part);\n"
        "w(0) = (1 - z()) * turn / complex(0, 2);\n"
        "w(1) -= -z() / 2;\n"
        "return;\n"
        "x(0) = 0;"};
    stride_session *s = open_on(target);
    stride_array x = stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(4)),
                 w = stride_ones(s, STRIDE_C128, STRIDE_SHAPE(2));
    stride_run(&kernel, 1,
               STRIDE_OPERANDS(stride_full(s, STRIDE_C128, STRIDE_SHAPE(), 3 + 4 * I), x, w, -7,
                               0.5, I, 1L << 40));
    expect_values(x, 12.5, -6, 8, 4);
    expect_values(stride_real(w), -1, 2.5);
    expect_values(stride_imag(w), -2, 2);
    close_checked(s);
}

EVERY_DEVICE(kernels, an_input_that_overlaps_an_output_is_read_first)
{
    stride_session *s = open_on(target);
    stride_array x = counting(s, STRIDE_I32, 4, 2);
    stride_run(&twice, 3, STRIDE_OPERANDS(stride_at(x, ":-1"), stride_at(x, "1:")));
    expect_values(x, 0, 1, 0, 2, 4, 6, 8, 10);
    close_checked(s);
}

COMPILED(a_bad_index_names_the_operand_and_the_lowest_item)
{
    static int64_t where[70000];
    static float got[70000];
    stride_session *s = open_on(target);
    stride_array a = counting(s, STRIDE_F32, 3, 4),
                 x = stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(LENGTH(where)));
    for (int i = 40123; i < LENGTH(where); i++)
        where[i] = INT64_MIN / 3 + i;
    where[40123] = -1234567890123456789;
    stride_array indices = stride_upload(s, where, STRIDE_I64, STRIDE_SHAPE(LENGTH(where)));
    stride_run(&gather, LENGTH(where), STRIDE_OPERANDS(a, indices, x));
    expect_error(s, stride_read(stride_add(x, 1), got, sizeof got), STRIDE_ERROR_INDEX,
                 "gather: index -1234567890123456789 is out of bounds for axis 1 of a, of shape "
                 "(3, 4), at i = 40123");
    stride_assign(x, 0);
    stride_run(&gather, 6, STRIDE_OPERANDS(a, indices, stride_at(x, ":5")));
    expect_error(s, stride_sync(s), STRIDE_ERROR_INDEX,
                 "index 5 is out of bounds for axis 0 of x, of shape (5,), at i = 5");
    stride_assign(x, 0);
    stride_run(&gather, 2, STRIDE_OPERANDS(a, indices, x));
    expect_values(stride_at(x, ":3"), 4, 4, 0);
    stride_run(&gather, 2, STRIDE_OPERANDS(a, indices, stride_at(x, ":0")));
    expect_error(s, stride_sync(s), STRIDE_ERROR_INDEX, "of x, of shape (0,), at i = 0");
    close_checked(s);
}

ON_TARGETS(kernels, a_compile_error_has_the_users_line_and_marks_the_outputs, OPENCL, CUDA)
{
    stride_session *s = open_on(target);
    stride_array a = counting(s, STRIDE_F32, 1, 2), x = stride_copy(a), y = stride_copy(a);
    float got[2];
    stride_run(&(stride_kernel){"typo", "in a, out x", "x(i, 0) = 1;\n\nx(i, 1) = nonesuch;"}, 1,
               STRIDE_OPERANDS(a, x));
    expect_error(s, stride_read(x, got, sizeof got), STRIDE_ERROR_COMPILE, "nonesuch");
    cr_expect(names_line(stride_error(s), "typo", 3), "%s", stride_error(s));
    stride_run(&(stride_kernel){"writer", "in a, out x", "a(i, 0) = 1;"}, 1, STRIDE_OPERANDS(a, y));
    cr_expect(stride_read(y, got, sizeof got) == STRIDE_ERROR_COMPILE &&
                  names_line(stride_error(s), "writer", 1),
              "%s", stride_error(s));
    expect_values(a, 0, 1);
    close_checked(s);
}

Test(kernels, a_refused_call_names_its_cause_and_marks_its_outputs)
{
    static const struct {
        const char *parameters;
        stride_status status;
        const char *text;
    } cases[] = {
        {"in a, out f64 x", STRIDE_ERROR_TYPE,
         "k: parameter x: it is float64, and was given float32"},
        {"a, out x", STRIDE_ERROR_TYPE, "parameter a: it is a scalar, and was given an array"},
        {"out a, out x", STRIDE_ERROR_VALUE, "operands 0 and 1 are both written, and may overlap"},
        {"in i, out x", STRIDE_ERROR_VALUE, "are taken"},
        {"in a, in x", STRIDE_ERROR_VALUE, "no parameter is declared as out"},
        {"out x", STRIDE_ERROR_VALUE, "takes 1 operands, not 2"},
        {"in x, out x", STRIDE_ERROR_VALUE, "x is declared twice"},
        {"in a; out x", STRIDE_ERROR_VALUE, "parameter 1 is not of the form"},
        {"in a, out float x", STRIDE_ERROR_VALUE, "\"float\" is out of place before x"}};
    stride_session *s = open_default();
    float got[2];
    for (int c = 0; c < LENGTH(cases); c++) {
        stride_array x = stride_upload(s, (float[]){1, 2}, STRIDE_F32, STRIDE_SHAPE(2));
        expect_error(
            s,
            stride_run(&(stride_kernel){"k", cases[c].parameters, ";"}, 1, STRIDE_OPERANDS(x, x)),
            cases[c].status, cases[c].text);
        expect_error(s, stride_read(x, got, sizeof got), cases[c].status, cases[c].text);
        stride_sync(s);
    }
    stride_array x = stride_upload(s, got, STRIDE_F32, STRIDE_SHAPE(1, 2));
    expect_error(s,
                 stride_run(&(stride_kernel){"a\"\n#error", "out x", ";"}, 1, STRIDE_OPERANDS(x)),
                 STRIDE_ERROR_VALUE, "no quotes");
    expect_error(s, stride_run(&twice, -1, STRIDE_OPERANDS(x, x)), STRIDE_ERROR_RANGE, "-1 items");
    expect_error(
        s, stride_run(&twice, 2, STRIDE_OPERANDS(x, stride_broadcast_to(x, STRIDE_SHAPE(2, 2)))),
        STRIDE_ERROR_VALUE, "overlap");
    stride_close(s);
}

Test(kernels, a_kernel_takes_32_operands)
{
    char parameters[400] = "out x", body[400] = "x(i) = 0";
    for (int k = 1; k < 32; k++) {
        (void)snprintf(strchr(parameters, 0), 10, k % 2 ? ", in a%d" : ", a%d", k);
        (void)snprintf(strchr(body, 0), 10, k % 2 ? "+a%d(i)%s" : "+a%d%s", k, k == 31 ? ";" : "");
    }
    stride_session *s = open_default();
    stride_array a = stride_upload(s, (int[]){1, 100}, STRIDE_I32, STRIDE_SHAPE(2)),
                 x = stride_copy(a), b = stride_flip(a, STRIDE_ALL_AXES);
    stride_run(&(stride_kernel){"many", parameters, body, true}, 2,
               STRIDE_OPERANDS(x, a, 1, a, 1, a, 1, a, 1, a, 1, a, 1, a, 1, a, 1, a, 1, a, 1, a, 1,
                               a, 1, a, 1, a, 1, a, 1, b));
    expect_values(x, 130, 1516);
    close_checked(s);
}

static const char reverse_cuda[] =
    "template <class T> __global__ void reverse(const T *a, T *x, T plus)\n"
    "{\n"
    "    extern __shared__ int row[];\n"
    "    const int first = blockIdx.y * blockDim.x, k = threadIdx.x;\n"
    "    row[k] = a[first + k];\n"
    "    __syncthreads();\n"
    "    if (k) x[first + k] = row[blockDim.x - 1 - k] + plus;\n"
    "}";
/* The comment is for the stand-in, which takes this as CUDA. */
static const char reverse_opencl[] =
    "// arguments: aa4l\n"
    "kernel void reverse(global const int *a, global int *x, int plus, local int *row)\n"
    "{\n"
    "    const int first = get_group_id(1) * get_local_size(0), k = get_local_id(0);\n"
    "    row[k] = a[first + k];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (k) x[first + k] = row[get_local_size(0) - 1 - k] + plus;\n"
    "}";

ON_TARGETS(kernels, a_raw_kernel_gets_contiguous_pointers_and_is_checked_against_its_source, OPENCL,
           CUDA, CUDA_STAND_IN)
{
    stride_raw_kernel reverse = {target == CUDA ? "reverse<int>" : "reverse",
                                 "in i32 a, out i32 x, i32 plus, local row",
                                 target == CUDA ? reverse_cuda : reverse_opencl, reverse_opencl};
    stride_session *s = open_on(target);
    stride_array a = counting(s, STRIDE_I32, 4, 3), x = counting(s, STRIDE_I32, 3, 3);
    stride_list groups = STRIDE_LIST(1, 2), threads = STRIDE_LIST(3);
    stride_run_raw(&reverse, groups, threads,
                   STRIDE_OPERANDS(stride_at(a, "2:"), stride_at(x, "1:"), 100, 12));
    expect_values(x, 0, 1, 2, 3, 107, 106, 6, 110, 109);
    stride_run_raw(&reverse, groups, threads,
                   STRIDE_OPERANDS(stride_at(a, "::-2"),
                                   stride_matrix_transpose(stride_at(x, ":, ::2")), 20, 12));
    expect_values(x, 0, 1, 2, 30, 107, 24, 29, 110, 23);

    stride_run_raw(&reverse, groups, STRIDE_LIST(1 << 20),
                   STRIDE_OPERANDS(a, stride_copy(x), 1, 12));
    expect_error(s, stride_sync(s), STRIDE_ERROR_RANGE, "(1048576, 1, 1) threads");
    stride_run_raw(&reverse, groups, threads, STRIDE_OPERANDS(a, stride_copy(x), 1, 1 << 24));
    expect_error(s, stride_sync(s), STRIDE_ERROR_RANGE, "bytes of local memory are over");
    reverse.parameters = "in i32 a, out i32 x, i64 plus, local row";
    stride_run_raw(&reverse, groups, threads, STRIDE_OPERANDS(a, stride_copy(x), 1, 12));
    expect_error(s, stride_sync(s), STRIDE_ERROR_TYPE, "parameter 3 has another kind or size");
    reverse.parameters = "in i32 a, out i32 x";
    stride_run_raw(&reverse, groups, threads, STRIDE_OPERANDS(a, stride_copy(x)));
    expect_error(s, stride_sync(s), STRIDE_ERROR_TYPE, "and 2 are declared");
    reverse.cuda = reverse.opencl = NULL;
    expect_error(s, stride_run_raw(&reverse, groups, threads, STRIDE_OPERANDS(a, x)),
                 STRIDE_ERROR_DEVICE, "reverse");
    expect_error(s, stride_read(x, (int[9]){}, 36), STRIDE_ERROR_DEVICE, " source, which ");
    close_checked(s);
}

Test(kernels, nvrtc_finds_a_raw_kernel_by_its_name_in_the_source)
{
    struct cubin cubin;
    struct error err;
    if (nvrtc_load(20, &err))
        cr_skip_test("%s", err.message);
    cr_assert(!nvrtc_compile(reverse_cuda, "reverse<int>", 90, &cubin, &err), "%s", err.message);
    cr_expect_str_eq(cubin.symbol, "_Z7reverseIiEvPKT_PS0_S0_");
    free(cubin.image);
    cr_assert(
        !nvrtc_compile("extern \"C\" __global__ void plain(int *x) {}", "plain", 90, &cubin, &err),
        "%s", err.message);
    cr_expect_str_eq(cubin.symbol, "plain");
    free(cubin.image);
    cr_expect_eq(nvrtc_compile(reverse_cuda, "other", 90, &cubin, &err), ERR(COMPILE));
    cr_expect_eq(nvrtc_compile("#line 1 \"mine\"\n\nnonesuch x;", NULL, 90, &cubin, &err),
                 ERR(COMPILE));
    cr_expect(names_line(err.message, "mine", 2), "%s", err.message);
}
