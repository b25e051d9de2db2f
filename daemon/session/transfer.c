/* session/transfer.c: arrays on their way between a client and the device. */
#include "session/transfer.h"

#include <inttypes.h>

#include "proto/frame.h"
#include "proto/layout.h"
#include "proto/overlap.h"
#include "proto/slots.h"
#include "session/operation.h"
#include "session/translate.h"

enum {
    /* New bases skip the window, whose frees might make room for them. */
    MAX_UPLOADED_PAST_WINDOW = 16 << 20,
    UPLOADED_SHARE_OF_LIMIT = 64,
    /* Each plane is a call to the driver. */
    MAX_PLANES = 64,
    /* A device's copy takes rows one by one; a kernel gathers many narrow ones faster. */
    GPU_NARROW_ROW = 64,
    CPU_NARROW_ROW = 16,
    MAX_NARROW_ROWS = 4096,
};

/* False if the device's copies cannot move the view, or only slowly. */
static bool as_copy(const struct view *view, bool gpu, struct copy *out)
{
    struct view merged, *list = &merged;
    view_copy(&merged, view);
    view_merge(&list, 1);
    int64_t size = type_info[view->type].size, width = 1;
    if (merged.rank && merged.axes[merged.rank - 1].stride == 1)
        width = merged.axes[--merged.rank].length;
    struct axis rows = merged.rank ? merged.axes[--merged.rank] : (struct axis){1, width};
    struct axis planes = merged.rank ? merged.axes[--merged.rank] : (struct axis){1, 0};
    if (merged.rank || rows.stride < width || planes.stride < 0 || planes.length > MAX_PLANES ||
        rows.stride * size > INT32_MAX ||
        (width * size < (gpu ? GPU_NARROW_ROW : CPU_NARROW_ROW) &&
         rows.length * planes.length > MAX_NARROW_ROWS))
        return false;
    *out = (struct copy){.offset = (size_t)(view->offset * size),
                         .width = (size_t)(width * size),
                         .rows = (size_t)rows.length,
                         .row_pitch = (size_t)(rows.stride * size),
                         .planes = (size_t)planes.length,
                         .plane_pitch = (size_t)(planes.stride * size)};
    return true;
}

/* Returns the host's side, which is `host` unless that is NULL. Without a shape, the copy is from
 * the start of the buffer. */
static void *add_copy(struct pipeline *pipeline, enum step_kind kind, const char *name,
                      struct buffer *buffer, void *host, size_t size, const struct copy *shape)
{
    struct batch *batch = pipeline_batch(pipeline);
    host = host ? host : ARENA_ARRAY(&batch->arena, char, size);
    struct step *step = batch_add_copy(batch, kind, name, buffer, host, size);
    if (shape)
        step->copy = *shape;
    step->copy.host = host;
    *(kind == STEP_COPY_IN ? &pipeline->counters.bytes_written : &pipeline->counters.bytes_read) +=
        size;
    pipeline_note(pipeline, "transfer: %s of %zu bytes", name, size);
    return host;
}

static struct buffer *new_dense(const struct view *view, struct view *dense)
{
    view_copy(dense, view);
    view_pack(dense, NULL);
    return buffer_new(view->type, view_count(view));
}

static void begin_new_base(struct pipeline *pipeline, uint64_t bytes)
{
    const struct window *window = &pipeline->window;
    uint64_t total = pipeline->uploaded + bytes;
    bool large = total > MAX_UPLOADED_PAST_WINDOW ||
                 total > pipeline->memory_limit / UPLOADED_SHARE_OF_LIMIT;
    /* With no instruction waiting, a cut costs no fusion. */
    if (window->free_count && (large || !window->count))
        pipeline_cut(pipeline, "a large upload");
    pipeline->uploaded += bytes;
}

static int begin_upload(struct pipeline *pipeline, struct handles *handles,
                        const Stride__Upload *upload, struct error *err)
{
    struct handle *handle = handles_get(handles, upload->handle);
    struct view view;
    if (handle)
        window_add_free(&pipeline->window, handles_release(handles, handle));
    if (handles_claim(handles, upload->handle, &handle, err))
        return err->status;
    if (view_make(&view, (enum type)upload->type, 1, &(int64_t){(int64_t)upload->count}, err)) {
        error_prefix(err, "upload");
        struct failure *failure = failure_new(err);
        operation_break(pipeline, handles, handle, failure);
        failure_drop(failure);
        return 0;
    }
    handle->missing = view_count(&view);
    handles_fill(handles, handle, buffer_new(view.type, handle->missing));
    begin_new_base(pipeline, buffer_bytes(handle->buffer));
    return 0;
}

static int check_piece(const struct handle *handle, const Stride__Upload *upload, size_t payload,
                       struct error *err)
{
    const struct type_info *type = &type_info[handle->buffer->type];
    int64_t filled = handle->buffer->count - handle->missing;
    if (upload->start != (uint64_t)filled || payload % (size_t)type->size ||
        payload > (size_t)(handle->missing * type->size))
        return fail(err, ERR(VALUE),
                    "%zu bytes at element %" PRIu64 " do not continue handle %u, which has %" PRId64
                    " of %" PRId64 " %s elements",
                    payload, upload->start, upload->handle, filled, handle->buffer->count,
                    type->name);
    return 0;
}

