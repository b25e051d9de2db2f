/* supervisor/listener.c: the sockets that the daemon listens on. */
#include "supervisor/listener.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "ir/account.h"
#include "supervisor/log.h"

static int new_socket(int family)
{
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static const char *path_of(const struct listener *listener)
{
    return ((const struct sockaddr_un *)&listener->address)->sun_path;
}

/* Takes over the socket. */
static int add(struct listeners *listeners, enum listener_kind kind, int fd, struct error *err)
{
    if (listeners->count == MAX_LISTENERS) {
        close(fd);
        return fail(err, ERR(RANGE), "at most %d sockets can be served", MAX_LISTENERS);
    }
    struct listener *listener = &listeners->list[listeners->count++];
    *listener = (struct listener){.kind = kind, .fd = fd};
    getsockname(fd, (struct sockaddr *)&listener->address, &(socklen_t){sizeof listener->address});
    return 0;
}

static int inherit(struct listeners *listeners, struct error *err)
{
    for (int fd = SD_LISTEN_FDS_START, end = fd + sd_listen_fds(true); fd < end; fd++) {
        if (sd_is_socket(fd, AF_UNSPEC, SOCK_STREAM, true) <= 0 || fcntl(fd, F_SETFL, O_NONBLOCK))
            return fail(err, ERR(VALUE),
                        "the socket unit must have ListenStream alone, and Accept=no");
        if (add(listeners, LISTENER_TCP, fd, err))
            return err->status;
        struct listener *listener = &listeners->list[listeners->count - 1];
        listener->inherited = true;
        if (listener->address.ss_family == AF_UNIX)
            listener->kind = fnmatch("*" CONTROL_SUFFIX, path_of(listener), 0) ? LISTENER_LOCAL
                                                                               : LISTENER_CONTROL;
    }
    return 0;
}

static bool has(const struct listeners *listeners, const void *address, size_t size)
{
    for (int i = 0; i < listeners->count; i++)
        if (!memcmp(&listeners->list[i].address, address, size))
            return true;
    return false;
}

static int remove_stale(const struct sockaddr_un *address, struct error *err)
{
    struct stat status;
    if (lstat(address->sun_path, &status))
        return 0;
    if (!S_ISSOCK(status.st_mode))
        return fail(err, ERR(FILE), "%s exists and is not a socket", address->sun_path);
    int probe = new_socket(AF_UNIX);
    bool stale = probe >= 0 && connect(probe, (const struct sockaddr *)address, sizeof *address) &&
                 errno == ECONNREFUSED;
    if (probe >= 0)
        close(probe);
    if (!stale)
        return fail(err, ERR(FILE), "another daemon is listening on %s", address->sun_path);
    unlink(address->sun_path);
    return 0;
}

static int open_local(struct listeners *listeners, enum listener_kind kind,
                      const struct sockaddr_un *address, bool shared, struct error *err)
{
    if (has(listeners, address, sizeof *address))
        return 0;
    if (remove_stale(address, err))
        return err->status;
    int fd = new_socket(AF_UNIX);
    mode_t mask = umask(shared ? S_IXUSR | S_IXGRP | S_IXOTH : S_IXUSR | S_IRWXG | S_IRWXO);
    bool bound = fd >= 0 && !bind(fd, (const struct sockaddr *)address, sizeof *address);
    umask(mask);
    if (bound && !listen(fd, SOMAXCONN))
        return add(listeners, kind, fd, err);
    error_set(err, ERR(FILE), "cannot listen on %s: %m", address->sun_path);
    if (fd >= 0)
        close(fd);
    return ERR(FILE);
}

/* Returns the socket, or -1 with errno. [::] takes IPv4 too. */
static int bind_tcp(const struct addrinfo *address)
{
    int fd = new_socket(address->ai_family);
    if (fd < 0)
        return -1;
    (void)setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int));
    if (address->ai_family == AF_INET6)
        (void)setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){false}, sizeof(int));
    if (!bind(fd, address->ai_addr, address->ai_addrlen) && !listen(fd, SOMAXCONN))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* A name may have addresses of a family that the host lacks. */
