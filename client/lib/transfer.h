/* lib/transfer.h: requests that move elements, for a session that lives. */
#pragma once

#include "lib/array.h"

/* A slot that is not 0 has the data already. */

/* Sends size bytes of a whole base, from element start on. The first piece replaces the base. */
void transfer_upload(stride_session *session, uint32_t base, enum type type, int64_t start,
                     uint32_t slot, const void *data, size_t size);
/* A Read if data is NULL, and otherwise a Write. */
void transfer_request(stride_session *session, uint32_t base, const struct view *view,
                      uint32_t slot, const void *data);