void *transfer_upload(struct pipeline *pipeline, struct handles *handles,
                      const Stride__Upload *upload, void *slot, size_t payload)
{
    struct handle *handle = NULL;
    struct error err;
    if ((!upload->start && begin_upload(pipeline, handles, upload, &err)) ||
        handles_find(handles, upload->handle, &handle, &err) ||
        (!handle->broken && check_piece(handle, upload, payload, &err))) {
        error_prefix(&err, "upload");
        operation_fail_write(pipeline, handles, upload->handle, &err);
        return NULL;
    }
    if (handle->broken || !payload)
        return NULL;
    size_t size = (size_t)type_info[handle->buffer->type].size;
    handle->missing -= (int64_t)(payload / size);
    return add_copy(pipeline, STEP_COPY_IN, "upload", handle->buffer, slot, payload,
                    &(struct copy){NULL, upload->start * size, payload, 1, payload, 1, payload});
}

/* A broken handle gets an empty view. */
static int resolve(const struct handles *handles, const Stride__Transfer *transfer,
                   int64_t most_bytes, struct buffer **buffer, struct view *view, struct error *err)
{
    struct handle *handle;
    int rc = handles_find(handles, transfer->handle, &handle, err);
    if (rc)
        return rc;
    *buffer = handle->buffer;
    if (handle->broken)
        return view_make(view, TYPE_BOOL, 1, &(int64_t){0}, err);
    if (layout_unpack(transfer->layout, view, err))
        return err->status;
    view->offset = (int64_t)transfer->offset;
    if (handles_check_view(handle, transfer->handle, view, err))
        return err->status;
    if (view_bytes(view) > most_bytes)
        return fail(err, ERR(RANGE),
                    "the view %s has %" PRId64 " bytes, over the limit of %" PRId64
                    " for one transfer",
                    view_text(view).text, view_bytes(view), most_bytes);
    return 0;
}

static int check_write(const struct handle *handle, const struct view *view, size_t payload,
                       struct error *err)
{
    if (handle->kept)
        return fail(err, ERR(VALUE), KEPT_IS_READ_ONLY);
    if ((size_t)view_bytes(view) != payload)
        return fail(err, ERR(VALUE), "%zu bytes were sent for the view %s", payload,
                    view_text(view).text);
    return payload ? overlap_check_self(view, err) : 0;
}

void *transfer_write(struct pipeline *pipeline, const struct handles *handles,
                     const Stride__Transfer *write, void *slot, size_t payload)
{
    struct buffer *buffer = NULL;
    struct view view, dense;
    struct copy shape;
    struct error err;
    if (resolve(handles, write, MAX_PAYLOAD, &buffer, &view, &err) ||
        check_write(handles_get(handles, write->handle), &view, payload, &err)) {
        error_prefix(&err, "write");
        operation_fail_write(pipeline, handles, write->handle, &err);
        return NULL;
    }
    if (!payload)
        return NULL;
    if (as_copy(&view, pipeline->gpu_shape, &shape)) {
        pipeline_cut(pipeline, "a write");
        return add_copy(pipeline, STEP_COPY_IN, "write", buffer, slot, payload, &shape);
    }

    struct buffer *packed = new_dense(&view, &dense);
    void *host = add_copy(pipeline, STEP_COPY_IN, "write", packed, slot, payload, NULL);
    translate_copy(&pipeline->window, "write", buffer, &view, packed, &dense, false);
    window_add_free(&pipeline->window, packed);
    pipeline_cut(pipeline, "a write");
    return host;
}

void transfer_read(struct pipeline *pipeline, const struct handles *handles,
                   const Stride__Transfer *read, void *slot)
{
    struct buffer *buffer = NULL, *packed = NULL;
    struct view view, dense;
    struct copy shape;
    struct error err;
    int rc = resolve(handles, read, slot ? SLOT_BYTES : MAX_PAYLOAD, &buffer, &view, &err);
    size_t size = rc ? 0 : (size_t)view_bytes(&view);
    if (size && !as_copy(&view, pipeline->gpu_shape, &shape)) {
        packed = new_dense(&view, &dense);
        translate_copy(&pipeline->window, "read", packed, &dense, buffer, &view, true);
    }

    struct batch *batch = pipeline_cut(pipeline, "a read");
    batch->answer = ANSWER_DATA;
    batch->payload_size = size;
    if (rc) {
        error_prefix(&err, "read");
        batch_add_step(batch, STEP_COPY_OUT, "read", 0)->failure = failure_new(&err);
    } else {
        batch->payload = add_copy(pipeline, STEP_COPY_OUT, "read", packed ? packed : buffer, slot,
                                  size, size && !packed ? &shape : NULL);
    }
    if (packed)
        batch_free_buffer(batch, packed);
}

int transfer_snapshot(struct pipeline *pipeline, const struct handles *handles,
                      const Stride__Transfer *array, struct buffer **out, struct view *dense,
                      struct error *err)
{
    struct buffer *buffer;
    struct view view;
    int rc = array ? resolve(handles, array, INT64_MAX, &buffer, &view, err)
                   : fail(err, ERR(VALUE), "the array is missing");
    if (rc)
        return rc;
    *out = new_dense(&view, dense);
    if (view_count(&view))
        translate_copy(&pipeline->window, "its copy", *out, dense, buffer, &view, true);
    batch_add_copy(pipeline_cut(pipeline, "a kept array"), STEP_COPY_OUT, "keep",
                   view_count(&view) ? *out : buffer, NULL, 0);
    return 0;
}
