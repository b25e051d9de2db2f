/* backend/devices.h: the node's devices, over all back ends. */
#pragma once

#include "backend/backend.h"

enum { MAX_DEVICES = 64 };

struct device {
    const struct backend *backend;
    int ordinal;
    struct device_info info;
};

/* A back end that finds no device has one entry, named after it, that says why. */
struct devices {
    int count;
    struct device list[MAX_DEVICES];
};

/* Loads the drivers, which can take seconds. No device may use more than memory_limit bytes; if it
 * is 0, each leaves a margin of its memory to others. */
void devices_find(struct devices *devices, uint64_t memory_limit);
/* The device with this id; if that is empty, the first usable GPU, else the first usable device. */
int devices_choose(const struct devices *devices, const char *id, int *index, struct error *err);
