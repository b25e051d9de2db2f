/* supervisor/service.h: what the supervisor's parts share. All on one thread. */
#pragma once

#include <stdlib.h>
#include <sys/queue.h>

#include "supervisor/child.h"
#include "supervisor/config.h"
#include "supervisor/log.h"

struct service {
    uv_loop_t *loop;
    struct config config;
    char *program, *source_folder; /* the second may be NULL */
    bool shared;                   /* it may change user */
    struct account helper;         /* of the gateway and the probe */
    bool draining, stopping;
    int status;
    struct log_budget refusals;

    TAILQ_HEAD(, tenant) tenants;
    uv_timer_t tick;
    uint64_t sessions_ever;
    struct keys *keys;
    struct probe *probe;
    struct remote *remote; /* NULL without TCP or metrics */
    struct admin *admin;
};

static inline struct order service_setup(const struct service *service,
                                         const struct account *account)
{
    const char *cache = getenv("CACHE_DIRECTORY"), *state = service->config.setup.state;
    struct order order = {ORDER_SETUP, .account = *account};
    (void)snprintf(order.account.state, FOLDER_SIZE, "%s", state);
    (void)snprintf(order.account.cache, FOLDER_SIZE, "%s", cache && *cache ? cache : state);
    return order;
}
