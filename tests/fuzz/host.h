/* fuzz/host.h: a worker's sessions, in this process and on the interpreter. */
#pragma once

#include <stddef.h>

/* Gives a new session the bytes, and returns once it has ended. Each reply must be a whole frame.
 */
void host_serve(const void *bytes, size_t size);
