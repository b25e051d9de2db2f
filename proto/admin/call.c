/* admin/call.c: asks the supervisor. */
#include "proto/admin/call.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/frame.h"

enum { PATIENCE_SECONDS = 30, RECEIVE_SIZE = 64 << 10 };

/* False with errno. Leaves the whole reply in `bytes`. */
static bool exchange(int fd, const struct sockaddr_un *address, struct bytes *bytes)
{
    const struct timeval patience = {PATIENCE_SECONDS};
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) ||
        connect(fd, (const struct sockaddr *)address, sizeof *address) ||
        send(fd, bytes->data, bytes->end, MSG_NOSIGNAL) < 0)
        return false;
    bytes->end = 0;
    for (ssize_t size = 1; size; bytes->end += (size_t)size) {
        void *room = bytes_reserve(bytes, RECEIVE_SIZE);
        size = room ? TEMP_FAILURE_RETRY(recv(fd, room, RECEIVE_SIZE, 0)) : -1;
        if (size < 0)
            return false;
    }
    return true;
}

int admin_call(const struct sockaddr_un *address, const Stride__AdminRequest *request,
               Stride__AdminReply **out, struct error *err)
{
    struct bytes bytes = {};
    uint32_t length = 0;
    int rc = frame_put(&bytes, &request->base, err);
    if (rc)
        return rc;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (!exchange(fd, address, &bytes))
        rc = fail(err, ERR(CONNECTION), "cannot reach a daemon at unix:%s: %s", address->sun_path,
                  strerror(errno == EAGAIN ? ETIMEDOUT : errno));
    *out = !rc && bytes_take(&bytes, &length, sizeof length) == sizeof length &&
                   length == bytes_size(&bytes)
               ? stride__admin_reply__unpack(NULL, length, bytes.data + bytes.start)
               : NULL;
    if (fd >= 0)
        close(fd);
    bytes_free(&bytes);
    if (!*out)
        return rc ? rc
                  : fail(err, ERR(PROTOCOL), "the daemon at unix:%s hung up without an answer",
                         address->sun_path);
    if (!(*out)->error)
        return 0;
    error_set(err, ERR(DENIED), "%s", (*out)->error->message);
    stride__admin_reply__free_unpacked(*out, NULL);
    return ERR(DENIED);
}
