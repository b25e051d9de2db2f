/* proto/frame.c: the framing that stride.proto describes. */
#include "proto/frame.h"

#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the wire is little-endian");

/* protobuf-c can allocate 75 times a hostile message's size; real ones need under 20. */
enum { UNPACKED_CAP = 32 * MAX_MESSAGE };

uint8_t *bytes_reserve(struct bytes *bytes, size_t size)
{
    if (bytes->capacity - bytes->end >= size)
        return bytes->data + bytes->end;
    if (bytes->start) {
        memmove(bytes->data, bytes->data + bytes->start, bytes_size(bytes));
        bytes->end -= bytes->start;
        bytes->start = 0;
    }
    if (bytes->capacity - bytes->end < size) {
        size_t capacity = 2 * bytes->end + size;
        uint8_t *data = realloc(bytes->data, capacity);
        if (!data)
            return NULL;
        bytes->data = data;
        bytes->capacity = capacity;
    }
    return bytes->data + bytes->end;
}

size_t bytes_take(struct bytes *bytes, void *out, size_t size)
{
    if (size > bytes_size(bytes))
        size = bytes_size(bytes);
    if (out && size)
        memcpy(out, bytes->data + bytes->start, size);
    bytes->start += size;
    if (bytes->start == bytes->end)
        bytes->start = bytes->end = 0;
    return size;
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

int frame_put(struct bytes *out, const ProtobufCMessage *message, struct error *err)
{
    uint32_t length = (uint32_t)protobuf_c_message_get_packed_size(message);
    uint8_t *room = bytes_reserve(out, sizeof length + length);
    if (!room)
        return fail(err, ERR(MEMORY), "no host memory for a message of %u bytes", length);
    memcpy(room, &length, sizeof length);
    out->end += sizeof length + protobuf_c_message_pack(message, room + sizeof length);
    return 0;
}

static void *unpack_alloc(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void unpack_free(void *arena, void *pointer)
{
    (void)arena;
    (void)pointer;
}

int frame_take(struct bytes *in, const ProtobufCMessageDescriptor *descriptor, struct arena *arena,
               ProtobufCMessage **out, struct error *err)
{
    uint32_t length;
    *out = NULL;
    if (bytes_size(in) < sizeof length)
        return 0;
    memcpy(&length, in->data + in->start, sizeof length);
    if (length > MAX_MESSAGE)
        return fail(err, ERR(PROTOCOL), "a message of %u bytes is over the limit of %d", length,
                    MAX_MESSAGE);
    if (bytes_size(in) < sizeof length + length)
        return 0;

    arena_reset(arena);
    arena->cap = UNPACKED_CAP;
    ProtobufCAllocator allocator = {unpack_alloc, unpack_free, arena};
    *out = protobuf_c_message_unpack(descriptor, &allocator, length,
                                     in->data + in->start + sizeof length);
    if (!*out)
        return fail(err, ERR(PROTOCOL),
                    "a message of %u bytes is not a valid %s, or unpacks to over %d bytes", length,
                    descriptor->name, UNPACKED_CAP);
    bytes_take(in, NULL, sizeof length + length);
    return 0;
}
