/* tests/protocol.c: what a faulty client may send. Each test has its own daemon, and a bystander
 * there that must notice nothing. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/descriptor.h"
#include "proto/operations.h"
#include "proto/slots.h"
#include "tests/support/handles.h"
#include "tests/support/number.h"
#include "tests/support/process.h"
#include "tests/support/raw.h"

#define I32 STRIDE__TYPE__I32
#define LAYOUT(...) MESSAGE(Layout, layout, __VA_ARGS__)
/* Layout number 0, of int32. */
#define VECTOR(length, stride) \
    LAYOUT(.type = I32, REPEATED(shape, int64_t, length), REPEATED(strides, int64_t, stride))
#define OPERATE(...) raw_operate(raw, MESSAGE(Operation, operation, __VA_ARGS__))
#define OPERANDS(...) REPEATED(operands, uint64_t, __VA_ARGS__)
#define DEFINING(...) REPEATED(layouts, Stride__Layout *, __VA_ARGS__)

static const int32_t four[] = {10, 11, 12, 13};
static struct daemon own;
static stride_array bystander;
/* Its handle 1 holds `four`, and its layout 0 is of all that. */
static struct raw *raw;

static void upload(uint32_t handle, int type, uint64_t count, uint64_t start, uint32_t size)
{
    Stride__Upload *piece = MESSAGE(Upload, upload, .handle = handle, .type = (Stride__Type)type,
                                    .count = count, .start = start);
    raw_send(raw, REQUEST(UPLOAD, .payload = size, .upload = piece), four);
}

static void write_view(uint32_t handle, uint64_t offset, Stride__Layout *layout, uint32_t size)
{
    Stride__Transfer *view =
        MESSAGE(Transfer, transfer, .handle = handle, .offset = offset, .layout = layout);
    raw_send(raw, REQUEST(WRITE, .payload = size, .write = view), four);
}

static void reopen(void)
{
    if (raw)
        raw_close(raw);
    raw = raw_open(own.url);
    upload(1, I32, 4, 0, sizeof four);
    OPERATE(DEFINING(VECTOR(4, 1)));
}

static void begin(void)
{
    process_start_daemon(&own, INTERPRETER, WORDS("--memory-limit", "8M"), NULL);
    bystander = counting(process_connect(&own), STRIDE_SHAPE(3));
    assert_ok(bystander.session, stride_sync(bystander.session));
    reopen();
}

/* The faulty client leaves, and its memory with it. */
static void finish(void)
{
    raw_close(raw);
    assert_eventually(counters(bystander.session).memory_used == 256);
    expect_values(stride_add(bystander, 1), 1, 2, 3);
    close_checked(bystander.session);
    process_stop_daemon(&own);
}

TestSuite(protocol, .init = begin);

static void expect_reply(const Stride__Reply *reply, bool fatal, int status, const char *text)
{
    cr_assert(reply && reply->error, "no error came for \"%s\"", text);
    cr_expect(reply->fatal == fatal && (int)reply->error->status == status && !reply->payload &&
                  strstr(reply->error->message, text),
              "status %d, with \"%s\", and not \"%s\"", reply->error->status, reply->error->message,
              text);
}

static void expect_dismissal(const char *text)
{
    expect_reply(raw_receive(raw), true, ERR(PROTOCOL), text);
    cr_expect_null(raw_receive(raw));
    reopen();
}

static void expect_four(uint32_t handle)
{
    const Stride__Reply *reply = raw_read(raw, handle, 0, VECTOR(4, 1));
    cr_assert(reply && reply->payload == sizeof four);
    cr_expect_arr_eq(raw->payload, four, sizeof four);
}

/* Handle 2 was to be created, and can only be freed. */
static void expect_no_result(int status, const char *text)
{
    expect_reply(raw_read(raw, 2, 0, VECTOR(1, 1)), false, status, text);
    OPERATE(REPEATED(frees, uint32_t, 2));
}

