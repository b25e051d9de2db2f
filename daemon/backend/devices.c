/* backend/devices.c: the node's devices, over all back ends. */
#include "backend/devices.h"

#include "proto/util.h"

static const struct backend *const backends[] = {&cuda_backend, &opencl_backend};

/* A CPU device shares the host's memory with every other process, and overcommits it. */
static uint64_t default_limit(const struct device_info *info)
{
    return info->gpu ? info->memory / 20 * 19 : info->memory / 4 * 3;
}

void devices_find(struct devices *devices, uint64_t memory_limit)
{
    enum { SHARE = MAX_DEVICES / COUNT_OF(backends) };
    devices->count = 0;
    for (int b = 0; b < COUNT_OF(backends); b++) {
        const struct backend *backend = backends[b];
        struct device_info found[SHARE] = {0};
        struct error problem;
        int count = backend->list(found, SHARE, &problem);
        for (int ordinal = 0; ordinal < count; ordinal++) {
            struct device_info *info = &found[ordinal];
            (void)snprintf(info->id, sizeof info->id, "%s:%d", backend->name, ordinal);
            info->memory_limit = memory_limit ? memory_limit : default_limit(info);
            if (info->memory_limit > info->memory)
                info->memory_limit = info->memory;
            devices->list[devices->count++] = (struct device){backend, ordinal, *info};
        }
        if (count)
            continue;
        (void)snprintf(found->id, sizeof found->id, "%s", backend->name);
        (void)snprintf(found->problem, sizeof found->problem, "%.499s", problem.message);
        devices->list[devices->count++] = (struct device){backend, 0, *found};
    }
}

static int choose_default(const struct devices *devices, int *index, struct error *err)
{
    for (int pass = 0; pass < 2; pass++)
        for (*index = 0; *index < devices->count; ++*index) {
            const struct device_info *info = &devices->list[*index].info;
            if (!*info->problem && (info->gpu || pass))
                return 0;
        }
    const struct device_info *first = &devices->list[0].info;
    const struct device_info *last = &devices->list[devices->count - 1].info;
    return fail(err, ERR(DEVICE), "no device can be used. %s: %.210s. %s: %.210s", first->id,
                first->problem, last->id, last->problem);
}

int devices_choose(const struct devices *devices, const char *id, int *index, struct error *err)
{
    if (!*id)
        return choose_default(devices, index, err);
    char known[300] = "";
    for (*index = 0; *index < devices->count; ++*index) {
        const struct device_info *info = &devices->list[*index].info;
        size_t length = strlen(info->id), used = strlen(known);
        bool whole_backend = !strchr(info->id, ':');
        if (!strncmp(id, info->id, length) && (!id[length] || (whole_backend && id[length] == ':')))
            return *info->problem ? fail(err, ERR(DEVICE), "%.40s: %s", id, info->problem) : 0;
        if (!whole_backend)
            (void)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", info->id);
    }
    return fail(err, ERR(DEVICE), "there is no device \"%.40s\"; this node has %s", id,
                *known ? known : "none");
}
