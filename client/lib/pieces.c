/* lib/pieces.c: cuts a transfer into pieces that the device can copy. */
#include "lib/pieces.h"

#include "proto/derive.h"

void pieces_begin(struct pieces *pieces, const struct view *view)
{
    struct view *device = &pieces->device, *host = &pieces->host;
    view_copy(device, view);
    view_copy(host, view);
    view_pack(host, NULL);
    pieces->count = pieces->done = pieces->repeats.rank = 0;
    if (!view_count(view))
        return;
    view_simplify((struct view *[]){device, host}, 2);
    uint32_t repeated = 0;
    for (int k = 0; k < device->rank && !device->axes[k].stride; k++) {
        pieces->repeats.axes[pieces->repeats.rank++] = host->axes[k];
        repeated |= 1U << k;
    }
    derive_drop_axes(device, repeated);
    derive_drop_axes(host, repeated);
    pieces->count = view_count(device);
}

bool pieces_next(struct pieces *pieces, struct piece *out)
{
    if (pieces->done == pieces->count)
        return false;
    int64_t limit = PIECE_BYTES / type_info[pieces->device.type].size;
    view_copy(&out->device, &pieces->device);
    view_copy(&out->host, &pieces->host);
    derive_piece(&out->device, pieces->done, limit);
    derive_piece(&out->host, pieces->done, limit);
    pieces->done += view_count(&out->device);
    out->size = (size_t)view_bytes(&out->device);

    view_copy(&out->wire, &out->device);
    view_pack(&out->wire, NULL);
    out->wire.offset = out->host.offset;
    out->direct = !pieces->repeats.rank && view_equal(&out->wire, &out->host);
    out->wire.offset = 0;
    for (int k = 0; k < pieces->repeats.rank; k++) {
        out->host.axes[out->host.rank++] = pieces->repeats.axes[k];
        out->wire.axes[out->wire.rank++] = (struct axis){pieces->repeats.axes[k].length, 0};
    }
    return true;
}
