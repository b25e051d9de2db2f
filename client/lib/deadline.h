/* lib/deadline.h: waiting for a descriptor, up to a time in milliseconds. */
#pragma once

#include <errno.h>
#include <poll.h>
#include <time.h>

#include "proto/util.h"

#define NO_DEADLINE INT64_MAX

static inline int64_t deadline_after(int64_t milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 + milliseconds;
}

/* The events that came, or 0 if the time ran out first. */
static inline int deadline_poll(int fd, int events, int64_t deadline)
{
    struct pollfd polled = {fd, (short)events, 0};
    while (poll(&polled, 1,
                deadline == NO_DEADLINE ? -1 : (int)max_i64(deadline - deadline_after(0), 0)) < 0 &&
           errno == EINTR)
        continue;
    return polled.revents;
}
