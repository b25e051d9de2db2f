/* backend/devices.h: the node's devices, over all back ends. */
#pragma once

#include "backend/backend.h"
#include "ir/limits.h"

struct device {
    const struct backend *backend;
    int ordinal;
    struct device_info info;
    int number;
    bool denied;
    _Atomic uint64_t memory_limit; /* the most that the worker allocates */
};

/* A back end that finds no device has one entry, named after it, that says why. */
struct devices {
    int count;
    struct device list[MAX_DEVICES];
};

/* Loads the drivers, which can take seconds. */
void devices_find(struct devices *devices);
void devices_limit(struct devices *devices, const struct limits *limits);
/* Why the tenant cannot use it, or "". */
const char *device_problem(const struct device *device);

struct device_id {
    char text[32];
};
/* Needs no driver. */
struct device_id device_id(int number);
/* The device with this id; if that is empty, the first usable GPU, else the first usable device. */
int devices_choose(const struct devices *devices, const char *id, int *index, struct error *err);