Test(protocol, a_malformed_or_oversized_frame_ends_only_its_session)
{
    raw_send_bytes(raw, "\3\0\0\0\xff\xff\xff", 7);
    expect_dismissal("a message of 3 bytes is not a valid stride.Request");
    raw_send_bytes(raw, "\0\0\0\0", 4);
    expect_dismissal("no known kind");
    raw_send_bytes(raw, &(uint32_t){MAX_MESSAGE + 1}, 4);
    expect_dismissal("a message of 262145 bytes is over the limit of 262144");
    raw_send_bytes(raw, &(uint32_t){UINT32_MAX}, 4);
    expect_dismissal("4294967295 bytes");
    raw_send(raw, REQUEST(UPLOAD, .payload = MAX_PAYLOAD + 1, .upload = MESSAGE(Upload, upload)),
             NULL);
    expect_dismissal("a payload of 4194305 bytes is over the limit of 4194304");
    raw_send(raw, REQUEST(SYNC, .payload = 4, .sync = MESSAGE(Sync, sync)), four);
    expect_dismissal("a payload of 4 bytes is over the limit of 0");
    finish();
}

Test(protocol, a_message_that_swells_when_unpacked_is_refused)
{
    static Stride__Operation *list[100000];
    Stride__Operation *nothing = MESSAGE(Operation, operation);
    for (int i = 0; i < LENGTH(list); i++)
        list[i] = nothing;
    Stride__Operations *all = MESSAGE(Operations, operations, .n_list = LENGTH(list), .list = list);
    raw_send(raw, REQUEST(OPERATIONS, .operations = all), NULL);
    expect_dismissal("unpacks to over");
    finish();
}

Test(protocol, a_client_may_leave_or_stall_at_any_byte)
{
    struct bytes frame = {0};
    struct error err;
    Stride__Upload *piece = MESSAGE(Upload, upload, .handle = 1, .type = I32, .count = 4);
    cr_assert(
        !frame_put(&frame, &REQUEST(UPLOAD, .payload = sizeof four, .upload = piece)->base, &err));
    memcpy(bytes_reserve(&frame, sizeof four), four, sizeof four);
    for (size_t cut = 1; cut < frame.end + sizeof four; cut++) {
        struct raw *leaver = raw_open(own.url);
        raw_send_bytes(leaver, frame.data, cut);
        raw_send_bytes(raw, frame.data, cut);
        expect_values(bystander, 0, 1, 2);
        raw_close(leaver);
        raw_send_bytes(raw, frame.data + cut, frame.end + sizeof four - cut);
        expect_four(1);
    }
    bytes_free(&frame);
    finish();
}

Test(protocol, a_session_starts_with_one_hello_of_our_version)
{
    Stride__Request *hello = REQUEST(HELLO, .hello = MESSAGE(Hello, hello, .version = 7));
    raw_send(raw, hello, NULL);
    expect_dismissal("the first request must be a Hello, and no other may be");
    raw_close(raw);
    raw = raw_dial(own.url);
    raw_send(raw, hello, NULL);
    expect_dismissal("the client speaks version 7 of the protocol, and the daemon version 1");
    raw_close(raw);
    raw = raw_dial(own.url);
    expect_reply(raw_sync(raw), true, ERR(PROTOCOL), "must be a Hello");
    finish();
}

Test(protocol, a_bad_operation_marks_its_result)
{
    OPERATE(.code = 1234, .result = 2);
    expect_no_result(ERR(VALUE), "unknown operation 1234");
    OPERATE(.code = OP(ADD), .result = 2, OPERANDS(1, 0, 0));
    expect_no_result(ERR(VALUE), "add: takes 2 operands, not 1");
    OPERATE(.code = OP(ADD), .result = 2, OPERANDS(1, 0, 0, 1));
    expect_no_result(ERR(VALUE), "4 numbers");
    OPERATE(.code = OP(ADD), .result = 2, OPERANDS(1, 0, 0, 0, 0, STRIDE_C128),
            REPEATED(scalars, uint64_t, 1));
    expect_no_result(ERR(VALUE), "more than the 1 words given");
    OPERATE(.code = OP(ADD), .result = 2, OPERANDS(1, 0, 0, 0, 0, 77),
            REPEATED(scalars, uint64_t, 1));
    expect_no_result(ERR(TYPE), "a scalar cannot have type 77");
    OPERATE(.code = OP(ASTYPE), .result = 2, .type = 14, OPERANDS(1, 0, 0));
    expect_no_result(ERR(TYPE), "unknown element type 14");
    OPERATE(.code = OP(SUM), .result = 2, OPERANDS(1, 0, 0), REPEATED(parameters, int64_t, 2));
    expect_no_result(ERR(VALUE), "a mask over 1 axes");
    OPERATE(.code = OP(IOTA), .result = 2, REPEATED(parameters, int64_t, INT64_MAX));
    expect_no_result(ERR(RANGE), "(9223372036854775807,) is over the limit");

    OPERATE(.code = 1234, .result = 2);
    OPERATE(.code = OP(ABS), .result = 3, OPERANDS(2, 0, 0));
    expect_reply(raw_read(raw, 3, 0, VECTOR(4, 1)), false, ERR(VALUE), "unknown operation 1234");
    expect_four(1);
    cr_expect(raw_sync(raw)->counters);
    finish();
}

