/* lib/dial.c: finds a daemon, or starts a private one. */
#include "lib/dial.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/remote.h"
#include "proto/descriptor.h"
#include "proto/util.h"

static const char daemon_name[] = "strided";

/* The file that holds this code: libstride.so, or a program that has the static library. */
static void find_own_folder(char folder[PATH_MAX])
{
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1(daemon_name, &info, (void **)&map, RTLD_DL_LINKMAP);
    if (realpath(map && *map->l_name ? map->l_name : "/proc/self/exe", folder))
        *strrchr(folder, '/') = 0;
    else
        *folder = 0;
}

static const char *find_daemon(char path[PATH_MAX])
{
    static const char *const places[] = {".", "../bin"};
    char folder[PATH_MAX];
    find_own_folder(folder);
    for (int i = 0; *folder && i < COUNT_OF(places); i++)
        if (snprintf(path, PATH_MAX, "%s/%s/%s", folder, places[i], daemon_name) < PATH_MAX &&
            !access(path, X_OK))
            return path;
    return daemon_name;
}

/* The daemon inherits nothing but standard error, and no terminal's signals reach it. */
static int spawn(const char *path, int socket, pid_t *daemon)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_FD);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_FD + 1);
    int code = posix_spawnp(daemon, path, &actions, &attributes,
                            (char *[]){(char *)daemon_name, "--private", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static int start_private(struct route *route, struct error *err)
{
    char room[PATH_MAX];
    const char *path = find_daemon(room);
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
        return fail(err, ERR(CONNECTION), "no socket for a private daemon: %s", strerror(errno));
    int code = spawn(path, pair[1], &route->daemon);
    close(pair[1]);
    route->control = pair[0];
    if (!code)
        return 0;
    close(pair[0]);
    return fail(err, ERR(CONNECTION),
                "cannot start %.200s as a private daemon: %s. It is sought beside libstride, "
                "then on PATH",
                path, strerror(code));
}

int route_open(struct route *route, const char *url, const char *key_file, struct error *err)
{
    /* A job that was given its own devices must not use the node's. */
    if (!url && !getenv("SLURM_JOB_ID") && !getenv("CUDA_VISIBLE_DEVICES") &&
        !access(SYSTEM_SOCKET, F_OK))
        url = "unix:" SYSTEM_SOCKET;
    if (!url || !strcmp(url, "private:"))
        return start_private(route, err);
    (void)snprintf(route->url, sizeof route->url, "%s", url);
    if (!strncmp(url, "unix:", strlen("unix:")))
        return address_parse(url, &route->address, err);
    if (address_parse_remote(url, route->credential.tenant, &route->endpoint, err))
        return err->status;
    return key_file ? credential_load(key_file, &route->credential, err)
                    : fail(err, ERR(VALUE),
                           "%s needs a key: set STRIDE_KEY_FILE to a file from `stridectl key add`",
                           route->url);
}

static int dial_private(const struct route *route, int *fd, struct error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
        return fail(err, ERR(CONNECTION), "no socket for a private daemon: %s", strerror(errno));
    /* If the daemon has gone, the connection ends at once. */
    (void)TEMP_FAILURE_RETRY(descriptor_send(route->control, "", 1, pair[1], 0));
    close(pair[1]);
    *fd = pair[0];
    return 0;
}

static int dial_local(const struct route *route, int *fd, struct error *err)
{
    /* Connecting waits while the daemon's backlog is full. */
    const struct timeval patience = {route->timeout_ms / 1000, route->timeout_ms % 1000 * 1000L};
    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*fd < 0 || setsockopt(*fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        TEMP_FAILURE_RETRY(
            connect(*fd, (const struct sockaddr *)&route->address, sizeof route->address)))
        return fail(err, ERR(CONNECTION), "%s", strerror(errno == EAGAIN ? ETIMEDOUT : errno));
    return 0;
}

int route_dial(const struct route *route, int *fd, struct tls **tls, struct error *err)
{
    char prefix[sizeof route->url + 40];
    if (route->daemon)
        return dial_private(route, fd, err);
    if (!(*route->endpoint.host ? remote_dial(route, fd, tls, err) : dial_local(route, fd, err)))
        return 0;
    (void)snprintf(prefix, sizeof prefix, "cannot reach a daemon at %s", route->url);
    return error_prefix(err, prefix);
}

void route_close(struct route *route, bool is_ours)
{
    explicit_bzero(&route->credential, sizeof route->credential);
    if (!route->daemon)
        return;
    if (is_ours) {
        shutdown(route->control, SHUT_RDWR);
        (void)TEMP_FAILURE_RETRY(waitpid(route->daemon, NULL, 0));
    }
    close(route->control);
}
