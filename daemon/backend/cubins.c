/* backend/cubins.c: keeps compiled kernels on disk.
 *
 * A file is named after a hash of all that the compiler was given. It holds the image, the symbol
 * with its NUL, and a trailer. */
#include "backend/cubins.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ir/host.h"

enum { MOST_BYTES = 256 << 20, STORES_PER_SWEEP = 64 };

struct trailer {
    uint64_t image_size, checksum;
};

/* False unless there is a folder that only this account can write to. */
static bool find_folder(char *out, size_t size)
{
    const char *given = getenv("CACHE_DIRECTORY"), *shared = getenv("XDG_CACHE_HOME"),
               *home = getenv("HOME");
    struct stat status;
    if (given && *given) {
        (void)snprintf(out, size, "%s", given);
    } else if ((shared && *shared) || home) {
        size_t length = (size_t)snprintf(out, size, shared && *shared ? "%s" : "%s/.cache",
                                         shared && *shared ? shared : home);
        mkdir(out, S_IRWXU);
        if (length < size)
            (void)snprintf(out + length, size - length, "/strided");
    } else {
        return false;
    }
    mkdir(out, S_IRWXU);
    return !stat(out, &status) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool load(int folder, const char *name, struct cubin *out)
{
    struct stat status;
    struct trailer trailer;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool sound = !fstat(fd, &status) && (size_t)status.st_size > sizeof trailer &&
                 status.st_size < MOST_BYTES;
    char *bytes = sound ? must(malloc((size_t)status.st_size)) : NULL;
    sound = sound && read(fd, bytes, (size_t)status.st_size) == status.st_size;
    if (sound) {
        size_t size = (size_t)status.st_size - sizeof trailer;
        memcpy(&trailer, bytes + size, sizeof trailer);
        sound = trailer.checksum == XXH3_64bits_withSeed(bytes, size, trailer.image_size);
    }
    if (sound) {
        *out = (struct cubin){bytes, bytes + trailer.image_size};
        futimens(fd, NULL);
    } else {
        free(bytes);
    }
    close(fd);
    return sound;
}

struct kept {
    char name[NAME_MAX + 1];
    off_t size;
    time_t used;
};

static int newest_first(const void *a, const void *b)
{
    time_t x = ((const struct kept *)a)->used, y = ((const struct kept *)b)->used;
    return (x < y) - (x > y);
}

/* Removes the files that were used longest ago, until the rest fit. */
static void sweep(const char *path, int folder)
{
    DIR *listing = opendir(path);
    struct kept *files = NULL;
    struct stat status;
    int count = 0, capacity = 0;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!fnmatch("*.cubin", entry->d_name, 0) && !fstatat(folder, entry->d_name, &status, 0)) {
            files = grow(files, count, &capacity, sizeof *files);
            files[count] = (struct kept){.size = status.st_size, .used = status.st_mtime};
            (void)snprintf(files[count++].name, sizeof files->name, "%s", entry->d_name);
        }
    closedir(listing);
    if (count)
        qsort(files, (size_t)count, sizeof *files, newest_first);
    off_t total = 0;
    for (int i = 0; i < count; i++) {
        total += files[i].size;
        if (total > MOST_BYTES)
            unlinkat(folder, files[i].name, 0);
    }
    free(files);
}

/* Two workers may write one file at once, or one may die midway. The checksum tells. */
static void store(int folder, const char *name, const struct cubin *cubin)
{
    size_t image_size = (size_t)(cubin->symbol - cubin->image),
           size = image_size + strlen(cubin->symbol) + 1;
    struct trailer trailer = {image_size, XXH3_64bits_withSeed(cubin->image, size, image_size)};
    const struct iovec parts[] = {{cubin->image, size}, {&trailer, sizeof trailer}};
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return;
    if (writev(fd, parts, 2) != (ssize_t)(size + sizeof trailer))
        unlinkat(folder, name, 0);
    close(fd);
}

int cubins_get(const char *source, const char *entry, int architecture, struct cubin *out,
               struct error *err)
{
    static atomic_uint stores;
    char path[PATH_MAX], name[100], compiler[400];
    /* A user's source may include files, which can change. */
    bool keeps = !strstr(source, "include") && find_folder(path, sizeof path);
    int folder = keeps ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0)
        return nvrtc_compile(source, entry, architecture, out, err);
    nvrtc_describe(compiler, sizeof compiler);
    (void)snprintf(strchr(compiler, 0), sizeof compiler - strlen(compiler), " %s",
                   entry ? entry : "");
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(source, strlen(source), XXH3_64bits(compiler, strlen(compiler)));
    (void)snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 ".sm_%d.cubin", hash.high64,
                   hash.low64, architecture);
    int rc = 0;
    if (!load(folder, name, out)) {
        rc = nvrtc_compile(source, entry, architecture, out, err);
        if (!rc)
            store(folder, name, out);
        if (!rc && stores++ % STORES_PER_SWEEP == 0)
            sweep(path, folder);
    }
    close(folder);
    return rc;
}