/* Its output is a new array of four, as handle 2. */
#define PROCEDURE(...)                     \
    do {                                   \
        upload(2, I32, 4, 0, sizeof four); \
        OPERATE(__VA_ARGS__);              \
    } while (0)
#define PARAMETERS(...) REPEATED(parameters, int64_t, __VA_ARGS__)

Test(protocol, a_bad_procedure_marks_its_outputs)
{
    PROCEDURE(.code = OP(CUMULATIVE_SUM), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0),
              PARAMETERS(1, 0));
    expect_no_result(ERR(INDEX), "cumulative_sum: axis 1 is not one of shape (4,)");
    PROCEDURE(.code = OP(CUMULATIVE_SUM), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0),
              PARAMETERS(0, SCAN_IS(SEGMENTED)));
    expect_no_result(ERR(VALUE), "2 operands do not suit the options 2");
    PROCEDURE(.code = OP(SCAN), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0), PARAMETERS(0, 0));
    expect_no_result(ERR(VALUE), "the source text is empty");
    PROCEDURE(.code = OP(SOLVE_TRIDIAGONAL), .outputs = 1,
              OPERANDS(2, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0), PARAMETERS(0));
    expect_no_result(ERR(TYPE), "the solution cannot be int32");
    PROCEDURE(.code = OP(TAKE), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0, 0, 0, STRIDE_I64),
              REPEATED(scalars, uint64_t, 1), PARAMETERS(-1));
    expect_no_result(ERR(TYPE), "operand 2 must be an array");
    PROCEDURE(.code = OP(TAKE), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0, 1, 0, 0), PARAMETERS(1));
    expect_no_result(ERR(VALUE), "has no indices, nor a match");
    PROCEDURE(.code = OP(MATMUL), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0, 1, 0, 0));
    expect_no_result(ERR(TYPE), "a type from float32 up");
    PROCEDURE(.code = OP(CSR_PRODUCT), .outputs = 1,
              OPERANDS(2, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0));
    expect_no_result(ERR(VALUE), "must be matrices");
    /* The declarations say that it writes handle 1, which the client has not said. */
    PROCEDURE(.code = OP(KERNEL), .outputs = 1, OPERANDS(2, 0, 0, 1, 0, 0), PARAMETERS(1, 0),
              .script =
                  MESSAGE(Script, script, .name = "k", .text = ";", .parameters = "in a, out x"));
    expect_no_result(ERR(VALUE), "k: needs 2 parameters, and 0x2 as its outputs");
    OPERATE(.code = OP(CUMULATIVE_MAX), .outputs = UINT32_MAX, OPERANDS(77, 0, 0));
    expect_reply(raw_sync(raw), false, ERR(HANDLE), "77");
    expect_four(1);
    finish();
}

Test(protocol, a_view_outside_its_base_is_named)
{
    OPERATE(.code = OP(ABS), .result = 2, OPERANDS(1, 1, 0));
    expect_no_result(ERR(INDEX), "abs: the view int32 (4,), offset 1, strides (1,) reaches element "
                                 "4 of a base of 4");
    OPERATE(.code = OP(ABS), .result = 2, OPERANDS(1, 1UL << 63, 0));
    expect_no_result(ERR(RANGE), "9223372036854775808");
    expect_reply(raw_read(raw, 1, 2, VECTOR(4, -1)), false, ERR(INDEX), "element -1 of a base");
    expect_reply(raw_read(raw, 1, 0, VECTOR(5, 1L << 62)), false, ERR(RANGE),
                 "strides (4611686018427387904,)");
    expect_reply(raw_read(raw, 1, 0, VECTOR(1L << 40, 0)), false, ERR(RANGE),
                 "4398046511104 bytes, over the limit of 4194304");
    expect_four(1);
    OPERATE(.code = OP(ASSIGN), OPERANDS(1, 9, 0, 1, 0, 0));
    expect_reply(raw_read(raw, 1, 0, VECTOR(4, 1)), false, ERR(INDEX), "assign: the view");
    finish();
}

