/* lib/outbox.h: gathers operations and frees into Operations messages. For a session that lives. */
#pragma once

#include "lib/session.h"
#include "proto/check.h"

struct outbox *outbox_new(void);
void outbox_free(struct outbox *outbox);

void outbox_call(stride_session *session, const struct call *call, uint32_t result);
/* Marks a base for a write that was refused; if it is 0, fails the next read or sync. */
void outbox_fail(stride_session *session, uint32_t base, const struct error *error);
void outbox_release(stride_session *session, uint32_t base);
/* Hands what has gathered to the wire. Any other request must wait for this. */
void outbox_pack(stride_session *session, bool flush);
