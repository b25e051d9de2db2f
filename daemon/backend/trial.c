/* backend/trial.c: finds out whether a device works now. */
#include "backend/trial.h"

static int copy_both_ways(const struct backend *backend, struct driver *driver, struct error *err)
{
    char sent[] = "strided", received[sizeof sent] = "";
    struct memory memory = {.size = sizeof sent};
    int rc = backend->allocate(driver, &memory, err);
    if (rc)
        return rc;
    rc = backend->copy(driver, &memory, &(struct rows){sent, 0, sizeof sent, 1, sizeof sent, true},
                       err);
    if (!rc)
        rc = backend->copy(driver, &memory,
                           &(struct rows){received, 0, sizeof sent, 1, sizeof sent}, err);
    if (backend->finish(driver, rc ? &(struct error){} : err) && !rc)
        rc = err->status;
    backend->release(driver, &memory);
    return rc || !memcmp(sent, received, sizeof sent)
               ? rc
               : fail(err, ERR(DEVICE), "it gave back other bytes than it got");
}

void trial_run(struct device *device)
{
    struct driver *driver;
    struct error err;
    if (*device->info.problem)
        return;
    int rc = device->backend->open(device->ordinal, &driver, &err);
    if (!rc) {
        rc = copy_both_ways(device->backend, driver, &err);
        device->backend->close(driver);
    }
    /* A device that tenants have filled is busy, not broken. */
    if (rc && rc != ERR(MEMORY))
        (void)snprintf(device->info.problem, sizeof device->info.problem, "%.499s", err.message);
}
