/* supervisor/admin.h: connections to the control socket. */
#pragma once

#include "supervisor/service.h"

/* The caller frees it once the loop has ended. */
struct admin *admin_new(void);
/* Takes over a socket. */
void admin_accept(struct service *service, int fd, uid_t caller);
/* Answers those that wait for a check of the devices. */
void admin_on_probed(struct service *service);
void admin_stop(struct service *service);
