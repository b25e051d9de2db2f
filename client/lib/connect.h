/* lib/connect.h: opens and closes sessions. */
#pragma once

#include "lib/session.h"

/* Tells the daemon of the session's latest cancel, on a connection that no request holds up. */
void connect_to_cancel(const stride_session *session);
