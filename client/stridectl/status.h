/* stridectl/status.h: shows the devices, the tenants and their sessions. */
#pragma once

/* Returns the exit status, which is 1 if the node is not healthy. */
int status_show(bool json);
/* Each second, with rates and the busiest sessions first, until it is interrupted. */
[[noreturn]] void status_top(bool json);
