/* proto/descriptor.h: messages on a Unix socket that may carry a descriptor. */
#pragma once

#include <sys/types.h>

/* As send, which never raises a signal. fd is -1 for none, and stays the caller's. */
ssize_t descriptor_send(int socket, const void *bytes, size_t size, int fd, int flags);
/* As recv. *fd is then the caller's to close, or -1. */
ssize_t descriptor_receive(int socket, void *bytes, size_t size, int *fd, int flags);
