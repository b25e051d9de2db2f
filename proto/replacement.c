/* proto/replacement.c: a file that takes the place of another only when it is whole and on disk. */
#include "proto/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

int replacement_begin(struct replacement *out, const char *path, mode_t mode, struct error *err)
{
    static _Atomic unsigned serial;
    struct stat old;
    int fd;
    bool exists = !stat(path, &old);
    if (exists && !S_ISREG(old.st_mode))
        return fail(err, ERR(FILE), "it is not a regular file");
    /* Through a symbolic link, the file behind it is replaced. */
    if (exists && (access(path, W_OK) || !realpath(path, out->path)))
        return error_from_errno(err);
    if (!exists && snprintf(out->path, sizeof out->path, "%s", path) >= (int)sizeof out->path)
        return fail(err, ERR(FILE), "%s", strerror(ENAMETOOLONG));

    do {
        (void)snprintf(out->temporary, sizeof out->temporary, "%.*s" REPLACEMENT_PREFIX "%d-%u",
                       folder_length(out->path), out->path, getpid(), serial++);
        fd = open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  exists ? S_IRUSR | S_IWUSR : mode);
    } while (fd < 0 && errno == EEXIST);
    if (fd < 0)
        return error_from_errno(err);
    (void)flock(fd, LOCK_EX);
    if (exists)
        (void)fchmod(fd, old.st_mode & ACCESSPERMS);
    out->file = fdopen(fd, "wb");
    if (out->file)
        return 0;
    close(fd);
    unlink(out->temporary);
    return fail(err, ERR(MEMORY), "the host is out of memory");
}

void replacement_sync_folder(const char *path)
{
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%.*s.", folder_length(path), path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        close(folder);
    }
}

int replacement_end(struct replacement *replacement, bool complete, struct error *err)
{
    FILE *file = replacement->file;
    int rc = complete && (ferror(file) || fflush(file) || fsync(fileno(file)) ||
                          rename(replacement->temporary, replacement->path))
                 ? error_from_errno(err)
                 : 0;
    if (rc || !complete)
        unlink(replacement->temporary);
    else
        replacement_sync_folder(replacement->path);
    (void)fclose(file);
    return rc;
}
