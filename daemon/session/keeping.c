/* session/keeping.c: a request about kept arrays. */
#include "session/keeping.h"

#include "proto/util.h"
#include "session/operation.h"
#include "session/store.h"
#include "session/transfer.h"

enum { PIECE_BYTES = 4 << 20 };

typedef int disk_step(struct keeping *keeping, struct error *err);
typedef void next_step(struct keeping *keeping);

struct keeping {
    uv_work_t work;
    LIST_ENTRY(keeping) link;
    struct keeper *keeper;
    struct pipeline *pipeline;
    struct handles *handles;
    disk_step *on_disk;
    next_step *next; /* once the disk or the device has done its part, unless that failed */
    Stride__Kept__Action action;
    struct error error; /* its status is 0 while all is well */
    bool abandoned, loads, waits;

    uint32_t handle;
    struct kept_entry entry;
    struct buffer *buffer; /* owned */
    struct shelving shelving;
    uint64_t limit;
    int64_t done; /* bytes */
    char *piece;
    FILE *file;
    struct replacement replacement; /* its file is NULL unless it is open */
    struct kept_entry *list;
    int count;
};

static size_t piece_size(const struct keeping *keeping)
{
    return (size_t)min_i64(view_bytes(&keeping->entry.view) - keeping->done, PIECE_BYTES);
}

static void add_answer(struct keeping *keeping)
{
    static const char *const names[] = {"list", "keep", "attach", "forget"};
    struct pipeline *pipeline = keeping->pipeline;
    struct handle *handle = handles_get(keeping->handles, keeping->handle);
    struct batch *batch = pipeline_batch(pipeline);
    batch->answer = ANSWER_KEPT;
    if (keeping->error.status) {
        char prefix[MAX_KEPT_NAME + 10];
        (void)snprintf(prefix, sizeof prefix, "%s%s%s", names[keeping->action],
                       *keeping->entry.edition.name ? " " : "", keeping->entry.edition.name);
        error_prefix(&keeping->error, prefix);
        batch->failure = failure_new(&keeping->error);
        return;
    }
    if (handle) {
        window_add_free(&pipeline->window, handles_release(keeping->handles, handle));
        handles_fill(keeping->handles, handle, keeping->buffer);
        handle->kept = true;
        keeping->buffer = NULL;
    }
    batch->payload_size = handle ? 1 : (size_t)keeping->count;
    size_t size = batch->payload_size * sizeof keeping->entry;
    if (size)
        batch->payload = memcpy(ARENA_ARRAY(&batch->arena, char, size),
                                handle ? &keeping->entry : keeping->list, size);
}

static void look_on_shelf(struct keeping *keeping);

static void finish(struct keeping *keeping)
{
    struct keeper *keeper = keeping->keeper;
    void *owner = keeping->pipeline->owner;
    if (!keeping->abandoned) {
        add_answer(keeping);
        if (keeping->buffer)
            window_add_free(&keeping->pipeline->window, keeping->buffer);
        pipeline_cut(keeping->pipeline, "a kept array");
        pipeline_submit(keeping->pipeline);
    }
    if (keeping->replacement.file)
        replacement_end(&keeping->replacement, false, &keeping->error);
    if (keeping->file)
        (void)fclose(keeping->file);
    LIST_REMOVE(keeping, link);
    free(keeping->piece);
    free(keeping->list);
    free(keeping);
    for (struct keeping *other = LIST_FIRST(&keeper->requests); other;
         other = LIST_NEXT(other, link))
        if (other->waits)
            look_on_shelf(other);
    keeper->on_end(owner);
}

static void go_on(struct keeping *keeping)
{
    (keeping->abandoned || keeping->error.status ? finish : keeping->next)(keeping);
}

static void run_on_disk(uv_work_t *work)
{
    struct keeping *keeping = (struct keeping *)work;
    struct error err;
    if (!keeping->error.status && keeping->on_disk && keeping->on_disk(keeping, &err))
        keeping->error = err;
}

static void after_disk(uv_work_t *work, int)
{
    go_on((struct keeping *)work);
}

