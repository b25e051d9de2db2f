/* support/raw.h: a client that sends whatever it is told to, without libstride's checks. */
#pragma once

#include "proto/frame.h"

struct raw {
    int fd;
    struct bytes in;
    struct arena arena;
    char payload[MAX_PAYLOAD]; /* of the latest reply */
};

/* Sets the member of a message for a repeated field, and its count. */
#define REPEATED(field, type, ...) \
    .field = (type[]){__VA_ARGS__}, .n_##field = sizeof((type[]){__VA_ARGS__}) / sizeof(type)
/* A pointer to a message, from designated initialisers. */
#define MESSAGE(Type, type, ...) \
    (&(Stride__##Type){PROTOBUF_C_MESSAGE_INIT(&stride__##type##__descriptor), __VA_ARGS__})
#define REQUEST(KIND, ...) \
    MESSAGE(Request, request, .kind_case = STRIDE__REQUEST__KIND_##KIND, __VA_ARGS__)

/* Sends nothing. */
struct raw *raw_dial(const char *url);
/* Says hello too, and takes the welcome. */
struct raw *raw_open(const char *url);
void raw_close(struct raw *raw);

/* A daemon that has hung up is not noticed here. */
void raw_send_bytes(struct raw *raw, const void *bytes, size_t size);
/* The request's payload is not sent if it is NULL. */
void raw_send(struct raw *raw, const Stride__Request *request, const void *payload);
void raw_operate(struct raw *raw, Stride__Operation *operation);

/* The next reply that is no note, which lasts until the next call; or NULL at the stream's end. */
const Stride__Reply *raw_receive(struct raw *raw);
const Stride__Reply *raw_sync(struct raw *raw);
const Stride__Reply *raw_read(struct raw *raw, uint32_t handle, uint64_t offset,
                              Stride__Layout *layout);
