/* lib/pieces.h: cuts a transfer into pieces that the device can copy.
 *
 * A piece is in the device's order, with rising strides, so reversing and permuting happen on the
 * host, and an element that the view repeats travels once. */
#pragma once

#include "proto/slots.h"
#include "proto/view.h"

enum { PIECE_BYTES = SLOT_BYTES };

struct pieces {
    struct view device, host; /* paired, without the repeated axes */
    struct view repeats;      /* the host's axes along which the device's stride is 0 */
    int64_t count, done;      /* elements that travel */
};

struct piece {
    struct view device;
    struct view wire, host; /* paired, with the repeated axes */
    size_t size;            /* on the wire */
    bool direct;            /* the wire's bytes are the host's, from host.offset on */
};

/* The host holds the view's elements in C order. */
void pieces_begin(struct pieces *pieces, const struct view *view);
/* False at the end. */
bool pieces_next(struct pieces *pieces, struct piece *out);
