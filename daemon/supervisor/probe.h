/* supervisor/probe.h: the state of the devices. A child tries them when somebody asks, since the
 * supervisor loads no driver. */
#pragma once

#include "ir/device.h"
#include "supervisor/service.h"

struct probe {
    struct service *service;
    struct child *child; /* or NULL */
    uv_timer_t patience;
    bool fresh;
    uint64_t finished; /* by the loop's clock */
    void (*on_done)(struct service *service);
    /* A device that has once worked stays listed. */
    int count;
    struct probed {
        struct device_info info;
        bool has_worked, seen;
    } devices[MAX_DEVICES + 2];
    char problem[200]; /* with the check itself, or empty */
};

struct probe *probe_new(struct service *service, void (*on_done)(struct service *service));
/* Starts a check, unless the last is recent or the daemon is drained. True while one runs. */
bool probe_refresh(struct probe *probe);
/* The last check no longer counts as recent. */
void probe_doubt(struct probe *probe);
/* Why the node should get no work, as far as its devices go. */
int probe_verdict(const struct probe *probe, struct error *err);
void probe_stop(struct probe *probe);
