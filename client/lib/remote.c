/* lib/remote.c: connects to a daemon on another host. */
#include "lib/remote.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "lib/deadline.h"

/* Returns an errno. */
static int connect_until(int fd, const struct addrinfo *address, int64_t deadline)
{
    int code = 0;
    if (connect(fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS)
        return errno;
    if (!deadline_poll(fd, POLLOUT, deadline))
        return ETIMEDOUT;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code}) ? errno : code;
}

/* Each of the host's addresses gets a share of the time that is left. */
static int connect_to_any(const struct endpoint *endpoint, int64_t deadline, int *fd,
                          struct error *err)
{
    struct addrinfo *list;
    int count = 0, code = getaddrinfo(endpoint->host, endpoint->port,
                                      &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &list);
    if (code)
        return fail(err, ERR(CONNECTION), "%s", gai_strerror(code));
    for (const struct addrinfo *address = list; address; address = address->ai_next)
        count++;
    for (const struct addrinfo *address = list; count && *fd < 0; address = address->ai_next) {
        int64_t now = deadline_after(0), share = (deadline - now) / count--;
        *fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        code = *fd < 0 ? errno : connect_until(*fd, address, now + share);
        if (code && *fd >= 0) {
            close(*fd);
            *fd = -1;
        }
    }
    freeaddrinfo(list);
    return *fd < 0 ? fail(err, ERR(CONNECTION), "%s", strerror(code)) : 0;
}

int remote_dial(const struct route *route, int *fd, struct tls **tls, struct error *err)
{
    int64_t deadline = deadline_after(route->timeout_ms);
    if (connect_to_any(&route->endpoint, deadline, fd, err))
        return err->status;
    *tls = tls_new_client(*fd, &route->credential);
    if (!*tls)
        return fail(err, ERR(MEMORY), "TLS could not be set up");
    for (bool done; !tls_handshake(*tls, &done, err);) {
        if (done)
            return 0;
        if (!deadline_poll(*fd, POLLIN | (tls_has_output(*tls) ? POLLOUT : 0), deadline))
            return fail(err, ERR(CONNECTION), "no TLS handshake within %g s",
                        1e-3 * route->timeout_ms);
    }
    return err->status;
}
