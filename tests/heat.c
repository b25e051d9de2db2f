/* tests/heat.c: the heat example, on fields that are not the usual kind. */
#include <png.h>
#include <stdio.h>

#include "tests/support/handles.h"
#include "tests/support/number.h"
#include "tests/support/process.h"

enum { STEPS = 3, MAX_CELLS = 4000 };

TestSuite(heat, .init = process_enter_folder);

static struct outcome run_heat(enum target target)
{
    char url[200];
    (void)snprintf(url, sizeof url, "STRIDE_URL=%s",
                   getenv(target == INTERPRETER ? INTERPRETER_URL : "STRIDE_URL"));
    return process_run(
        WORDS("bin/heat", "field.npy", "result.npy", "picture.png", "3"),
        WORDS(url, target == CUDA ? "STRIDE_DEVICE=cuda:0" : "STRIDE_DEVICE=opencl:0"));
}

static double rounded(stride_type type, double value)
{
    return type == STRIDE_F32 ? (float)value : value;
}

static void diffuse(double *u, int rows, int columns, stride_type type)
{
    double old[MAX_CELLS];
    for (int t = 0; t < STEPS; t++) {
        memcpy(old, u, sizeof old);
        for (int i = 1; i < rows - 1; i++)
            for (int at = i * columns + 1; at < (i + 1) * columns - 1; at++)
                u[at] = 0.25 * rounded(type, rounded(type, old[at - columns] + old[at + columns]) +
                                                 rounded(type, old[at - 1] + old[at + 1]));
    }
}

/* Runs heat on field.npy. The caller frees the picture's RGB pixels. */
static unsigned char *check_heat(stride_session *s, enum target target, stride_type type,
                                 int picture_width)
{
    static double want[MAX_CELLS], got[MAX_CELLS];
    stride_array field = stride_load(s, "field.npy");
    stride_layout layout = layout_of(field);
    int rows = (int)layout.shape.values[0], columns = (int)layout.shape.values[1];
    assert_ok(s, stride_read(stride_astype(field, STRIDE_F64), want, sizeof want));
    diffuse(want, rows, columns, type);

    expect_outcome(run_heat(target), 0,
                   rows > 2 ? "1.00 launches per step, 0 stored temporaries" : "0.00 launches");
    stride_array result = stride_load(s, "result.npy");
    expect_shape(result, rows, columns);
    cr_expect_eq(layout_of(result).type, type);
    assert_ok(s, stride_read(stride_astype(result, STRIDE_F64), got, sizeof got));
    for (int i = 0; i < rows * columns; i++)
        cr_expect(number_same(got[i], want[i]), "cell %d is %g, not %g", i, got[i], want[i]);

    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_file(&image, "picture.png"), "%s", image.message);
    cr_assert((int)image.height == rows && (int)image.width == picture_width);
    image.format = PNG_FORMAT_RGB;
    unsigned char *pixels = malloc(3 * (size_t)image.height * image.width);
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL), "%s", image.message);
    return pixels;
}

static stride_array bumpy(stride_session *s, stride_type type, int rows, int columns)
{
    return stride_astype(
        stride_remainder(stride_square(counting(s, STRIDE_SHAPE(rows, columns))), 101), type);
}

ON_TARGETS(heat, a_field_in_fortran_order_diffuses_as_in_a_plain_loop, INTERPRETER, OPENCL, CUDA)
{
    static const char header[] = "{'descr': '<f4', 'fortran_order': True, 'shape': (7, 9), }\n";
    float cells[7 * 9];
    uint64_t seed = 1;
    stride_close(open_on(target));
    for (int i = 0; i < LENGTH(cells); i++)
        cells[i] = (float)random_real(&seed);
    FILE *file = fopen("field.npy", "we");
    cr_assert(file && fprintf(file, "\x93NUMPY\1%c%c%c%s", 0, (int)strlen(header), 0, header) > 0);
    cr_assert(fwrite(cells, sizeof cells, 1, file) && !fclose(file));
    stride_session *s = open_on(INTERPRETER);
    free(check_heat(s, target, STRIDE_F32, 9));
    close_checked(s);
}

Test(heat, integers_become_floats_that_hold_them)
{
    stride_session *s = open_on(INTERPRETER);
    assert_ok(s, stride_save(bumpy(s, STRIDE_U8, 6, 5), "field.npy"));
    free(check_heat(s, INTERPRETER, STRIDE_F32, 5));
    assert_ok(s, stride_save(bumpy(s, STRIDE_I64, 4, 4), "field.npy"));
    free(check_heat(s, INTERPRETER, STRIDE_F64, 4));
    close_checked(s);
}

Test(heat, a_single_long_row_is_all_edge_and_is_drawn_smaller)
{
    stride_session *s = open_on(INTERPRETER);
    assert_ok(s, stride_save(bumpy(s, STRIDE_F64, 1, 3000), "field.npy"));
    free(check_heat(s, INTERPRETER, STRIDE_F64, 1000));
    close_checked(s);
}

Test(heat, nan_spreads_in_grey_and_leaves_the_scale_to_the_rest)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array field = bumpy(s, STRIDE_F32, 9, 9);
    stride_assign(stride_at(field, "0, 1"), 500);
    stride_assign(stride_at(field, "0, 2"), NAN);
    assert_ok(s, stride_save(field, "field.npy"));
    unsigned char *pixels = check_heat(s, INTERPRETER, STRIDE_F32, 9);
    cr_expect_arr_eq(pixels, ((unsigned char[]){0, 0, 0, 255, 255, 254, 96, 112, 128}), 9);
    free(pixels);
    close_checked(s);
}

Test(heat, what_is_no_field_is_refused)
{
    stride_session *s = open_on(INTERPRETER);
    expect_outcome(run_heat(INTERPRETER), 1, "heat: load field.npy: No such file");
    assert_ok(s, stride_save(counting(s, STRIDE_SHAPE(2, 3, 4)), "field.npy"));
    expect_outcome(run_heat(INTERPRETER), 1, "two axes of real numbers, and field.npy has 3");
    assert_ok(s, stride_save(bumpy(s, STRIDE_C64, 3, 3), "field.npy"));
    expect_outcome(run_heat(INTERPRETER), 1, "complex64");
    expect_outcome(process_run(WORDS("bin/heat", "field.npy"), NULL), 2, "Usage: heat");
    close_checked(s);
}
