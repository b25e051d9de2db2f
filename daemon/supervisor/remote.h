/* supervisor/remote.h: the gateway, seen from the supervisor. It is started again if it ends. */
#pragma once

#include "supervisor/listener.h"
#include "supervisor/service.h"

/* The listeners must outlast it. Returns NULL if none is for the gateway. The caller frees the
 * result once the loop has ended. */
struct remote *remote_start(struct service *service, const struct listeners *listeners);
/* These accept NULL. */
void remote_send_keys(struct remote *remote);
void remote_stop(struct remote *remote);
/* Why a remote client cannot have an account. */
int remote_find_account(const struct service *service, const char *tenant, struct account *out,
                        struct error *err);
