/* proto/slots.c: the memory that a local client shares with the daemon. */
#include "proto/slots.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { TOTAL_BYTES = SLOT_COUNT * SLOT_BYTES };

int slots_create(void)
{
    /* Passing the limit on files' sizes would raise a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < TOTAL_BYTES)
        return -1;
    int fd = memfd_create("stride", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, TOTAL_BYTES) ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))) {
        close(fd);
        return -1;
    }
    return fd;
}

/* Touching a page that a file has lost, or a huge page that the host lacks, raises SIGBUS. */
char *slots_map(int fd)
{
    struct stat status;
    struct statfs system;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) ||
        status.st_size != TOTAL_BYTES || fstatfs(fd, &system) || system.f_type != TMPFS_MAGIC)
        return NULL;
    char *slots = mmap(NULL, TOTAL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return slots == MAP_FAILED ? NULL : slots;
}

void slots_unmap(char *slots)
{
    if (slots)
        munmap(slots, TOTAL_BYTES);
}
