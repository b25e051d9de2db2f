/* stridectl/kept.c: the commands for kept arrays. */
#include "stridectl/kept.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/names.h"
#include "proto/quantity.h"
#include "proto/view.h"
#include "stride.h"
#include "stridectl/output.h"

static void draw_bar(void *, uint64_t done, uint64_t total)
{
    static const char full[] = "##############################";
    static int drawn = -1;
    int width = (int)sizeof full - 1, percent = total ? (int)(100 * done / total) : 100;
    if (percent != drawn)
        (void)fprintf(stderr, "\r[%-*.*s] %3d%% of %s%s", width, percent * width / 100, full,
                      percent, quantity_size_text(total).text, percent == 100 ? "\n" : "");
    drawn = percent;
}

static stride_session *open_session(void)
{
    stride_session *session = stride_connect(NULL);
    if (isatty(STDERR_FILENO))
        stride_watch_files(session, draw_bar, NULL);
    return session;
}

static int finish(stride_session *session, stride_status status)
{
    if (status)
        warnx("%s", stride_error(session));
    stride_close(session);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

int kept_put(const char *name, const char *path)
{
    struct error error;
    /* Before a large file is read. */
    if (names_check_kept(name, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    stride_session *session = open_session();
    return finish(session, stride_keep(stride_load(session, path), name));
}

int kept_get(const char *name, const char *path)
{
    stride_session *session = open_session();
    return finish(session, stride_save(stride_attach(session, name), path));
}

static void print_entry(void *, const stride_kept *kept)
{
    struct view view = {.rank = kept->shape.count};
    char name[MAX_KEPT_NAME + 1], problem[300];
    for (int k = 0; k < view.rank; k++)
        view.axes[k].length = kept->shape.values[k];
    (void)snprintf(name, sizeof name, "%s", kept->name);
    (void)snprintf(problem, sizeof problem, "%s", kept->problem);
    printf("%-24s %10s  %-16s  %s %s\n", output_plain(name), quantity_size_text(kept->bytes).text,
           output_time(kept->time).text, *problem ? "damaged:" : stride_type_name(kept->type),
           *problem ? output_plain(problem) : view_shape_text(&view).text);
}

static void add_entry(void *list, const stride_kept *kept)
{
    json_object *entry = json_object_new_object(), *shape = json_object_new_array();
    for (int k = 0; k < kept->shape.count; k++)
        json_object_array_add(shape, json_object_new_int64(kept->shape.values[k]));
    json_object_object_add(entry, "name", json_object_new_string(kept->name));
    json_object_object_add(entry, "type", json_object_new_string(stride_type_name(kept->type)));
    json_object_object_add(entry, "shape", shape);
    json_object_object_add(entry, "bytes", json_object_new_uint64(kept->bytes));
    json_object_object_add(entry, "time", json_object_new_int64(kept->time));
    json_object_object_add(entry, "problem", json_object_new_string(kept->problem));
    json_object_array_add(list, entry);
}

int kept_list(bool json)
{
    stride_session *session = open_session();
    json_object *list = json ? json_object_new_array() : NULL;
    if (!json && !stride_state(session))
        printf("%-24s %10s  %-16s  %s\n", "NAME", "SIZE", "KEPT", "ARRAY");
    stride_status status = stride_list_kept(session, json ? add_entry : print_entry, list);
    if (json && !status)
        output_json(list);
    else
        json_object_put(list);
    return finish(session, status);
}

int kept_remove(const char *name)
{
    stride_session *session = open_session();
    return finish(session, stride_forget(session, name));
}