static void use_disk(struct keeping *keeping, disk_step *on_disk, next_step *next)
{
    keeping->on_disk = on_disk;
    keeping->next = next;
    uv_queue_work(keeping->keeper->loop, &keeping->work, run_on_disk, after_disk);
}

static void use_device(struct keeping *keeping, next_step *next)
{
    keeping->next = next;
    pipeline_batch(keeping->pipeline)->answer = ANSWER_KEEPING;
    pipeline_submit(keeping->pipeline);
}

static void use_shelf(struct keeping *keeping, enum shelf_action action, next_step *next)
{
    keeping->shelving = (struct shelving){action, keeping->entry.edition, keeping->buffer};
    if (keeping->buffer)
        keeping->buffer->queued = true;
    pipeline_cut(keeping->pipeline, "a kept array")->shelving = &keeping->shelving;
    use_device(keeping, next);
}

static void copy_piece(struct keeping *keeping, enum step_kind kind, const char *name, size_t size)
{
    if (!keeping->piece)
        keeping->piece = must(malloc(PIECE_BYTES));
    batch_add_copy(pipeline_cut(keeping->pipeline, "a kept array"), kind, name, keeping->buffer,
                   keeping->piece, size)
        ->copy.offset = (size_t)keeping->done;
}

static void shelve(struct keeping *keeping)
{
    use_shelf(keeping, SHELF_PUT, finish);
}

/* ---- Keeping ---- */

static int begin_file(struct keeping *keeping, struct error *err)
{
    struct replacement begun;
    int rc = store_begin(keeping->keeper->folder, keeping->entry.edition.name, &keeping->entry.view,
                         keeping->limit, &begun, err);
    if (!rc)
        keeping->replacement = begun;
    return rc;
}

static int write_piece(struct keeping *keeping, struct error *err)
{
    struct replacement *replacement = &keeping->replacement;
    size_t size = piece_size(keeping);
    if (fwrite(keeping->piece, 1, size, replacement->file) != size)
        return error_from_errno(err);
    keeping->done += (int64_t)size;
    if (piece_size(keeping))
        return 0;
    int rc = store_commit(replacement, &keeping->entry.edition, err);
    replacement->file = NULL;
    return rc;
}

static void fetch_piece(struct keeping *keeping);

static void save_piece(struct keeping *keeping)
{
    use_disk(keeping, write_piece, fetch_piece);
}

static void fetch_piece(struct keeping *keeping)
{
    if (!keeping->replacement.file) {
        shelve(keeping);
        return;
    }
    copy_piece(keeping, STEP_COPY_OUT, "keep", piece_size(keeping));
    use_device(keeping, save_piece);
}

static void open_replacement(struct keeping *keeping)
{
    use_disk(keeping, begin_file, fetch_piece);
}

/* ---- Attaching ---- */

static int open_file(struct keeping *keeping, struct error *err)
{
    return store_open(keeping->keeper->folder, &keeping->entry, &keeping->file, err);
}

static int read_piece(struct keeping *keeping, struct error *err)
{
    size_t size = piece_size(keeping);
    if (!keeping->piece)
        keeping->piece = must(malloc(PIECE_BYTES));
    return fread(keeping->piece, 1, size, keeping->file) == size
               ? 0
               : fail(err, ERR(FILE), ferror(keeping->file) ? "%m" : "its file is cut short");
}

static void load_piece(struct keeping *keeping);

static void send_piece(struct keeping *keeping)
{
    copy_piece(keeping, STEP_COPY_IN, "loading it", piece_size(keeping));
    keeping->done += (int64_t)piece_size(keeping);
    copy_piece(keeping, STEP_COPY_OUT, "loading it", 0);
    use_device(keeping, load_piece);
}

static void load_piece(struct keeping *keeping)
{
    if (keeping->shelving.found)
        finish(keeping);
    else if (piece_size(keeping))
        use_disk(keeping, read_piece, send_piece);
    else
        shelve(keeping);
}

