/* tests/npy.c: .npy files, built here as numpy.lib.format describes them. */
#include <glob.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/handles.h"
#include "tests/support/number.h"
#include "tests/support/process.h"

#define HEADER(descr, order, shape) \
    "{'descr': " descr ", 'fortran_order': " #order ", 'shape': " shape ", }"

static const char *const codes[EVERY_TYPE] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                              "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
static const int32_t six[] = {0, 1, 2, 3, 4, 5};
static stride_session *s;

static void begin(void)
{
    process_enter_folder();
    s = open_on(INTERPRETER);
}

static void end(void)
{
    stride_close(s);
}

TestSuite(npy, .init = begin, .fini = end);

static void write_file(const void *bytes, size_t size)
{
    FILE *file = fopen("a.npy", "we");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

static void write_npy(int version, const char *header, const void *data, size_t size)
{
    size_t width = version == 1 ? 2 : 4;
    uint32_t length = (uint32_t)((8 + width + strlen(header) + 64) / 64 * 64 - 8 - width);
    FILE *file = fopen("a.npy", "we");
    cr_assert(file && fprintf(file, "\x93NUMPY%c%c", version, 0) == 8);
    cr_assert(fwrite(&length, width, 1, file) && fprintf(file, "%-*s\n", (int)length - 1, header));
    cr_assert(fwrite(data, 1, size, file) == size && !fclose(file));
}

static stride_array load(const char *header, const void *data, size_t size)
{
    write_npy(1, header, data, size);
    return stride_load(s, "a.npy");
}

static bool same_files(const char *a, const char *b)
{
    FILE *first = fopen(a, "re"), *second = fopen(b, "re");
    cr_assert(first && second);
    int x, y;
    do {
        x = getc(first);
        y = getc(second);
    } while (x == y && x != EOF);
    return !(fclose(first) | fclose(second)) && x == y;
}

static size_t files_here(void)
{
    glob_t found;
    cr_assert(!glob("*", GLOB_PERIOD, NULL, &found));
    size_t count = found.gl_pathc - 2; /* for . and .. */
    globfree(&found);
    return count;
}

Test(npy, every_type_loads_in_either_byte_order_and_saves_as_numpy_would)
{
    for (stride_type type = 0; (int)type < EVERY_TYPE; type++) {
        size_t size = 3 * stride_type_size(type), width = stride_type_size(component(type));
        char little[48], big[48], got[48], header[100];
        for (size_t i = 0; i < size; i++)
            little[i] = big[i ^ (width - 1)] = (char)(type == STRIDE_BOOL ? i % 2 : i + 1);
        for (int swapped = 1; swapped >= 0; swapped--) {
            (void)snprintf(header, sizeof header, HEADER("'%c%s'", False, "(3,)"),
                           width == 1 ? '|' : "<>"[swapped], codes[type]);
            stride_array x = load(header, swapped ? big : little, size);
            cr_expect_eq(layout_of(x).type, type);
            assert_ok(s, stride_read(x, got, sizeof got));
            cr_expect_arr_eq(got, little, size, "%s", header);
            assert_ok(s, stride_save(x, "b.npy"));
        }
        cr_expect(same_files("a.npy", "b.npy"), "%s", header);
    }
}

Test(npy, every_version_loads_in_either_order_without_a_launch)
{
    for (int version = 1; version <= 3; version++) {
        write_npy(version, HEADER("'<i4'", False, "(2, 3)"), six, sizeof six);
        expect_values(stride_load(s, "a.npy"), 0, 1, 2, 3, 4, 5);
        write_npy(version, HEADER("'<i4'", True, "(2, 1, 3)"), six, sizeof six);
        expect_shape(stride_load(s, "a.npy"), 2, 1, 3);
        expect_values(stride_load(s, "a.npy"), 0, 2, 4, 1, 3, 5);
    }
    cr_expect_eq(counters(s).jobs, 0);
}

Test(npy, rank_0_and_empty_arrays_go_both_ways)
{
    stride_array one = load(HEADER("'<i4'", False, "()"), six + 5, 4);
    expect_shape(one);
    expect_values(one, 5);
    assert_ok(s, stride_save(one, "b.npy"));
    cr_expect(same_files("a.npy", "b.npy"));
    stride_array none = load(HEADER("'<f8'", False, "(3, 0)"), six, 0);
    expect_shape(none, 3, 0);
    assert_ok(s, stride_save(none, "b.npy"));
    cr_expect(same_files("a.npy", "b.npy"));
}

Test(npy, headers_from_python_2_and_other_writers_load)
{
    const char *const headers[] = {
        HEADER("'<i4'", False, "(2L, 3L)"),
        "{u'descr': u'<i4', u'fortran_order': False, u'shape': (2, 3)}",
        "{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"=i4\"}",
        "{ 'descr' : 'i4' ,\n 'fortran_order' : False , 'shape' : ( 2 , 3 ) }"};
    for (int i = 0; i < LENGTH(headers); i++) {
        expect_shape(load(headers[i], six, sizeof six), 2, 3);
        expect_values(stride_load(s, "a.npy"), 0, 1, 2, 3, 4, 5);
    }
}

Test(npy, a_large_view_is_saved_in_c_order_and_loads_again)
{
    enum { ROWS = 3, COLUMNS = 1500001 };
    int32_t (*got)[ROWS] = malloc(COLUMNS * sizeof *got);
    stride_array x = counting(s, STRIDE_SHAPE(ROWS, COLUMNS));
    assert_ok(s, stride_save(stride_matrix_transpose(stride_at(x, "::-1")), "a.npy"));
    assert_ok(s, stride_read(stride_load(s, "a.npy"), got, COLUMNS * sizeof *got));
    int wrong = 0;
    for (int j = 0; j < COLUMNS; j++)
        for (int i = 0; i < ROWS; i++)
            wrong += got[j][i] != (ROWS - 1 - i) * COLUMNS + j;
    free(got);
    cr_expect_eq(wrong, 0);
}

Test(npy, a_header_that_cannot_be_used_names_the_cause)
{
    static const char *const cases[][2] = {
        {HEADER("[('x', '<i4'), ('y', '<f4')]", False, "(1,)"), "a structured array"},
        {HEADER("'|O'", False, "(1,)"), "pickled Python objects ('|O')"},
        {HEADER("'<U3'", False, "(1,)"), "strings ('<U3')"},
        {HEADER("'|S3'", False, "(1,)"), "strings"},
        {HEADER("'<M8[ns]'", False, "(1,)"), "dates"},
        {HEADER("'<f16'", False, "(1,)"), "extended-precision"},
        {HEADER("'<i3'", False, "(1,)"), "unknown type ('<i3')"},
        {HEADER("'<i4'", Maybe, "(1,)"), "makes no sense from character 35"},
        {HEADER("'<i4'", False, "(1.5,)"), "makes no sense"},
        {HEADER("'<i4'", False, "(1000000000000,)"), "needs 4000000000000 bytes of data"},
        {"{'descr': '<i4', 'fortran_order': False}", "lacks 'shape'"},
        {"{'descr': '<i4", "makes no sense"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        expect_refused(s, load(cases[i][0], six, sizeof six), STRIDE_ERROR_FILE, cases[i][1]);
    expect_refused(s, load(HEADER("'<i4'", False, "(-1,)"), six, 4), STRIDE_ERROR_VALUE,
                   "load a.npy: shape (-1,)");
    expect_refused(s, load(HEADER("'<i4'", False, "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), six, 4),
                   STRIDE_ERROR_RANGE, "17 axes");
    cr_expect_eq(counters(s).bytes_written, 0);
}

Test(npy, a_file_cut_short_anywhere_is_refused)
{
    write_npy(2, HEADER("'<i4'", False, "(6,)"), six, sizeof six);
    for (off_t size = 128 + sizeof six - 1; size >= 0; size--) {
        cr_assert(!truncate("a.npy", size));
        expect_refused(s, stride_load(s, "a.npy"), STRIDE_ERROR_FILE,
                       size >= 128 ? "cut short: int32 (6,) needs 24 bytes"
                       : size >= 6 ? "ends within its header"
                       : size      ? "not a .npy file"
                                   : "the file is empty");
    }
}

static stride_array load_through_pipe(size_t size)
{
    char bytes[200], path[40];
    int ends[2];
    write_npy(1, HEADER("'<i4'", False, "(6,)"), six, sizeof six);
    FILE *file = fopen("a.npy", "re");
    cr_assert(file && fread(bytes, size, 1, file) && !fclose(file));
    cr_assert(!pipe(ends) && write(ends[1], bytes, size) == (ssize_t)size && !close(ends[1]));
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    return stride_load(s, path);
}

Test(npy, a_pipe_loads_unless_it_ends_early)
{
    expect_refused(s, load_through_pipe(128 + 10), STRIDE_ERROR_FILE, "and it has 10");
    expect_values(load_through_pipe(128 + sizeof six), 0, 1, 2, 3, 4, 5);
    assert_ok(s, stride_sync(s));
}

Test(npy, what_is_no_npy_file_is_named)
{
    expect_refused(s, stride_load(s, "a.npy"), STRIDE_ERROR_FILE, "load a.npy: No such file");
    expect_refused(s, stride_load(s, "."), STRIDE_ERROR_FILE, "Is a directory");
    expect_refused(s, stride_load(s, NULL), STRIDE_ERROR_VALUE, "the path is NULL");
    write_file("PK\3\4\0\0\0\0", 8);
    expect_refused(s, stride_load(s, "a.npy"), STRIDE_ERROR_FILE, ".npz");
    write_file("1,2,3\n4,5,6\n", 12);
    expect_refused(s, stride_load(s, "a.npy"), STRIDE_ERROR_FILE, "does not start with \\x93NUMPY");
    write_file("\x93NUMPY\2\0\xff\xff\xff\xff", 12);
    expect_refused(s, stride_load(s, "a.npy"), STRIDE_ERROR_FILE, "header of 4294967295 bytes");
    write_npy(4, HEADER("'<i4'", False, "(6,)"), six, sizeof six);
    expect_refused(s, stride_load(s, "a.npy"), STRIDE_ERROR_FILE, "version 4.0");
}

Test(npy, a_failed_save_leaves_the_old_file_and_no_other)
{
    stride_array x = counting(s, STRIDE_SHAPE(3)), large = counting(s, STRIDE_SHAPE(1 << 20));
    assert_ok(s, stride_save(x, "a.npy"));
    expect_error(s, stride_save(stride_pow(2, stride_negative(x)), "a.npy"), STRIDE_ERROR_VALUE,
                 "negative power");
    expect_error(s, stride_save(stride_at(x, "3"), "a.npy"), STRIDE_ERROR_INDEX, "index 3");
    expect_error(s, stride_save(x, "no/a.npy"), STRIDE_ERROR_FILE, "save no/a.npy: No such file");
    expect_error(s, stride_save(x, "."), STRIDE_ERROR_FILE, "not a regular file");
    expect_error(s, stride_save(x, NULL), STRIDE_ERROR_VALUE, "the path is NULL");
    /* A write past this limit would raise SIGXFSZ. */
    cr_assert(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){4 << 20, 4 << 20}));
    expect_error(s, stride_save(large, "a.npy"), STRIDE_ERROR_FILE, "save a.npy: File too large");
    expect_values(stride_load(s, "a.npy"), 0, 1, 2);
    cr_expect_eq(files_here(), 1);
}

Test(npy, saving_again_keeps_links_and_permissions)
{
    struct stat status;
    assert_ok(s, stride_save(counting(s, STRIDE_SHAPE(3)), "a.npy"));
    cr_assert(!chmod("a.npy", 0640) && !symlink("a.npy", "link.npy"));
    assert_ok(s, stride_save(counting(s, STRIDE_SHAPE(2)), "link.npy"));
    expect_values(stride_load(s, "a.npy"), 0, 1);
    cr_expect(!stat("a.npy", &status) && (status.st_mode & ACCESSPERMS) == 0640);
    cr_expect_eq(files_here(), 2);
}
