/* supervisor/probe.c: the state of the devices. */
#include "supervisor/probe.h"

#include <unistd.h>

#include "ir/host.h"
#include "proto/util.h"

enum { RECENT_MS = 30000, PATIENCE_MS = 60000 };

static void on_device(void *argument, const void *message, size_t size, int fd)
{
    struct probe *probe = argument;
    struct device_info info;
    static_assert(sizeof info <= MAX_CHILD_MESSAGE);
    if (fd >= 0)
        close(fd);
    if (size != sizeof info)
        return;
    memcpy(&info, message, size);
    info.id[sizeof info.id - 1] = info.name[sizeof info.name - 1] =
        info.problem[sizeof info.problem - 1] = 0;
    struct probed *device = probe->devices;
    while (device < probe->devices + probe->count && strcmp(device->info.id, info.id) != 0)
        device++;
    if (device == probe->devices + COUNT_OF(probe->devices))
        return;
    if (device == probe->devices + probe->count)
        probe->devices[probe->count++].has_worked = false;
    if (device->has_worked && strcmp(device->info.problem, info.problem) != 0)
        log_line(*info.problem ? LOG_ERR : LOG_NOTICE, "%s: %s", info.id,
                 *info.problem ? info.problem : "works again");
    *device = (struct probed){info, device->has_worked || !*info.problem, true};
}

static void on_exit_of_probe(void *argument, const char *how)
{
    struct probe *probe = argument;
    int count = probe->count;
    probe->child = NULL;
    probe->fresh = true;
    probe->finished = uv_now(probe->service->loop);
    uv_timer_stop(&probe->patience);
    *probe->problem = 0;
    if (how)
        (void)snprintf(probe->problem, sizeof probe->problem, "the check of the devices %s", how);
    probe->count = 0;
    for (struct probed *device = probe->devices; device < probe->devices + count; device++) {
        if (!device->seen)
            strcpy(device->info.problem, "it has gone");
        if (device->seen || device->has_worked)
            probe->devices[probe->count++] = *device;
    }
    probe->on_done(probe->service);
}

/* A process that hangs in a driver may outlast being killed. */
static void on_patience_over(uv_timer_t *timer)
{
    struct probe *probe = timer->data;
    strcpy(probe->problem, "the check of the devices hangs");
    child_kill(probe->child);
}

struct probe *probe_new(struct service *service, void (*on_done)(struct service *service))
{
    struct probe *probe = NEW(struct probe);
    probe->service = service;
    probe->on_done = on_done;
    strcpy(probe->problem, "the devices have yet to be checked");
    uv_timer_init(service->loop, &probe->patience);
    probe->patience.data = probe;
    return probe;
}

bool probe_refresh(struct probe *probe)
{
    struct service *service = probe->service;
    struct error err;
    if (probe->child || service->draining || service->stopping ||
        (probe->fresh && uv_now(service->loop) - probe->finished < RECENT_MS))
        return probe->child;
    struct order setup = service_setup(service, &service->helper);
    if (child_start(service->loop, "probe", (char *[]){service->program, "--probe", NULL}, &setup,
                    -1, &(struct child_events){on_device, NULL, on_exit_of_probe, probe},
                    &probe->child, &err)) {
        (void)snprintf(probe->problem, sizeof probe->problem, "%.199s", err.message);
        return false;
    }
    for (int i = 0; i < probe->count; i++)
        probe->devices[i].seen = false;
    uv_timer_start(&probe->patience, on_patience_over, PATIENCE_MS, 0);
    return true;
}

void probe_doubt(struct probe *probe)
{
    probe->fresh = false;
}

int probe_verdict(const struct probe *probe, struct error *err)
{
    const char *named = probe->service->config.defaults.devices;
    bool any = false;
    if (*probe->problem)
        return fail(err, ERR(DEVICE), "%s", probe->problem);
    for (const struct probed *device = probe->devices; device < probe->devices + probe->count;
         device++) {
        const struct device_info *info = &device->info;
        if (*info->problem && (device->has_worked || !strncmp(info->id, "cuda:", strlen("cuda:"))))
            return fail(err, ERR(DEVICE), "%s: %s", info->id, info->problem);
        any |= !*info->problem;
    }
    char id[32];
    for (int length; sscanf(named, "%31s%n", id, &length) == 1; named += length) {
        int i = 0;
        while (i < probe->count &&
               (strcmp(probe->devices[i].info.id, id) != 0 || *probe->devices[i].info.problem))
            i++;
        if (i == probe->count)
            return fail(err, ERR(DEVICE),
                        "%s, which the configuration names, is missing or does not work", id);
    }
    return any ? 0 : fail(err, ERR(DEVICE), "no device works");
}

void probe_stop(struct probe *probe)
{
    if (probe->child)
        child_stop(probe->child);
}
