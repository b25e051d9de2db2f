/* tests/transfers.c: reads and writes of views, against a plain loop over a copy of the base. */
#include <fcntl.h>
#include <poll.h>

#include "tests/support/handles.h"
#include "tests/support/number.h"
#include "tests/support/process.h"

struct mirror {
    stride_array array;
    char *bytes;
    size_t size;
};

static char *noise(size_t size)
{
    static uint64_t seed = 1;
    uint64_t *words = calloc(size / 8 + 1, 8);
    for (size_t i = 0; i <= size / 8; i++)
        words[i] = random_bits(&seed);
    return (char *)words;
}

static struct mirror mirror_new(stride_session *s, stride_type type, stride_list shape)
{
    struct mirror mirror = {.size = stride_type_size(type)};
    for (int k = 0; k < shape.count; k++)
        mirror.size *= (size_t)shape.values[k];
    mirror.bytes = noise(mirror.size);
    mirror.array = stride_upload(s, mirror.bytes, type, shape);
    return mirror;
}

static void mirror_close(struct mirror *mirror)
{
    free(mirror->bytes);
    close_checked(mirror->array.session);
}

static char *element(const struct mirror *mirror, const stride_layout *view, int64_t index)
{
    int64_t place = view->offset;
    for (int k = view->shape.count - 1; k >= 0; k--) {
        place += index % view->shape.values[k] * view->strides.values[k];
        index /= view->shape.values[k];
    }
    return mirror->bytes + place * (int64_t)stride_type_size(view->type);
}

/* Returns the bytes that travelled. */
static uint64_t check_read(const struct mirror *mirror, stride_array view)
{
    stride_layout layout = layout_of(view);
    size_t size = stride_type_size(layout.type);
    uint64_t before = counters(view.session).bytes_read;
    char *got = malloc(layout.bytes);
    assert_ok(view.session, stride_read(view, got, layout.bytes));
    int64_t right = 0;
    while (right < layout.count &&
           !memcmp(got + (size_t)right * size, element(mirror, &layout, right), size))
        right++;
    cr_expect_eq(right, layout.count, "element %ld of %ld of %s is wrong", right, layout.count,
                 stride_type_name(layout.type));
    free(got);
    return counters(view.session).bytes_read - before;
}

/* Only the view's bytes travel, each way, and the rest of the base is left alone. */
static void check_both_ways(struct mirror *mirror, stride_array view)
{
    stride_session *s = view.session;
    stride_layout layout = layout_of(view);
    size_t size = stride_type_size(layout.type);
    cr_expect_eq(check_read(mirror, view), layout.bytes);

    uint64_t before = counters(s).bytes_written;
    char *data = noise(layout.bytes), *whole = malloc(mirror->size);
    assert_ok(s, stride_write(view, data, layout.bytes));
    for (int64_t i = 0; i < layout.count; i++)
        memcpy(element(mirror, &layout, i), data + (size_t)i * size, size);
    free(data);
    assert_ok(s, stride_read(mirror->array, whole, mirror->size));
    cr_expect(!memcmp(whole, mirror->bytes, mirror->size), "after a write of %ld of %s",
              layout.count, stride_type_name(layout.type));
    cr_expect_eq(counters(s).bytes_written - before, layout.bytes);
    free(whole);
}

EVERY_DEVICE(transfers, reversed_and_stepped_views_of_every_element_size_need_no_launch)
{
    static const stride_type types[] = {STRIDE_U8, STRIDE_F16, STRIDE_F32, STRIDE_I64, STRIDE_C128};
    static const char *const slices[] = {":", "::-1", "30:2:-2", "3::7", "::-85", "9:200", "-1"};
    for (int t = 0; t < LENGTH(types); t++) {
        stride_session *s = open_on(target);
        struct mirror x = mirror_new(s, types[t], STRIDE_SHAPE(256));
        for (int i = 0; i < LENGTH(slices); i++)
            check_both_ways(&x, stride_at(x.array, "%s", slices[i]));
        cr_expect_eq(counters(s).jobs, 0);
        mirror_close(&x);
    }
}

ON_TARGETS(transfers, a_reversed_stepped_view_needs_no_second_device_array, INTERPRETER,
           CUDA_STAND_IN)
{
    struct daemon daemon;
    /* The array takes all the memory that there is. */
    process_start_daemon(&daemon, target, WORDS("--memory-limit", "256"), NULL);
    struct mirror x = mirror_new(process_connect(&daemon), STRIDE_F64, STRIDE_SHAPE(32));
    check_both_ways(&x, stride_at(x.array, "30:2:-2"));
    check_both_ways(&x, stride_at(x.array, "::-1"));
    mirror_close(&x);
    process_stop_daemon(&daemon);
}

