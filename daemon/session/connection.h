/* session/connection.h: a client's socket, which never blocks. */
#pragma once

#include <uv.h>

#include "proto/frame.h"

struct connection {
    uv_poll_t poll; /* its data is the owner's */
    int fd, events;
    int descriptor; /* the first that the peer has sent, or -1 */
    bool takes_descriptor;
    bool ended; /* the peer has gone, or the socket has failed */
    struct bytes in, out;
    /* Raw bytes that are due next: in the input, and after `out`. A NULL `to` drops them. */
    char *to;
    size_t to_size;
    const char *from;
    size_t from_size;
    _Atomic bool *midway; /* NULL, or where to show that some output may have been sent in part */
    void (*on_ready)(struct connection *connection, bool readable);
};

/* Takes over fd, unless it fails. */
bool connection_open(struct connection *connection, uv_loop_t *loop, int fd,
                     void (*on_ready)(struct connection *connection, bool readable));
/* Closes the one that the peer has sent, and drops any others. */
void connection_refuse_descriptors(struct connection *connection);
/* Closes the socket. The connection must live until on_closed. */
void connection_close(struct connection *connection, uv_close_cb on_closed);

/* Reads some of what has arrived. */
void connection_receive(struct connection *connection);
/* Moves received bytes to `to`. True once it has them all. */
bool connection_fill(struct connection *connection);
/* Writes what the socket will take. True if nothing is left. */
bool connection_send(struct connection *connection);
/* Asks for on_ready when there is room for waiting output, when the peer goes, and, if reading,
 * when input arrives. */
void connection_watch(struct connection *connection, bool reading);
