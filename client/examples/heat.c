/* examples/heat.c: diffuses a 2-D field whose edges are held fixed. */
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <stride.h>

enum { DEFAULT_STEPS = 1000, PICTURE_SIDE = 1024, SHADES = 255 };

static const char usage[] = "Usage: heat FIELD.npy RESULT.npy PICTURE.png [STEPS]\n";

/* Five views and five operations become one launch, with no temporary in memory. */
static void step(stride_session *s, stride_array u)
{
    stride_scope scope = stride_begin(s);
    stride_array ns = stride_add(stride_at(u, ":-2, 1:-1"), stride_at(u, "2:, 1:-1"));
    stride_array ew = stride_add(stride_at(u, "1:-1, :-2"), stride_at(u, "1:-1, 2:"));
    stride_assign(stride_at(u, "1:-1, 1:-1"), stride_multiply(0.25, stride_add(ns, ew)));
    stride_end(scope);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static stride_status diffuse(stride_session *s, stride_array u, long steps)
{
    stride_layout field;
    stride_counters before, after;
    stride_status status = stride_describe(u, &field);
    /* The first step compiles the kernel, so it is timed only if it is alone. */
    long untimed = steps > 1;
    if (untimed)
        step(s, u);
    status = status ? status : stride_count(s, &before);
    if (status)
        return status;
    double start = seconds(), timed = (double)(steps - untimed);
    for (long t = untimed; t < steps; t++)
        step(s, u);
    status = stride_count(s, &after);
    if (status)
        return status;
    double each = (seconds() - start) / timed;

    const stride_device *device = stride_devices(s, NULL);
    printf("%ld steps of a %lld x %lld %s field on %s (%s)\n", steps,
           (long long)field.shape.values[0], (long long)field.shape.values[1],
           stride_type_name(field.type), device->id, device->name);
    printf("%.2f launches per step, %llu stored temporaries, %.3f ms per step, %.1f GB/s\n",
           (double)(after.launches - before.launches) / timed,
           (unsigned long long)after.stored_temporaries, 1e3 * each,
           2e-9 * (double)field.bytes / each);
    return STRIDE_OK;
}

/* Each pixel's shade, from the coldest to the hottest; SHADES where there is no finite value. */
static stride_array shade(stride_session *s, stride_array u, const stride_layout *field)
{
    stride_scope scope = stride_begin(s);
    stride_array seen =
        stride_at(u, "::%lld, ::%lld", (long long)(field->shape.values[0] - 1) / PICTURE_SIDE + 1,
                  (long long)(field->shape.values[1] - 1) / PICTURE_SIDE + 1);
    stride_array finite = stride_isfinite(seen);
    stride_array low = stride_min(stride_where(finite, seen, INFINITY), STRIDE_ALL_AXES, false);
    stride_array high = stride_max(stride_where(finite, seen, -INFINITY), STRIDE_ALL_AXES, false);
    stride_array heat = stride_divide(stride_subtract(seen, low), stride_subtract(high, low));
    stride_array shades = stride_where(finite, stride_multiply(heat, SHADES - 1), SHADES);
    return stride_end_with(scope, stride_astype(shades, STRIDE_U8));
}

/* Returns why it failed, or NULL. */
static const char *draw(stride_session *s, stride_array shades, const char *path)
{
    static unsigned char pixels[PICTURE_SIDE * PICTURE_SIDE];
    static png_image image = {.version = PNG_IMAGE_VERSION,
                              .format = PNG_FORMAT_RGB_COLORMAP,
                              .colormap_entries = SHADES + 1};
    unsigned char palette[SHADES + 1][3] = {[SHADES] = {96, 112, 128}};
    stride_layout picture;
    if (stride_describe(shades, &picture) || stride_read(shades, pixels, sizeof pixels))
        return stride_error(s);
    /* Black, through red and yellow, to white. */
    for (int i = 0; i < SHADES; i++)
        for (int colour = 0; colour < 3; colour++)
            palette[i][colour] = (unsigned char)fmin(fmax(3 * i - 254 * colour, 0), 255);
    image.height = (png_uint_32)picture.shape.values[0];
    image.width = (png_uint_32)picture.shape.values[1];
    return png_image_write_to_file(&image, path, 0, pixels, 0, palette) ? NULL : image.message;
}

/* Returns why it failed, or NULL. */
static const char *run(stride_session *s, char **paths, long steps)
{
    static char problem[700];
    stride_array u = stride_load(s, paths[0]);
    stride_layout field;
    if (stride_describe(u, &field))
        return stride_error(s);
    if (field.shape.count != 2 || !field.count || field.type >= STRIDE_C64) {
        (void)snprintf(problem, sizeof problem,
                       "a field has two axes of real numbers, and %.500s has %d, with %lld of %s",
                       paths[0], field.shape.count, (long long)field.count,
                       stride_type_name(field.type));
        return problem;
    }
    if (field.type != STRIDE_F32 && field.type != STRIDE_F64)
        u = stride_astype(u, stride_type_size(field.type) < 4 ? STRIDE_F32 : STRIDE_F64);
    if (diffuse(s, u, steps) || stride_save(u, paths[1]))
        return stride_error(s);
    const char *cause = draw(s, shade(s, u, &field), paths[2]);
    if (cause)
        (void)snprintf(problem, sizeof problem, "%.200s: %.490s", paths[2], cause);
    else
        printf("Wrote %s and %s\n", paths[1], paths[2]);
    return cause ? problem : NULL;
}

int main(int argc, char **argv)
{
    char *end = "";
    long steps = argc == 5 ? strtol(argv[4], &end, 10) : DEFAULT_STEPS;
    if (argc < 4 || argc > 5 || *end || steps < 1) {
        (void)fputs(usage, stderr);
        return 2;
    }
    stride_session *s = stride_connect(NULL);
    const char *problem = run(s, argv + 1, steps);
    if (problem)
        (void)fprintf(stderr, "heat: %s\n", problem);
    stride_close(s);
    return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}
