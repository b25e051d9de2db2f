/* supervisor/commands.h: carries out stridectl's requests, as admin.proto describes. */
#pragma once

#include "proto/admin.pb-c.h"
#include "proto/frame.h"
#include "supervisor/service.h"

/* Appends the reply's frame. */
void commands_run(struct service *service, uid_t caller, const Stride__AdminRequest *request,
                  struct bytes *out);
