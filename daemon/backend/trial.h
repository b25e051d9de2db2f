/* backend/trial.h: finds out whether a device works now. */
#pragma once

#include "backend/devices.h"

/* Opens it, and copies to it and back. If that fails, it gets a problem. */
void trial_run(struct device *device);