EVERY_DEVICE(transfers, transposed_views_and_blocks_need_no_launch)
{
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_F32, STRIDE_SHAPE(4, 16, 32));
    stride_array turned = stride_permute_dims(x.array, STRIDE_AXES(2, 0, 1));
    check_both_ways(&x, turned);
    check_both_ways(&x, stride_flip(turned, STRIDE_AXES(0, 2)));
    check_both_ways(&x, stride_at(turned, "3:-3, ::-2, 5:"));
    check_both_ways(&x, stride_at(x.array, "..., -1"));
    check_both_ways(&x, stride_at(x.array, "-1, ::-3, ::5"));
    cr_expect_eq(counters(s).jobs, 0);
    mirror_close(&x);
}

EVERY_DEVICE(transfers, a_sparse_view_does_not_drag_its_base_along)
{
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_I16, STRIDE_SHAPE(700, 1000));
    check_both_ways(&x, stride_at(x.array, "::-100, ::100"));
    check_both_ways(&x, stride_at(x.array, "::-8, ::8"));
    mirror_close(&x);
}

EVERY_DEVICE(transfers, a_broadcast_element_travels_once)
{
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_F64, STRIDE_SHAPE(5, 1, 6, 1));
    stride_array wide =
        stride_broadcast_to(stride_at(x.array, "::-1"), STRIDE_SHAPE(2, 5, 7, 6, 3));
    cr_expect_eq(check_read(&x, wide), x.size);
    cr_expect_eq(check_read(&x, stride_at(wide, ":, 1, :, 2")), sizeof(double));
    cr_expect_eq(counters(s).jobs, 0);
    mirror_close(&x);
}

EVERY_DEVICE(transfers, sliding_windows_can_be_read)
{
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_I16, STRIDE_SHAPE(1000));
    stride_array windows = stride_sliding_windows(stride_at(x.array, "99::-1"), 0, 7);
    cr_expect_leq(check_read(&x, windows), layout_of(windows).bytes);
    check_both_ways(&x, stride_at(windows, "::7"));
    mirror_close(&x);
}

EVERY_DEVICE(transfers, large_views_travel_in_pieces)
{
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_C128, STRIDE_SHAPE(3, 70001));
    check_both_ways(&x, x.array);
    check_both_ways(&x, stride_matrix_transpose(stride_at(x.array, "::-1")));
    check_both_ways(&x, stride_at(x.array, "::2, :0:-1"));
    check_both_ways(&x, stride_at(stride_reshape(x.array, STRIDE_SHAPE(-1, 3)), ":, 1:"));
    stride_array twice = stride_broadcast_to(stride_at(x.array, "0"), STRIDE_SHAPE(2, 70001));
    cr_expect_eq(check_read(&x, twice), x.size / 3);
    mirror_close(&x);
}

ON_TARGETS(transfers, random_views_match_a_plain_loop, INTERPRETER, INTERPRETER_GPU_SHAPE)
{
    uint64_t seed = 7;
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_U16, STRIDE_SHAPE(5, 6, 7, 8));
    for (int round = 0; round < 100; round++) {
        stride_slice slices[4];
        stride_list order = STRIDE_AXES(0, 1, 2, 3);
        for (int k = 0; k < 4; k++) {
            int64_t step = (1 + random_below(&seed, 3) / 2) * (random_below(&seed, 2) ? 1 : -1),
                    start = random_below(&seed, 2) ? STRIDE_OPEN : random_below(&seed, 5),
                    other = random_below(&seed, k + 1);
            slices[k] = (stride_slice){STRIDE_SLICE, start, STRIDE_OPEN, step};
            order.values[k] = order.values[other];
            order.values[other] = k;
        }
        check_both_ways(&x, stride_permute_dims(stride_index(x.array, slices, 4), order));
    }
    mirror_close(&x);
}

Test(transfers, writes_and_operations_keep_their_order)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = counting(s, STRIDE_SHAPE(3)), first = stride_add(x, 10);
    assert_ok(s, stride_write(x, (int32_t[]){4, 5, 6}, 12));
    stride_array second = stride_add(x, 10);
    stride_assign(stride_at(x, ":2"), 0);
    assert_ok(s, stride_write(stride_at(x, "1:"), (int32_t[]){7, 8}, 8));
    expect_values(first, 10, 11, 12);
    expect_values(second, 14, 15, 16);
    expect_values(x, 0, 7, 8);
    close_checked(s);
}

