/* supervisor/supervisor.h: accepts clients and passes each to its tenant's worker, which it starts
 * when one is needed. It loads no driver, and reads nothing from a session or the network. */
#pragma once

#include "supervisor/config.h"

#define SYSTEM_CONFIG "/etc/strided/strided.conf"

/* The command line, which overrides the file. */
struct invocation {
    char *program, *source_folder; /* the second may be NULL */
    const char *config;            /* or NULL */
    struct addresses listen;
    struct amount memory_limit; /* or all zeros */
};

/* Each returns the exit status. This runs until SIGINT or SIGTERM. */
int supervisor_run(const struct invocation *invocation);
int supervisor_check_config(const struct invocation *given);