Test(protocol, a_stale_or_misnumbered_handle_is_named)
{
    OPERATE(.code = OP(ABS), .result = 2, OPERANDS((1UL << 32) + 1, 0, 0));
    expect_no_result(ERR(HANDLE), "handle 4294967297 was freed, or never created");
    expect_reply(raw_read(raw, 2, 0, VECTOR(4, 1)), false, ERR(HANDLE), "read: handle 2 was freed");
    OPERATE(REPEATED(frees, uint32_t, 2));
    expect_reply(raw_sync(raw), false, ERR(HANDLE), "free: handle 2");
    OPERATE(.code = OP(ABS), .result = 9, OPERANDS(1, 0, 0));
    expect_reply(raw_sync(raw), false, ERR(HANDLE), "must be from 1 to 3, not 9");
    OPERATE(.code = OP(NEGATIVE), .result = 1, OPERANDS(1, 0, 0));
    expect_reply(raw_read(raw, 1, 0, VECTOR(4, 1)), false, ERR(HANDLE), "handle 1 is in use");
    write_view(5, 0, VECTOR(4, 1), sizeof four);
    expect_reply(raw_sync(raw), false, ERR(HANDLE), "write: handle 5");
    expect_four(1);
    finish();
}

Test(protocol, a_bad_layout_is_named_and_defines_nothing)
{
    static int64_t ones[17] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const struct {
        Stride__Layout *layout;
        int status;
        const char *text;
    } cases[] = {
        {LAYOUT(.type = 50), ERR(TYPE), "unknown element type 50"},
        {LAYOUT(.type = STRIDE__TYPE__F64), ERR(TYPE), "handle 1 holds int32, not float64"},
        {LAYOUT(REPEATED(shape, int64_t, 4)), ERR(VALUE), "1 lengths and 0 strides"},
        {LAYOUT(.shape = ones, .n_shape = 17, .strides = ones, .n_strides = 17), ERR(RANGE),
         "17 axes"},
        {LAYOUT(REPEATED(shape, int64_t, 1L << 32, 1L << 32), REPEATED(strides, int64_t, 0, 0)),
         ERR(RANGE), "(4294967296, 4294967296)"},
        {VECTOR(-4, 1), ERR(VALUE), "(-4,) has a negative length"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        OPERATE(DEFINING(cases[i].layout), .code = OP(ABS), .result = 2, OPERANDS(1, 0, 0));
        expect_no_result(cases[i].status, cases[i].text);
        expect_reply(raw_read(raw, 1, 0, cases[i].layout), false, cases[i].status, cases[i].text);
    }
    OPERATE(.code = OP(ABS), .result = 2, OPERANDS(1, 0, 0));
    expect_no_result(ERR(VALUE), "layout 0 is not defined");
    OPERATE(DEFINING(LAYOUT(.number = MAX_LAYOUTS)));
    expect_reply(raw_sync(raw), false, ERR(RANGE), "layout number 4096");
    expect_reply(raw_read(raw, 1, 0, NULL), false, ERR(VALUE), "the layout is missing");
    finish();
}

Test(protocol, a_bad_upload_or_write_marks_its_base_and_its_payload_is_skipped)
{
    upload(2, 50, 4, 0, 16);
    expect_no_result(ERR(TYPE), "upload: unknown element type 50");
    upload(2, I32, 1UL << 62, 0, 16);
    expect_no_result(ERR(RANGE), "4611686018427387904");
    upload(2, I32, 4, 0, 8);
    expect_no_result(ERR(HANDLE), "the upload of handle 2 lacks 2 elements");
    upload(2, I32, 2, 0, 16);
    expect_reply(raw_sync(raw), false, ERR(VALUE),
                 "16 bytes at element 0 do not continue handle 2");
    upload(2, I32, 4, 0, 3);
    expect_reply(raw_sync(raw), false, ERR(VALUE), "3 bytes");
    upload(2, I32, 4, 0, 8);
    upload(2, I32, 4, 3, 4);
    upload(2, I32, 4, 2, 8);
    expect_no_result(ERR(VALUE), "at element 3 do not continue handle 2, which has 2 of 4 int32");
    upload(0, I32, 4, 0, 16);
    expect_reply(raw_sync(raw), false, ERR(HANDLE), "not 0");

    upload(2, I32, 4, 0, 16);
    write_view(2, 0, VECTOR(4, 1), 12);
    expect_no_result(ERR(VALUE), "write: 12 bytes were sent for the view int32 (4,)");
    upload(2, I32, 4, 0, 16);
    write_view(2, 0, VECTOR(4, 0), 16);
    expect_no_result(ERR(VALUE), "overlaps itself");
    expect_four(1);
    finish();
}

Test(protocol, a_view_with_falling_strides_can_be_written_and_read)
{
    write_view(1, 3, VECTOR(4, -1), sizeof four);
    cr_assert_eq(raw_read(raw, 1, 3, VECTOR(2, -2))->payload, 8);
    cr_expect_arr_eq(raw->payload, ((int32_t[]){10, 12}), 8);
    finish();
}

Test(protocol, a_client_that_never_reads_is_no_longer_read)
{
    struct bytes frames = {0};
    struct error err;
    Stride__Transfer *view = MESSAGE(Transfer, transfer, .handle = 1, .layout = VECTOR(1 << 14, 0));
    for (int i = 0; i < 1000; i++)
        cr_assert(!frame_put(&frames, &REQUEST(READ, .read = view)->base, &err));
    size_t sent = 0;
    for (int refusals = 0; refusals < 20;) {
        size_t start = sent % frames.end;
        ssize_t size = send(raw->fd, frames.data + start, frames.end - start, MSG_DONTWAIT);
        cr_assert((size > 0 || errno == EAGAIN) && sent < 16 << 20);
        sent += size > 0 ? (size_t)size : 0;
        refusals = size > 0 ? 0 : refusals + 1;
        expect_values(bystander, 0, 1, 2);
    }
    /* What its socket and its pipeline hold is a few MiB of the gigabytes that it has asked for. */
    assert_eventually(counters(bystander.session).memory_used == 512);
    bytes_free(&frames);
    finish();
}

/* Mostly plausible, so that a fair share gets past the checks. */
static int64_t any_number(uint64_t *seed, int64_t usual_bound)
{
    static const int64_t odd[] = {-1, -2, 17, 4096, 1L << 49, INT64_MAX, INT64_MIN};
    return random_below(seed, 40) ? random_below(seed, usual_bound)
                                  : odd[random_below(seed, LENGTH(odd))];
}

static Stride__Layout *any_layout(uint64_t *seed)
{
    static int64_t shape[3], strides[3];
    static Stride__Layout layout;
    size_t rank = (size_t)random_below(seed, 4);
    for (size_t k = 0; k < rank; k++) {
        shape[k] = random_below(seed, 10) ? 1 + random_below(seed, 2) : any_number(seed, 4);
        strides[k] = any_number(seed, 3);
    }
    layout = *LAYOUT(.number = (uint32_t)any_number(seed, 3), .type = I32, .n_shape = rank,
                     .shape = shape, .n_strides = rank, .strides = strides);
    return &layout;
}

static void send_any_operation(uint64_t *seed, uint32_t result)
{
    uint64_t operands[12], scalars[6];
    int64_t parameters[3];
    int code = (int)any_number(seed, random_below(seed, 2) ? OP(ROLL) + 1 : OP(WHERE) + 1);
    const struct op_info *op = op_find(code);
    size_t count = (size_t)(op && random_below(seed, 10) ? op->arity : random_below(seed, 5));
    for (uint64_t *words = operands; words < operands + 3 * count; words += 3) {
        words[0] = (uint64_t)any_number(seed, 4);
        words[1] = (uint64_t)any_number(seed, 2);
        words[2] = words[0] ? (uint64_t)any_number(seed, 3) : random_below(seed, 2) ? 4 : 11;
    }
    for (int i = 0; i < LENGTH(scalars); i++) {
        scalars[i] = random_below(seed, 4) ? (uint64_t)any_number(seed, 4) : random_bits(seed);
        parameters[i / 2] = any_number(seed, 3);
    }
    Stride__Layout *layout = any_layout(seed);
    OPERATE(.layouts = &layout, .n_layouts = !random_below(seed, 3), .code = (Stride__Opcode)code,
            .result = result, .operands = operands, .n_operands = 3 * count, .scalars = scalars,
            .n_scalars = 6, .type = (Stride__Type)any_number(seed, EVERY_TYPE),
            .parameters = parameters, .n_parameters = (size_t)(1 + random_below(seed, 5) / 2));
}

Test(protocol, well_framed_nonsense_is_answered_and_never_fatal)
{
    uint64_t seed = 1;
    int answers[2] = {0};
    for (int round = 0; round < 3000; round++) {
        for (uint32_t handle = 1; handle <= 3; handle++)
            upload(handle, I32, 4, 0, sizeof four);
        OPERATE(REPEATED(frees, uint32_t, 3));
        send_any_operation(&seed, 3);
        send_any_operation(&seed, 4);
        if (!random_below(&seed, 4))
            write_view((uint32_t)any_number(&seed, 5), (uint64_t)any_number(&seed, 2),
                       any_layout(&seed), 4U << random_below(&seed, 3));
        uint32_t handle = (uint32_t)any_number(&seed, 5);
        const Stride__Reply *reply =
            random_below(&seed, 2) ? raw_read(raw, handle, 0, any_layout(&seed)) : raw_sync(raw);
        cr_assert(reply && !reply->fatal && (!reply->error || *reply->error->message), "round %d",
                  round);
        answers[!reply->error]++;
        OPERATE(REPEATED(frees, uint32_t, 4));
        raw_sync(raw);
    }
    cr_expect(answers[0] > 100 && answers[1] > 100, "%d errors, %d answers", answers[0],
              answers[1]);
    cr_expect_gt(raw_sync(raw)->counters->jobs, 100);
    finish();
}

/* Returns whether the daemon takes the memory, and closes it. */
static bool greet_with(int memory)
{
    struct bytes frame = {0};
    struct error err;
    raw_close(raw);
    raw = raw_dial(own.url);
    Stride__Request *hello =
        REQUEST(HELLO, .hello = MESSAGE(Hello, hello, .version = PROTOCOL_VERSION));
    cr_assert(!frame_put(&frame, &hello->base, &err));
    cr_assert_gt(descriptor_send(raw->fd, frame.data, frame.end, memory, 0), 0);
    bytes_free(&frame);
    close(memory);
    return raw_receive(raw)->welcome->shares;
}

static void upload_from(uint32_t slot, uint32_t size)
{
    Stride__Upload *piece = MESSAGE(Upload, upload, .handle = 1, .type = I32, .count = 1 << 20);
    raw_send(raw, REQUEST(UPLOAD, .upload = piece, .slot = slot, .payload = size), NULL);
}

Test(protocol, shared_memory_must_be_sealed_and_payloads_stay_within_their_slots)
{
    for (int sealed = 0; sealed < 2; sealed++) {
        int memory = memfd_create("test", MFD_ALLOW_SEALING);
        cr_assert(!ftruncate(memory, SLOT_COUNT * SLOT_BYTES - sealed) &&
                  !fcntl(memory, F_ADD_SEALS, sealed ? F_SEAL_SHRINK : 0));
        cr_expect(!greet_with(memory));
    }
    upload_from(1, 4);
    expect_reply(raw_receive(raw), true, ERR(PROTOCOL), "can have no slot 1");
    cr_assert(greet_with(slots_create()));
    upload_from(SLOT_COUNT + 1, 4);
    expect_reply(raw_receive(raw), true, ERR(PROTOCOL), "can have no slot 65");
    cr_assert(greet_with(slots_create()));
    upload_from(SLOT_COUNT, SLOT_BYTES + 4);
    expect_reply(raw_receive(raw), true, ERR(PROTOCOL), "is over the limit");

    cr_assert(greet_with(slots_create()));
    upload(1, I32, 4, 0, sizeof four);
    Stride__Transfer *wide = MESSAGE(Transfer, transfer, .handle = 1, .layout = VECTOR(1 << 19, 0));
    raw_send(raw, REQUEST(READ, .read = wide, .slot = SLOT_COUNT), NULL);
    expect_reply(raw_receive(raw), false, ERR(RANGE), "over the limit of 1048576");
    cr_expect_eq(raw_receive(raw)->released, SLOT_COUNT);
}
