/* stridectl/doctor.h: tries each of the daemon's devices. */
#pragma once

/* Prints a report, and returns 0 if any device works. */
int doctor_run(void);
