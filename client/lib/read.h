/* lib/read.h: reads, and the tickets that stand for them. */
#pragma once

#include "lib/session.h"

/* Frees the tickets that nobody waited for. */
void read_free_tickets(stride_session *session);
