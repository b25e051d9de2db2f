/* supervisor/accounts.h: looks up Unix accounts. These fill in no folders. */
#pragma once

#include "ir/orders.h"

/* One that the system has no entry for, as in a container, is named by its number, and is in
 * the group that owns nothing. */
struct account accounts_of(uid_t uid);
/* By name or by number. */
int accounts_find(const char *name, struct account *out, struct error *err);
