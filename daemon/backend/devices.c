/* backend/devices.c: the node's devices, over all back ends. */
#include "backend/devices.h"

#include "proto/util.h"

static const struct backend *const backends[] = {&cuda_backend, &opencl_backend};

/* A CPU device shares the host's memory with every other process, and overcommits it. */
static uint64_t default_limit(const struct device_info *info)
{
    return info->gpu ? info->memory / 20 * 19 : info->memory / 4 * 3;
}

struct device_id device_id(int number)
{
    struct device_id out = {};
    (void)snprintf(out.text, sizeof out.text, "%s:%d", backends[number / BACKEND_DEVICES]->name,
                   number % BACKEND_DEVICES);
    return out;
}

void devices_limit(struct devices *devices, const struct limits *limits)
{
    for (struct device *device = devices->list; device < devices->list + devices->count; device++) {
        const struct device_info *info = &device->info;
        char word[sizeof info->id + 2];
        uint64_t limit = amount_of(limits->device_memory, info->memory);
        (void)snprintf(word, sizeof word, " %s ", info->id);
        device->denied = *limits->devices && !strstr(limits->devices, word);
        device->memory_limit = !limit                 ? default_limit(info)
                               : limit < info->memory ? limit
                                                      : info->memory;
    }
}

const char *device_problem(const struct device *device)
{
    return device->denied && !*device->info.problem
               ? "the operator does not allow this tenant to use it"
               : device->info.problem;
}

void devices_find(struct devices *devices)
{
    devices->count = 0;
    for (int b = 0; b < COUNT_OF(backends); b++) {
        const struct backend *backend = backends[b];
        struct device_info found[BACKEND_DEVICES] = {0};
        struct error problem;
        int count = backend->list(found, BACKEND_DEVICES, &problem);
        for (int ordinal = 0; ordinal < count; ordinal++) {
            struct device_info *info = &found[ordinal];
            int number = b * BACKEND_DEVICES + ordinal;
            memcpy(info->id, device_id(number).text, sizeof info->id);
            devices->list[devices->count++] = (struct device){backend, ordinal, *info, number};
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
            const struct device *device = &devices->list[*index];
            if (!*device_problem(device) && (device->info.gpu || pass))
                return 0;
        }
    const struct device *first = devices->list, *last = first + devices->count - 1;
    return fail(err, ERR(DEVICE), "no device can be used. %s: %.210s. %s: %.210s", first->info.id,
                device_problem(first), last->info.id, device_problem(last));
}

int devices_choose(const struct devices *devices, const char *id, int *index, struct error *err)
{
    if (!*id)
        return choose_default(devices, index, err);
    char known[300] = "";
    for (*index = 0; *index < devices->count; ++*index) {
        const struct device_info *info = &devices->list[*index].info;
        const char *problem = device_problem(&devices->list[*index]);
        size_t length = strlen(info->id), used = strlen(known);
        bool whole_backend = !strchr(info->id, ':');
        if (!strncmp(id, info->id, length) && (!id[length] || (whole_backend && id[length] == ':')))
            return *problem ? fail(err, *info->problem ? ERR(DEVICE) : ERR(DENIED), "%.40s: %s", id,
                                   problem)
                            : 0;
        if (!whole_backend)
            (void)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", info->id);
    }
    return fail(err, ERR(DEVICE), "there is no device \"%.40s\"; this node has %s", id,
                *known ? known : "none");
}