static int open_tcp(struct listeners *listeners, enum listener_kind kind, const char *text,
                    struct error *err)
{
    struct endpoint endpoint;
    struct addrinfo *list;
    if (address_parse_endpoint(text, &endpoint, err))
        return err->status;
    int rc = getaddrinfo(endpoint.host, endpoint.port,
                         &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &list);
    if (rc)
        return fail(err, ERR(CONNECTION), "cannot listen on %s: %s", text, gai_strerror(rc));
    bool any = false;
    for (const struct addrinfo *address = list; address && !rc; address = address->ai_next) {
        bool known = has(listeners, address->ai_addr, address->ai_addrlen);
        int fd = known ? -1 : bind_tcp(address);
        any |= known || fd >= 0;
        if (fd >= 0)
            rc = add(listeners, kind, fd, err);
        else if (!known &&
                 ((errno != EADDRNOTAVAIL && errno != EAFNOSUPPORT) || (!any && !address->ai_next)))
            rc = fail(err, ERR(CONNECTION), "cannot listen on %s: %m", text);
    }
    freeaddrinfo(list);
    return rc;
}

static int open_url(struct listeners *listeners, const char *url, bool shared, struct error *err)
{
    struct sockaddr_un address;
    if (!strncmp(url, "tcp:", strlen("tcp:")))
        return open_tcp(listeners, LISTENER_TCP, url + strlen("tcp:"), err);
    int rc = address_parse(url, &address, err);
    if (!rc && !strcmp(address.sun_path, SYSTEM_SOCKET))
        rc = account_make_folder(SYSTEM_FOLDER, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH,
                                 err);
    return rc ? rc : open_local(listeners, LISTENER_LOCAL, &address, shared, err);
}

static const struct listener *first_local(const struct listeners *listeners)
{
    for (int i = 0; i < listeners->count; i++)
        if (listeners->list[i].kind == LISTENER_LOCAL)
            return &listeners->list[i];
    return NULL;
}

int listeners_open(struct listeners *listeners, const struct setup *setup, bool shared,
                   struct error *err)
{
    int rc = inherit(listeners, err);
    for (int i = 0; !rc && i < setup->listen.count; i++)
        rc = open_url(listeners, setup->listen.list[i], shared, err);
    if (!rc && !first_local(listeners))
        rc = open_url(listeners, "unix:" SYSTEM_SOCKET, shared, err);
    if (!rc && *setup->metrics)
        rc = open_tcp(listeners, LISTENER_METRICS, setup->metrics, err);
    if (rc)
        return rc;
    memcpy(&listeners->control, &first_local(listeners)->address, sizeof listeners->control);
    rc = address_of_control(&listeners->control, err);
    return rc ? rc : open_local(listeners, LISTENER_CONTROL, &listeners->control, shared, err);
}

void listeners_log(const struct listeners *listeners)
{
    for (const struct listener *listener = listeners->list;
         listener < listeners->list + listeners->count; listener++)
        if (listener->kind == LISTENER_LOCAL)
            log_line(LOG_INFO, "listening on unix:%s", path_of(listener));
        else if (listener->kind != LISTENER_CONTROL)
            log_line(LOG_INFO,
                     listener->kind == LISTENER_TCP ? "listening on tcp:%s"
                                                    : "metrics on http://%s/metrics",
                     address_text(&listener->address).text);
}

void listeners_close(struct listeners *listeners)
{
    for (const struct listener *listener = listeners->list;
         listener < listeners->list + listeners->count; listener++) {
        if (listener->kind < LISTENER_TCP && !listener->inherited)
            unlink(path_of(listener));
        close(listener->fd);
    }
    listeners->count = 0;
}
