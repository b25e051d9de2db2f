/* session/store.c: a tenant's kept arrays on disk. */
#include "session/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/account.h"
#include "proto/npy_header.h"

#define SUFFIX ".npy"

struct file_path {
    char text[PATH_MAX];
};

static struct file_path path_of(const char *folder, const char *name)
{
    struct file_path out;
    (void)snprintf(out.text, sizeof out.text, "%s/%s" SUFFIX, folder, name);
    return out;
}

/* False if it is no kept array's file. */
static bool name_of(const char *file, char name[MAX_KEPT_NAME + 1])
{
    struct error ignored;
    size_t length = strlen(file) - strlen(SUFFIX);
    if (length > MAX_KEPT_NAME || strcmp(file + length, SUFFIX) != 0)
        return false;
    *(char *)mempcpy(name, file, length) = 0;
    return !names_check_kept(name, &ignored);
}

/* A file whose writer was killed has no lock. A new one is empty until it has. */
static bool remove_if_abandoned(int folder, const char *file, const struct stat *status)
{
    if (strncmp(file, REPLACEMENT_PREFIX, strlen(REPLACEMENT_PREFIX)) != 0)
        return false;
    pid_t writer = (pid_t)strtol(file + strlen(REPLACEMENT_PREFIX), NULL, 10);
    int fd = status->st_size || kill(writer, 0) ? openat(folder, file, O_RDWR | O_CLOEXEC) : -1;
    bool removed = fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB) && !unlinkat(folder, file, 0);
    if (fd >= 0)
        close(fd);
    return removed;
}

/* Files that are being written count, and the one that would be replaced does not. */
static int check_room(const char *path, const char *name, uint64_t size, uint64_t limit,
                      struct error *err)
{
    char other[MAX_KEPT_NAME + 1];
    uint64_t used = 0;
    int count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return fail(err, ERR(FILE), "%s: %m", path);
    int fd = dirfd(folder);
    for (const struct dirent *entry; fd >= 0 && (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(fd, entry->d_name, &status, 0) || !S_ISREG(status.st_mode) ||
            remove_if_abandoned(fd, entry->d_name, &status) ||
            (name_of(entry->d_name, other) && !strcmp(other, name)))
            continue;
        used += (uint64_t)status.st_size;
        count++;
    }
    closedir(folder);
    if (count >= MAX_KEPT_ARRAYS)
        return fail(err, ERR(DENIED), "a tenant can keep %d arrays", MAX_KEPT_ARRAYS);
    if (used + size > limit)
        return fail(err, ERR(DENIED),
                    "no room for %" PRIu64
                    " bytes, since the tenant's other kept arrays take %" PRIu64
                    " of its limit of %" PRIu64,
                    size, used, limit);
    return 0;
}

static int reserve(const char *folder, const char *name, off_t size, uint64_t limit,
                   struct replacement *out, struct error *err)
{
    if (account_make_folder(folder, S_IRWXU, err) ||
        check_room(folder, name, (uint64_t)size, limit, err) ||
        replacement_begin(out, path_of(folder, name).text, S_IRUSR | S_IWUSR, err))
        return err->status;
    if (!ftruncate(fileno(out->file), size))
        return 0;
    (void)error_from_errno(err);
    replacement_end(out, false, err);
    return ERR(FILE);
}

int store_begin(const char *folder, const char *name, const struct view *view, uint64_t limit,
                struct replacement *out, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int rc = reserve(folder, name, npy_header_size(view) + view_bytes(view), limit, out, err);
    pthread_mutex_unlock(&lock);
    if (!rc)
        npy_header_write(out->file, view);
    return rc;
}

static void identify(const struct stat *status, struct edition *edition)
{
    edition->inode = status->st_ino;
    edition->time = status->st_mtim.tv_sec * NANOSECONDS + status->st_mtim.tv_nsec;
}

int store_commit(struct replacement *replacement, struct edition *edition, struct error *err)
{
    /* Inodes are reused, and the file system's own clock is too coarse to tell editions apart. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    struct stat status;
    int fd = fileno(replacement->file);
    clock_gettime(CLOCK_REALTIME, &times[1]);
    int rc = fflush(replacement->file) || futimens(fd, times) || fstat(fd, &status)
                 ? error_from_errno(err)
                 : 0;
    if (!rc)
        identify(&status, edition);
    return replacement_end(replacement, !rc, err) || rc ? err->status : 0;
}

static int explain_absence(struct error *err)
{
    return errno == ENOENT ? fail(err, ERR(VALUE), "no array is kept under this name")
                           : error_from_errno(err);
}

static int read_header(FILE *file, struct kept_entry *entry, struct error *err)
{
    struct npy_header header;
    struct stat status;
    if (fstat(fileno(file), &status))
        return error_from_errno(err);
    identify(&status, &entry->edition);
    entry->bytes = (uint64_t)status.st_size;
    if (npy_header_read(file, &header, err))
        return err->status;
    if (header.big_endian || status.st_size - ftello(file) < view_bytes(&header.view))
        return fail(err, ERR(FILE), "it is %s", header.big_endian ? "big-endian" : "cut short");
    view_copy(&entry->view, &header.view);
    return 0;
}

int store_open(const char *folder, struct kept_entry *entry, FILE **file, struct error *err)
{
    struct file_path path = path_of(folder, entry->edition.name);
    *file = fopen(path.text, "rbe");
    if (!*file)
        return explain_absence(err);
    if (!read_header(*file, entry, err))
        return 0;
    (void)fclose(*file);
    *file = NULL;
    return error_prefix(err, path.text);
}

int store_remove(const char *folder, const char *name, struct error *err)
{
    struct file_path path = path_of(folder, name);
    if (unlink(path.text))
        return explain_absence(err);
    replacement_sync_folder(path.text);
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

int store_list(const char *path, const char *after, struct kept_entry *out, int *count,
               struct error *err)
{
    char (*names)[MAX_KEPT_NAME + 1] = NULL;
    int found = 0, capacity = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? 0 : fail(err, ERR(FILE), "%s: %m", path);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        names = grow(names, found, &capacity, sizeof *names);
        found += name_of(entry->d_name, names[found]) && strcmp(names[found], after) > 0;
    }
    closedir(folder);
    if (found)
        qsort(names, (size_t)found, sizeof *names, compare_names);
    for (int i = 0; i < found && *count < MAX_LISTED; i++) {
        struct kept_entry *entry = memset(&out[*count], 0, sizeof *entry);
        struct error problem;
        FILE *file;
        memcpy(entry->edition.name, names[i], sizeof *names);
        int rc = store_open(path, entry, &file, &problem);
        if (rc)
            (void)snprintf(entry->problem, sizeof entry->problem, "%.*s",
                           (int)sizeof entry->problem - 1, problem.message);
        if (file)
            (void)fclose(file);
        /* One may have been forgotten meanwhile. */
        *count += rc != ERR(VALUE);
    }
    free(names);
    return 0;
}
