/* admin/call.h: asks the supervisor, as admin.proto describes. */
#pragma once

#include "proto/address.h"
#include "proto/admin.pb-c.h"

#define COMMAND(NAME) STRIDE__ADMIN_REQUEST__COMMAND__##NAME

/* Waits for the reply, which the caller frees with stride__admin_reply__free_unpacked. A reply with
 * an error is a failure. */
int admin_call(const struct sockaddr_un *address, const Stride__AdminRequest *request,
               Stride__AdminReply **out, struct error *err);
