/* supervisor/accounts.h: looks up Unix accounts. These fill in no folders. */
#pragma once

#include "ir/orders.h"

/* One that the system has no entry for, as in a container, is named by its number. */
struct account accounts_of(uid_t uid, gid_t gid_if_unknown);
/* By name or by number. */
int accounts_find(const char *name, struct account *out, struct error *err);