/* Sessions that ask at once wait for the first, so that there is one copy. */
static void look_on_shelf(struct keeping *keeping)
{
    keeping->waits = false;
    for (const struct keeping *other = LIST_FIRST(&keeping->keeper->requests); other;
         other = LIST_NEXT(other, link))
        keeping->waits |= other->loads && other->pipeline->queue == keeping->pipeline->queue &&
                          !strcmp(other->entry.edition.name, keeping->entry.edition.name);
    if (keeping->waits)
        return;
    keeping->loads = true;
    keeping->buffer = buffer_new(keeping->entry.view.type, view_count(&keeping->entry.view));
    use_shelf(keeping, SHELF_TAKE, load_piece);
}

/* Until the array is there, the handle can only be freed. */
static int claim_handle(struct keeping *keeping, const Stride__Transfer *array, struct error *err)
{
    struct handle *handle;
    if (handles_claim(keeping->handles, array ? array->handle : 0, &handle, err))
        return err->status;
    keeping->handle = array ? array->handle : 0;
    struct failure *failure =
        failure_new(&(struct error){ERR(HANDLE), "the array could not be attached"});
    failure->reported = true;
    operation_break(keeping->pipeline, keeping->handles, handle, failure);
    failure_drop(failure);
    return 0;
}

/* ---- The rest ---- */

static int remove_file(struct keeping *keeping, struct error *err)
{
    return store_remove(keeping->keeper->folder, keeping->entry.edition.name, err);
}

static void unshelve(struct keeping *keeping)
{
    use_shelf(keeping, SHELF_DROP, finish);
}

static int list_files(struct keeping *keeping, struct error *err)
{
    keeping->list = must(malloc(MAX_LISTED * sizeof *keeping->list));
    return store_list(keeping->keeper->folder, keeping->entry.edition.name, keeping->list,
                      &keeping->count, err);
}

static int begin(struct keeping *keeping, const Stride__Kept *request, struct error *err)
{
    if ((unsigned)request->action > KEPT(FORGET))
        return fail(err, ERR(VALUE), "an action of no known kind");
    keeping->action = request->action;
    if ((request->action == KEPT(ATTACH) && claim_handle(keeping, request->array, err)) ||
        ((request->action != KEPT(LIST) || *request->name) && names_check_kept(request->name, err)))
        return err->status;
    stpcpy(keeping->entry.edition.name, request->name);
    if (request->action == KEPT(LIST)) {
        use_disk(keeping, list_files, finish);
    } else if (request->action == KEPT(FORGET)) {
        use_disk(keeping, remove_file, unshelve);
    } else if (request->action == KEPT(ATTACH)) {
        use_disk(keeping, open_file, look_on_shelf);
    } else {
        if (transfer_snapshot(keeping->pipeline, keeping->handles, request->array, &keeping->buffer,
                              &keeping->entry.view, err))
            return err->status;
        use_device(keeping, open_replacement);
    }
    return 0;
}

struct keeping *keeping_start(struct keeper *keeper, struct pipeline *pipeline,
                              struct handles *handles, const Stride__Kept *request)
{
    struct keeping *keeping = NEW(struct keeping);
    struct error err;
    keeping->keeper = keeper;
    keeping->pipeline = pipeline;
    keeping->handles = handles;
    keeping->limit = keeper->limits->kept;
    LIST_INSERT_HEAD(&keeper->requests, keeping, link);
    if (begin(keeping, request, &err)) {
        keeping->error = err;
        use_disk(keeping, NULL, finish);
    }
    return keeping;
}

void keeping_resume(struct keeping *keeping, struct batch *batch)
{
    if (batch->failure)
        keeping->error = batch->failure->error;
    failure_drop(batch->failure);
    batch->failure = NULL;
    go_on(keeping);
}

void keeping_abandon(struct keeping *keeping)
{
    keeping->abandoned = true;
    if (keeping->buffer)
        window_add_free(&keeping->pipeline->window, keeping->buffer);
    if (keeping->waits) {
        keeping->waits = false;
        use_disk(keeping, NULL, finish);
    }
}
