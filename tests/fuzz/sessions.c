/* fuzz/sessions.c: well-framed requests, whose numbers are mostly small enough to make sense. */
#include "proto/names.h"
#include "proto/operations.h"
#include "proto/view.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/host.h"
#include "tests/support/raw.h"

enum { MOST_OPERANDS = 6, BASE_ELEMENTS = 120 };

static const uint8_t *next, *end;
static struct bytes stream;

static unsigned byte(void)
{
    return next < end ? *next++ : 0;
}

static int64_t number(void)
{
    static const int64_t extremes[] = {INT64_MAX, INT64_MIN,        MAX_ELEMENTS, -MAX_ELEMENTS,
                                       INT32_MAX, INT64_C(1) << 32, 1 << 24,      40000};
    int value = (int)byte();
    return value < 200 ? value % 50 : value < 248 ? 199 - value : extremes[value - 248];
}

static void put(Stride__Request *request)
{
    struct error err;
    require(!frame_put(&stream, &request->base, &err));
    memset(bytes_reserve(&stream, request->payload + 1), 3, request->payload);
    stream.end += request->payload;
}

static Stride__Layout *any_layout(Stride__Type type)
{
    static int64_t shape[MAX_RANK + 1], strides[MAX_RANK + 1];
    static Stride__Layout layout;
    unsigned choice = byte();
    size_t rank = choice < 250 ? choice % 4 : MAX_RANK + choice % 2;
    for (size_t k = 0; k < rank; k++) {
        shape[k] = number();
        strides[k] = number();
    }
    layout = *MESSAGE(Layout, layout, .number = choice / 4 % 4, .type = type, .shape = shape,
                      .n_shape = rank, .strides = strides, .n_strides = rank);
    return &layout;
}

static void put_operation(Stride__Type type)
{
    static Stride__Script scripts[] = {
        {PROTOBUF_C_MESSAGE_INIT(&stride__script__descriptor), "k", "x(i) = a(i);", "out x, in a"},
        {PROTOBUF_C_MESSAGE_INIT(&stride__script__descriptor), "k", "a + b", ""},
        {PROTOBUF_C_MESSAGE_INIT(&stride__script__descriptor), "k", "k",
         "out i32 x, local s, f32 n"}};
    uint64_t operands[3 * MOST_OPERANDS], scalars[2 * MOST_OPERANDS];
    int64_t parameters[7];
    unsigned code = byte(), counts = byte(), flags = byte();
    Stride__Layout *layout = flags & 1 ? any_layout(type) : NULL;
    uint32_t freed = byte() % 8, result = byte() % 8;
    size_t count = counts % (MOST_OPERANDS + 1), parameter_count = counts / 32 % 8;
    for (size_t i = 0; i < count; i++) {
        unsigned operand = byte();
        operands[3 * i] = operand % 8;
        operands[3 * i + 1] = operand & 128 ? (uint64_t)number() : 0;
        operands[3 * i + 2] = operand / 8 % (operand % 8 ? 4 : 16);
        scalars[2 * i] = scalars[2 * i + 1] = operand % 8 ? 2 : (uint64_t)number();
    }
    for (size_t i = 0; i < parameter_count; i++)
        parameters[i] = number();
    Stride__Operation *operation =
        MESSAGE(Operation, operation, .layouts = &layout, .n_layouts = flags & 1,
                .code = (Stride__Opcode)code, .result = result, .operands = operands,
                .n_operands = 3 * count, .scalars = scalars, .n_scalars = 2 * count, .type = type,
                .parameters = parameters, .n_parameters = parameter_count, .frees = &freed,
                .n_frees = freed > 2,
                .outputs = code < OP(CUMULATIVE_SUM) ? 0
                           : flags & 2               ? 3
                                                     : 1,
                .script = flags / 4 % 4 ? &scripts[flags / 4 % 4 - 1] : NULL);
    put(REQUEST(OPERATIONS, .operations = MESSAGE(Operations, operations, .list = &operation,
                                                  .n_list = 1, .flush = flags > 240)));
}

static void put_request(Stride__Type type)
{
    unsigned kind = byte();
    if (kind % 16 > 3) {
        put_operation(kind > 240 ? (Stride__Type)(kind % 15) : type);
        return;
    }
    if (kind % 16 == 0) {
        put(REQUEST(SYNC, .sync = MESSAGE(Sync, sync, .cancel = kind > 200)));
        return;
    }
    uint64_t offset = (uint64_t)number();
    Stride__Transfer *view = MESSAGE(Transfer, transfer, .handle = kind / 16 % 8, .offset = offset,
                                     .layout = any_layout(type));
    if (kind % 16 == 1)
        put(REQUEST(READ, .read = view));
    else if (kind % 16 == 2)
        put(REQUEST(WRITE, .write = view, .payload = byte()));
    else
        put(REQUEST(KEPT, .kept = MESSAGE(Kept, kept, .action = (Stride__Kept__Action)(byte() % 5),
                                          .name = "x", .array = view)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    next = data;
    end = data + size;
    unsigned options = byte();
    Stride__Type type = (Stride__Type)(options % 16 % TYPE_COUNT);
    put(REQUEST(HELLO, .hello = MESSAGE(Hello, hello, .version = PROTOCOL_VERSION,
                                        .unfused = options > 250, .explain = options & 32,
                                        .gpu_shape = options & 16)));
    for (uint32_t handle = 1; handle <= 2; handle++)
        put(REQUEST(UPLOAD,
                    .upload = MESSAGE(Upload, upload, .handle = handle, .type = type,
                                      .count = BASE_ELEMENTS),
                    .payload = BASE_ELEMENTS * (uint32_t)type_info[type].size));
    while (next < end)
        put_request(type);
    put(REQUEST(SYNC, .sync = MESSAGE(Sync, sync)));
    host_serve(stream.data, stream.end);
    stream.end = 0;
    return 0;
}
