/* lib/npy.c: streams arrays from and to .npy files. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/pieces.h"
#include "lib/transfer.h"
#include "proto/derive.h"
#include "proto/npy_header.h"
#include "proto/replacement.h"
#include "proto/util.h"

enum { SAVED_AT_ONCE = 16 << 20 };

static struct failure *raise_about(stride_session *session, const char *name, const char *path,
                                   struct error *err)
{
    char prefix[220];
    (void)snprintf(prefix, sizeof prefix, "%s %.200s", name, path);
    return session_raise(session, prefix, err);
}

void stride_watch_files(stride_session *session, stride_progress *progress, void *argument)
{
    if (!session_death(session_of(session))) {
        session->progress = progress;
        session->progress_argument = argument;
    }
}

static void show_progress(const stride_session *session, int64_t done, int64_t total)
{
    if (session->progress)
        session->progress(session->progress_argument, (uint64_t)done, (uint64_t)total);
}

static void swap_bytes(char *data, size_t size, enum type type)
{
    int width = type_info[type_component(type)].size;
    for (char *number = data; number < data + size; number += width)
        for (int low = 0, high = width - 1; low < high; low++, high--) {
            char byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
}

static int cut_short(const struct view *view, int64_t found, struct error *err)
{
    return fail(err, ERR(FILE),
                "the file is cut short: %s %s needs %" PRId64 " bytes of data, and it has %" PRId64,
                type_info[view->type].name, view_shape_text(view).text, view_bytes(view), found);
}

/* So that a damaged file costs no device memory. A pipe is found out only as it is read. */
static int check_size(FILE *file, const struct view *view, struct error *err)
{
    struct stat status;
    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode) ||
        status.st_size - ftello(file) >= view_bytes(view))
        return 0;
    return cut_short(view, status.st_size - ftello(file), err);
}

/* Creates the base, even if it fails. */
static int send_data(stride_session *session, uint32_t base, FILE *file,
                     const struct npy_header *header, char *buffer, struct error *err)
{
    const struct view *view = &header->view;
    int64_t total = view_bytes(view), done = 0;
    do {
        size_t wanted = (size_t)min_i64(total - done, PIECE_BYTES),
               size = fread(buffer, 1, wanted, file);
        int rc = size == wanted ? 0
                 : ferror(file) ? error_from_errno(err)
                                : cut_short(view, done + (int64_t)size, err);
        if (header->big_endian && !rc)
            swap_bytes(buffer, size, view->type);
        transfer_upload(session, base, view->type, done / type_info[view->type].size, 0, buffer,
                        rc ? 0 : size);
        if (rc)
            return rc;
        done += (int64_t)size;
        show_progress(session, done, total);
    } while (done < total && !session_death(session));
    return 0;
}

static stride_array load(stride_session *session, FILE *file, const char *path, char *buffer)
{
    struct npy_header header;
    struct error err;
    uint32_t base = 0;
    bool refused = npy_header_read(file, &header, &err) || check_size(file, &header.view, &err);
    struct failure *failure =
        refused ? raise_about(session, "load", path, &err)
                : array_new_base(session, "load", view_count(&header.view), &base);
    if (failure)
        return array_failed(session, failure, 0);
    int rc = send_data(session, base, file, &header, buffer, &err);
    stride_array result = array_new(session, base, &header.view);
    if (!rc)
        return result;
    stride_free(result);
    return array_failed(session, raise_about(session, "load", path, &err), 0);
}

stride_array stride_load(stride_session *session, const char *path)
{
    struct error err;
    session = session_of(session);
    if (!path)
        return array_refuse(session, "load", &(struct error){ERR(VALUE), "the path is NULL"});
    FILE *file = fopen(path, "rbe");
    if (!file) {
        (void)error_from_errno(&err);
        return array_failed(session, raise_about(session, "load", path, &err), 0);
    }
    char *buffer = session_needs(session, malloc(PIECE_BYTES));
    stride_array result =
        buffer ? load(session, file, path, buffer) : array_failed(session, &session->death, 0);
    free(buffer);
    (void)fclose(file);
    return result;
}

/* A write past the process's limit would raise SIGXFSZ. */
static int check_limit(const struct view *view, struct error *err)
{
    struct rlimit limit;
    uint64_t size = (uint64_t)(npy_header_size(view) + view_bytes(view));
    if (getrlimit(RLIMIT_FSIZE, &limit) || size <= limit.rlim_cur)
        return 0;
    return fail(err, ERR(FILE), "%s: it needs %" PRIu64 " bytes, and ulimit -f allows %" PRIu64,
                strerror(EFBIG), size, (uint64_t)limit.rlim_cur);
}

/* A failure to write stays with the stream. */
static stride_status write_data(stride_session *session, const struct array *array, FILE *file)
{
    int64_t count = view_count(&array->view), done = 0;
    size_t room = (size_t)min_i64(view_bytes(&array->view), SAVED_AT_ONCE);
    char *buffer = session_needs(session, malloc(room + 1));
    stride_status status;
    do {
        struct view piece;
        view_copy(&piece, &array->view);
        if (count)
            derive_piece(&piece, done, SAVED_AT_ONCE / type_info[piece.type].size);
        stride_array part = array_new(session, array->base, &piece);
        status = stride_read(part, buffer, room);
        stride_free(part);
        if (!status)
            (void)fwrite(buffer, 1, (size_t)view_bytes(&piece), file);
        done += view_count(&piece);
        show_progress(session, done * type_info[piece.type].size, view_bytes(&array->view));
    } while (!status && !ferror(file) && done < count);
    free(buffer);
    return status;
}

stride_status stride_save(stride_array x, const char *path)
{
    stride_session *session = session_of(x.session);
    const struct array *array;
    struct replacement replacement;
    struct error err;
    struct failure *failure = array_find(session, x, "save", &array);
    if (!failure && !path)
        failure = session_raise(session, "save", &(struct error){ERR(VALUE), "the path is NULL"});
    if (!failure && (check_limit(&array->view, &err) ||
                     replacement_begin(&replacement, path, DEFFILEMODE, &err)))
        failure = raise_about(session, "save", path, &err);
    if (failure)
        return session_report(session, failure);

    npy_header_write(replacement.file, &array->view);
    stride_status status = write_data(session, array, replacement.file);
    if (replacement_end(&replacement, !status, &err))
        return session_report(session, raise_about(session, "save", path, &err));
    return status;
}
