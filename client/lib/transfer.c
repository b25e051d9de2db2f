/* lib/transfer.c: requests that move elements, and the calls that send them to the device. */
#include "lib/transfer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/outbox.h"
#include "lib/pieces.h"
#include "lib/reorder.h"
#include "lib/values.h"
#include "lib/wire.h"
#include "proto/layout.h"
#include "proto/names.h"
#include "proto/overlap.h"

void transfer_upload(stride_session *session, uint32_t base, enum type type, int64_t start,
                     uint32_t slot, const void *data, size_t size)
{
    Stride__Upload upload = STRIDE__UPLOAD__INIT;
    Stride__Request request = STRIDE__REQUEST__INIT;
    upload.handle = base;
    upload.type = (Stride__Type)type;
    upload.count = (uint64_t)array_base_count(session, base);
    upload.start = (uint64_t)start;
    request.payload = (uint32_t)size;
    request.kind_case = STRIDE__REQUEST__KIND_UPLOAD;
    request.upload = &upload;
    request.slot = slot;
    outbox_pack(session, false);
    wire_put(session, &request, data);
}

void transfer_request(stride_session *session, uint32_t base, const struct view *view,
                      uint32_t slot, const void *data)
{
    struct layout_message layout;
    Stride__Transfer transfer = STRIDE__TRANSFER__INIT;
    Stride__Request request = STRIDE__REQUEST__INIT;
    transfer.handle = base;
    transfer.offset = (uint64_t)view->offset;
    transfer.layout = layout_pack(&layout, view, 0);
    request.payload = data ? (uint32_t)view_bytes(view) : 0;
    request.kind_case = data ? STRIDE__REQUEST__KIND_WRITE : STRIDE__REQUEST__KIND_READ;
    *(data ? &request.write : &request.read) = &transfer;
    request.slot = slot;
    outbox_pack(session, false);
    wire_put(session, &request, data);
}

/* The view does not overlap itself. One that covers its base goes as an upload, which clears a mark
 * and ends no window. */
static void send_view(stride_session *session, uint32_t base, const struct view *view,
                      const char *data)
{
    struct pieces pieces;
    struct piece piece;
    void *staging = NULL;
    pieces_begin(&pieces, view);
    bool whole = pieces.count == array_base_count(session, base);
    if (whole && !pieces.count)
        transfer_upload(session, base, view->type, 0, 0, NULL, 0);
    while (pieces_next(&pieces, &piece)) {
        char *bytes = NULL;
        uint32_t slot = wire_take_slot(session, piece.size, FOR_WRITE, &bytes);
        if (!slot && !piece.direct && !staging)
            staging = session_needs(session, malloc(PIECE_BYTES));
        bytes = slot ? bytes : piece.direct ? NULL : staging;
        if (session_death(session))
            break;
        if (bytes)
            reorder(bytes, &piece.wire, data, &piece.host);
        else
            bytes = (char *)data + piece.host.offset * type_info[view->type].size;
        if (whole)
            transfer_upload(session, base, view->type, piece.device.offset, slot, bytes,
                            piece.size);
        else
            transfer_request(session, base, &piece.device, slot, bytes);
    }
    free(staging);
}

static int check_data(const struct view *view, const void *data, struct error *err)
{
    return data || !view_count(view)
               ? 0
               : fail(err, ERR(VALUE), "the data for shape %s is NULL", view_shape_text(view).text);
}

stride_array stride_upload(stride_session *session, const void *data, stride_type type,
                           stride_list shape)
{
    struct view view;
    struct error err;
    uint32_t base;
    session = session_of(session);
    if (values_view(&view, type, &shape, &err) || check_data(&view, data, &err))
        return array_refuse(session, "upload", &err);
    struct failure *failure = array_new_base(session, "upload", view_count(&view), &base);
    if (failure)
        return array_failed(session, failure, 0);
    send_view(session, base, &view, data);
    return array_new(session, base, &view);
}

static int check_write(const struct view *view, const void *data, size_t size, struct error *err)
{
    if (size != (size_t)view_bytes(view))
        return fail(err, ERR(VALUE), "%s %s takes %" PRId64 " bytes, not %zu",
                    type_info[view->type].name, view_shape_text(view).text, view_bytes(view), size);
    if (check_data(view, data, err))
        return err->status;
    return size ? overlap_check_self(view, err) : 0;
}

stride_status stride_write(stride_array x, const void *data, size_t size)
{
    stride_session *session = session_of(x.session);
    const struct array *array;
    struct error err;
    struct failure *failure = array_find(session, x, "write", &array);
    if (!failure && check_write(&array->view, data, size, &err))
        failure = session_raise(session, "write", &err);
    /* The daemon would take a write of all of it for a new array. */
    if (!failure && array_base_is_kept(session, array->base))
        failure = session_raise(session, "write", &(struct error){ERR(VALUE), KEPT_IS_READ_ONLY});
    if (failure)
        return array_fail_write(session, array, failure);
    send_view(session, array->base, &array->view, data);
    return stride_state(session);
}
