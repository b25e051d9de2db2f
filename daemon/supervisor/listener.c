/* supervisor/listener.c: a Unix socket that clients connect to. */
#include "supervisor/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int remove_stale(const struct sockaddr_un *address, struct error *err)
{
    struct stat status;
    if (lstat(address->sun_path, &status))
        return 0;
    if (!S_ISSOCK(status.st_mode))
        return fail(err, ERR(FILE), "%s exists and is not a socket", address->sun_path);
    int probe = new_socket();
    bool stale = probe >= 0 && connect(probe, (const struct sockaddr *)address, sizeof *address) &&
                 errno == ECONNREFUSED;
    if (probe >= 0)
        close(probe);
    if (!stale)
        return fail(err, ERR(FILE), "another daemon is listening on %s", address->sun_path);
    unlink(address->sun_path);
    return 0;
}

int listener_open(const struct sockaddr_un *address, int *fd, struct error *err)
{
    if (remove_stale(address, err))
        return err->status;
    *fd = new_socket();
    if (*fd >= 0 && !bind(*fd, (const struct sockaddr *)address, sizeof *address) &&
        !listen(*fd, SOMAXCONN))
        return 0;
    error_set(err, ERR(FILE), "cannot listen on %s: %s", address->sun_path, strerror(errno));
    if (*fd >= 0)
        close(*fd);
    return ERR(FILE);
}

int listener_check_peer(int fd, struct error *err)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}))
        return fail(err, ERR(CONNECTION), "the daemon cannot identify the client: %s",
                    strerror(errno));
    if (peer.uid != geteuid())
        return fail(err, ERR(CONNECTION),
                    "this daemon serves only user %u, and the client is user %u", geteuid(),
                    peer.uid);
    return 0;
}
