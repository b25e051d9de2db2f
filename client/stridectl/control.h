/* stridectl/control.h: the commands that go to the supervisor. Each returns the exit status. */
#pragma once

#include "proto/admin/call.h"

/* Ends the program if it fails. */
Stride__AdminReply *control_call(Stride__AdminRequest request);
#define REQUEST(KIND, ...)                                                               \
    ((Stride__AdminRequest){PROTOBUF_C_MESSAGE_INIT(&stride__admin_request__descriptor), \
                            COMMAND(KIND), __VA_ARGS__})

/* A session's number, or a tenant's name. */
int control_kill(const char *target, bool is_tenant);
int control_drain(bool now);
int control_resume(void);
/* The lifetime is NULL for ever. */
int control_add_key(const char *tenant, const char *path, const char *lifetime);
int control_list_keys(bool json);
int control_remove_key(const char *id);
