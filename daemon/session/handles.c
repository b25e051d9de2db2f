/* session/handles.c: what a client's handles and layout numbers stand for. */
#include "session/handles.h"

#include <inttypes.h>

#include "proto/frame.h"
#include "proto/layout.h"

struct handle *handles_get(const struct handles *handles, uint64_t number)
{
    return number && number <= (uint64_t)handles->count && handles->list[number - 1].buffer
               ? &handles->list[number - 1]
               : NULL;
}

int handles_find(const struct handles *handles, uint64_t number, struct handle **out,
                 struct error *err)
{
    *out = handles_get(handles, number);
    return *out ? 0
                : fail(err, ERR(HANDLE), "handle %" PRIu64 " was freed, or never created", number);
}

int handles_claim(struct handles *handles, uint32_t number, struct handle **out, struct error *err)
{
    if (!number || number > (uint32_t)handles->count + 1 || number > MAX_HANDLES)
        return fail(err, ERR(HANDLE), "a new handle must be from 1 to %d, not %u",
                    handles->count + (handles->count < MAX_HANDLES), number);
    if (handles_get(handles, number))
        return fail(err, ERR(HANDLE), "the new handle %u is in use", number);
    if (number > (uint32_t)handles->count)
        handles->list =
            grow(handles->list, handles->count++, &handles->capacity, sizeof(struct handle));
    *out = memset(&handles->list[number - 1], 0, sizeof **out);
    return 0;
}

void handles_fill(struct handles *handles, struct handle *handle, struct buffer *buffer)
{
    handle->buffer = buffer;
    handles->bytes += buffer_bytes(buffer);
}

struct buffer *handles_release(struct handles *handles, struct handle *handle)
{
    struct buffer *buffer = handle->buffer;
    handles->bytes -= buffer_bytes(buffer);
    failure_drop(handle->broken);
    *handle = (struct handle){0};
    return buffer;
}

int handles_check_view(const struct handle *handle, uint64_t number, const struct view *view,
                       struct error *err)
{
    if (handle->missing)
        return fail(err, ERR(HANDLE), "the upload of handle %" PRIu64 " lacks %" PRId64 " elements",
                    number, handle->missing);
    if (view->type != handle->buffer->type)
        return fail(err, ERR(TYPE), "handle %" PRIu64 " holds %s, not %s", number,
                    type_info[handle->buffer->type].name, type_info[view->type].name);
    return view_check(view, handle->buffer->count, err);
}

int handles_define_layout(struct handles *handles, const Stride__Layout *layout, struct error *err)
{
    if (layout->number >= MAX_LAYOUTS)
        return fail(err, ERR(RANGE), "layout number %u is not below %d", layout->number,
                    MAX_LAYOUTS);
    if (!handles->layouts)
        handles->layouts = must(calloc(MAX_LAYOUTS, sizeof(struct view *)));
    struct view **slot = &handles->layouts[layout->number];
    if (!*slot)
        *slot = NEW(struct view);
    int rc = layout_unpack(layout, *slot, err);
    if (rc) {
        free(*slot);
        *slot = NULL;
    }
    return rc;
}

int handles_layout(const struct handles *handles, uint64_t number, uint64_t offset,
                   struct view *out, struct error *err)
{
    if (number >= MAX_LAYOUTS || !handles->layouts || !handles->layouts[number])
        return fail(err, ERR(VALUE), "layout %" PRIu64 " is not defined", number);
    view_copy(out, handles->layouts[number]);
    out->offset = (int64_t)offset;
    return 0;
}

void handles_destroy(struct handles *handles)
{
    for (int i = 0; handles->layouts && i < MAX_LAYOUTS; i++)
        free(handles->layouts[i]);
    free(handles->layouts);
    free(handles->list);
}
