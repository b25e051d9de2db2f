/* proto/frame.h: the framing that stride.proto describes. */
#pragma once

#include "proto/arena.h"
#include "proto/error.h"

enum {
    PROTOCOL_VERSION = 1,
    MAX_MESSAGE = 256 << 10,
    MAX_PAYLOAD = 4 << 20,
    MAX_LAYOUTS = 4096,
    MAX_HANDLES = 1 << 24,
};

#define VERSIONS_DIFFER "the client speaks version %u of the protocol, and the daemon version %u"

/* The fields of Counters. */
// clang-format off
#define COUNTERS(X)                                                           \
    X(operations) X(jobs) X(launches) X(stored_temporaries) X(plans) X(plan_hits) \
    X(compiles) X(cache_hits) X(bytes_written) X(bytes_read) X(allocations)   \
    X(memory_used) X(memory_idle)
// clang-format on

/* A growing byte queue. All zeros is empty. */
struct bytes {
    uint8_t *data;
    size_t start, end, capacity;
};

static inline size_t bytes_size(const struct bytes *bytes)
{
    return bytes->end - bytes->start;
}

/* Makes room for size more bytes and returns it, or NULL. The caller advances end. */
uint8_t *bytes_reserve(struct bytes *bytes, size_t size);
/* Moves up to size bytes from the front to out, or drops them if out is NULL. Returns how many. */
size_t bytes_take(struct bytes *bytes, void *out, size_t size);
void bytes_free(struct bytes *bytes);

/* Appends a frame's length and message. The payload is the caller's to send. */
int frame_put(struct bytes *out, const ProtobufCMessage *message, struct error *err);
/* Takes one message from the front of in, leaving its payload there. *out is NULL if the message
 * has not all arrived; otherwise it lives in the arena, until the next call resets that. */
int frame_take(struct bytes *in, const ProtobufCMessageDescriptor *descriptor, struct arena *arena,
               ProtobufCMessage **out, struct error *err);
