/* bench/floor.c: what a round trip would cost without the daemon's own work. */
#include "tests/bench/floor.h"

#include <err.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/devices.h"

static int ends[2];
static pid_t echo;

static void bounce(void *argument, long count)
{
    for (char byte = 0; count--;)
        if (write(ends[0], &byte, 1) != 1 || read(ends[0], &byte, 1) != 1)
            err(EXIT_FAILURE, "a socket pair");
}

static void start_echo(void)
{
    echo = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
    if (echo < 0)
        err(EXIT_FAILURE, "an echo process");
    close(ends[!!echo]);
    if (!echo) {
        for (char byte; read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1;)
            continue;
        _exit(0);
    }
}

static struct bare {
    const struct backend *backend;
    struct driver *driver;
    struct kernel *kernel;
    struct memory memory;
    struct error error;
} bare;

static void check(int rc)
{
    if (rc)
        errx(EXIT_FAILURE, "%s", bare.error.message);
}

static void launch_and_read(void *argument, long count)
{
    const struct raw raw = {{1, 1, 1}, {1, 1, 1}, 1, {{RAW_ADDRESS, sizeof(uint64_t)}}};
    const struct launch launch = {.raw = &raw, .table = (uint64_t[RAW_WORDS]){bare.memory.address}};
    for (float result; count--;) {
        check(bare.backend->launch(bare.driver, bare.kernel, &launch, NULL, 0, &bare.error));
        check(bare.backend->copy(bare.driver, &bare.memory,
                                 &(struct rows){&result, 0, sizeof result, 1, sizeof result},
                                 &bare.error));
        check(bare.backend->finish(bare.driver, &bare.error));
    }
}

void floor_open(const char *device, struct timed timed[2])
{
    static struct devices devices;
    int index;
    start_echo();
    bare.memory.size = 256;
    devices_find(&devices);
    check(devices_choose(&devices, device, &index, &bare.error));
    bare.backend = devices.list[index].backend;
    const char *source = bare.backend == &cuda_backend
                             ? "__global__ void one(float *x) { *x = 1; }"
                             : "kernel void one(global float *x) { *x = 1; }";
    check(bare.backend->open(devices.list[index].ordinal, &bare.driver, &bare.error));
    check(bare.backend->compile(bare.driver, source, "one", 0, &bare.kernel, &bare.error));
    check(bare.backend->allocate(bare.driver, &bare.memory, &bare.error));
    timed[0] = (struct timed){bounce};
    timed[1] = (struct timed){launch_and_read};
}

void floor_close(void)
{
    close(ends[0]);
    waitpid(echo, NULL, 0);
    bare.backend->release(bare.driver, &bare.memory);
    bare.backend->unload(bare.driver, bare.kernel);
    bare.backend->close(bare.driver);
}
