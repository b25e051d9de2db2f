/* support/link.c: a slow network on loopback. */
#include "tests/support/link.h"

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/deadline.h"

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
}

static int new_socket(void)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)))
        err(EXIT_FAILURE, "a socket");
    return fd;
}

int link_listen(int *port)
{
    struct sockaddr_in address = loopback(0);
    int fd = new_socket();
    if (bind(fd, (struct sockaddr *)&address, sizeof address) || listen(fd, SOMAXCONN) ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}))
        err(EXIT_FAILURE, "listening on loopback");
    *port = ntohs(address.sin_port);
    return fd;
}

int link_dial(int port)
{
    struct sockaddr_in address = loopback(port);
    int fd = new_socket();
    if (connect(fd, (struct sockaddr *)&address, sizeof address))
        err(EXIT_FAILURE, "port %d", port);
    return fd;
}

struct packet {
    struct packet *next;
    int64_t due;
    int to;
    ssize_t size;
    char bytes[64 << 10];
};

/* Until either side hangs up. */
static void relay(const struct link *link, int near, int far)
{
    struct pollfd ends[] = {{near, POLLIN}, {far, POLLIN}};
    struct packet *first = NULL;
    for (bool open = true; open || first;) {
        poll(ends, open ? 2 : 0, first ? (int)max_i64(first->due - deadline_after(0), 0) : -1);
        for (int i = 0; open && i < 2; i++) {
            struct packet *packet = ends[i].revents ? malloc(sizeof *packet) : NULL;
            if (!packet)
                continue;
            packet->next = NULL;
            packet->due = deadline_after(link->delay_ms);
            packet->to = ends[!i].fd;
            packet->size = recv(ends[i].fd, packet->bytes, sizeof packet->bytes, 0);
            open = packet->size > 0;
            struct packet **end = &first;
            while (*end)
                end = &(*end)->next;
            *end = packet;
        }
        while (first && first->due <= deadline_after(0)) {
            struct packet *packet = first;
            if (packet->size > 0 && !link->silent)
                send(packet->to, packet->bytes, (size_t)packet->size, MSG_NOSIGNAL);
            first = packet->next;
            free(packet);
        }
    }
}

static void *run(void *argument)
{
    const struct link *link = argument;
    for (int near; (near = accept4(link->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        int far = link_dial(link->target);
        relay(link, near, far);
        close(near);
        close(far);
    }
    return NULL;
}

void link_start(struct link *link, int target, int delay_ms)
{
    *link = (struct link){.target = target, .delay_ms = delay_ms};
    link->listener = link_listen(&link->port);
    if (pthread_create(&link->thread, NULL, run, link))
        errx(EXIT_FAILURE, "no thread for a link");
}

void link_stop(struct link *link)
{
    shutdown(link->listener, SHUT_RDWR);
    pthread_join(link->thread, NULL);
    close(link->listener);
}
