/* supervisor/watch.c: notices a worker that has hung, or is past its limits. */
#include "supervisor/watch.h"

#include <math.h>
#include <unistd.h>
#include <uv.h>

#include "backend/devices.h"
#include "proto/quantity.h"

/* The loop's pulse is slow, and starts only when the drivers have loaded. */
enum { LEAST_SILENCE = 5, LEAST_FIRST_SILENCE = 60 };

static double stand(struct standstill *standstill, uint64_t value, double seconds)
{
    *standstill =
        (struct standstill){value, value == standstill->value ? standstill->seconds + seconds : 0};
    return standstill->seconds;
}

static uint64_t resident_bytes(pid_t pid)
{
    char text[200];
    (void)snprintf(text, sizeof text, "/proc/%d/statm", pid);
    FILE *file = fopen(text, "re");
    const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    if (file)
        (void)fclose(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)getpagesize() : 0;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static int watch_memory(struct watch *watch, pid_t pid, const struct board *board,
                        const struct limits *limits, struct error *err)
{
    uint64_t used = resident_bytes(pid), before = watch->host_memory;
    uint64_t limit = amount_of(limits->host_memory, uv_get_total_memory());
    for (const struct gauges *device = board->devices; device < board->devices + MAX_DEVICES;
         device++)
        used -= device->is_host ? smaller(device->used + device->idle, used) : 0;
    watch->host_memory = used;
    /* Twice, since the gauges lag behind new arrays. */
    if (smaller(used, before) <= limit)
        return 0;
    return fail(err, ERR(DENIED),
                "the worker used %s of host memory, over the tenant's limit of %s",
                quantity_size_text(used).text, quantity_size_text(limit).text);
}

int watch_worker(struct watch *watch, double seconds, pid_t pid, const struct board *board,
                 const struct limits *limits, struct error *err)
{
    uint64_t pulse = board->pulse;
    double silence = fmax(limits->launch_time, pulse ? LEAST_SILENCE : LEAST_FIRST_SILENCE);
    for (int i = 0; i < MAX_DEVICES; i++) {
        uint64_t turn = board->devices[i].turn;
        if (stand(&watch->turns[i], turn, seconds) >= limits->launch_time && turn)
            return fail(err, ERR(DENIED), "a launch on %s ran past the tenant's limit of %g s",
                        device_id(i).text, limits->launch_time);
    }
    if (stand(&watch->pulse, pulse, seconds) >= silence)
        return fail(err, ERR(CONNECTION), "the worker hung for %g s", silence);
    return watch_memory(watch, pid, board, limits, err);
}