Test(transfers, a_buffer_of_the_wrong_size_is_refused)
{
    int32_t data[4] = {9, 9, 9, 9};
    stride_session *s = open_on(INTERPRETER);
    stride_array x = counting(s, STRIDE_SHAPE(3));
    expect_error(s, stride_read(x, data, 11), STRIDE_ERROR_VALUE,
                 "read: int32 (3,) needs 12 bytes, and the buffer has 11");
    expect_error(s, stride_read(x, NULL, 12), STRIDE_ERROR_VALUE, "the buffer has 0");
    expect_error(s, stride_wait(stride_read_async(x, data, 1)), STRIDE_ERROR_VALUE, "has 1");
    assert_ok(s, stride_read(x, data, sizeof data));
    cr_expect_arr_eq(data, ((int32_t[]){0, 1, 2, 9}), sizeof data);
    expect_error(s, stride_write(x, data, 16), STRIDE_ERROR_VALUE, "takes 12 bytes, not 16");
    stride_close(s);
}

EVERY_DEVICE(transfers, a_polled_read_sees_the_array_as_it_was)
{
    stride_session *s = open_on(target);
    struct mirror x = mirror_new(s, STRIDE_U8, STRIDE_SHAPE(5000000));
    char *got = malloc(x.size);
    stride_ticket *ticket = stride_read_async(x.array, got, x.size);
    assert_ok(s, stride_write(stride_at(x.array, "-4:"), "late", 4));
    stride_free(x.array);
    assert_ok(s, stride_flush(s));
    while (!stride_ready(ticket))
        cr_assert_eq(poll(&(struct pollfd){stride_descriptor(s), POLLIN}, 1, 60000), 1);
    cr_expect(!memcmp(got, x.bytes, x.size));
    assert_ok(s, stride_wait(ticket));
    free(got);
    mirror_close(&x);
}

/* Far more than the sockets and the daemon's queues hold, in both directions. */
EVERY_DEVICE(transfers, many_outstanding_reads_among_writes_do_not_deadlock)
{
    enum { READS = 200, N = 1 << 16 };
    static int32_t data[N];
    stride_ticket *tickets[READS];
    stride_session *s = open_on(target);
    int32_t (*got)[N] = malloc(READS * sizeof *got);
    stride_array x = counting(s, STRIDE_SHAPE(N));
    for (int i = 0; i < READS; i++) {
        data[0] = data[N - 1] = i;
        assert_ok(s, stride_write(x, data, sizeof data));
        tickets[i] = stride_read_async(x, got[i], sizeof got[i]);
    }
    for (int i = READS - 1; i >= 0; i--) {
        assert_ok(s, stride_wait(tickets[i]));
        cr_expect(got[i][0] == i && got[i][N - 1] == i);
    }
    free(got);
    close_checked(s);
}

/* Event loops such as libuv do this to what they poll. */
Test(transfers, reads_still_wait_if_the_descriptor_is_made_non_blocking)
{
    stride_session *s = open_on(INTERPRETER);
    cr_assert(!fcntl(stride_descriptor(s), F_SETFL, O_NONBLOCK));
    struct mirror x = mirror_new(s, STRIDE_C128, STRIDE_SHAPE(200000));
    check_both_ways(&x, x.array);
    mirror_close(&x);
}

Test(transfers, closing_a_session_leaves_the_buffer_of_an_unfinished_read_alone)
{
    stride_session *s = open_on(INTERPRETER);
    stride_array x = counting(s, STRIDE_SHAPE(1));
    int32_t got = -1;
    cr_assert(stride_read_async(x, &got, sizeof got));
    stride_close(s);
    cr_expect_eq(got, -1);
}

Test(transfers, an_asynchronous_read_may_be_larger_than_the_shared_memory)
{
    stride_session *s = open_on(INTERPRETER);
    struct mirror x = mirror_new(s, STRIDE_U64, STRIDE_SHAPE(9000001));
    char *got = malloc(x.size);
    assert_ok(s, stride_wait(stride_read_async(x.array, got, x.size)));
    cr_expect(!memcmp(got, x.bytes, x.size));
    free(got);
    mirror_close(&x);
}

/* Small payloads go round the staging ring more than once. */
Test(transfers, a_gpu_copies_to_and_from_pinned_memory_alone)
{
    struct daemon daemon;
    process_start_daemon(&daemon, CUDA_STAND_IN, NULL, "STAND_IN_PINNED_ONLY=1");
    struct mirror x = mirror_new(process_connect(&daemon), STRIDE_U64, STRIDE_SHAPE(300001));
    struct mirror small = mirror_new(x.array.session, STRIDE_U64, STRIDE_SHAPE(3, 1300));
    check_both_ways(&x, x.array);
    for (int i = 0; i < 300; i++)
        check_both_ways(&small, stride_at(small.array, ":, %d:", i));
    free(small.bytes);
    mirror_close(&x);
    process_stop_daemon(&daemon);
}
