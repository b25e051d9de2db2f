/* supervisor/status.h: the node's state, as admin.proto has it. */
#pragma once

#include "proto/admin.pb-c.h"
#include "proto/arena.h"
#include "supervisor/service.h"

/* With every tenant if `only` is NULL. It points into the arena and the service. */
Stride__Node *status_describe(struct service *service, const uid_t *only, struct arena *arena);
