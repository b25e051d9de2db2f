/* proto/descriptor.c: messages on a Unix socket that may carry a descriptor. */
#include "proto/descriptor.h"

#include <string.h>
#include <sys/socket.h>

ssize_t descriptor_send(int socket, const void *bytes, size_t size, int fd, int flags)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = fd < 0 ? 0 : sizeof control};
    struct cmsghdr *header = (struct cmsghdr *)control;
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    return sendmsg(socket, &message, flags | MSG_NOSIGNAL);
}

ssize_t descriptor_receive(int socket, void *bytes, size_t size, int *fd, int flags)
{
    /* No room for a second one, so the kernel closes any others. */
    alignas(struct cmsghdr) char control[CMSG_LEN(sizeof *fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t received = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *header = received < 0 ? NULL : CMSG_FIRSTHDR(&message);
    *fd = -1;
    if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len == sizeof control)
        memcpy(fd, CMSG_DATA(header), sizeof *fd);
    return received;
}
