/* lib/kept.c: arrays that outlive their session. */
#include <stdio.h>

#include "lib/array.h"
#include "lib/outbox.h"
#include "lib/wire.h"
#include "proto/layout.h"
#include "proto/names.h"

struct asking {
    struct awaiting awaiting;
    struct view view;             /* of the last entry */
    char name[MAX_KEPT_NAME + 1]; /* likewise */
    size_t count;                 /* of the entries */
    stride_kept_visitor *visit;   /* or NULL */
    void *argument;
};

static void *on_reply(struct awaiting *awaiting, const Stride__Reply *reply)
{
    struct asking *asking = (struct asking *)awaiting;
    for (asking->count = 0; asking->count < reply->n_kept; asking->count++) {
        const Stride__KeptEntry *entry = reply->kept[asking->count];
        stride_kept kept = {entry->name, .problem = entry->problem};
        if (layout_unpack(entry->layout, &asking->view, &awaiting->error))
            break;
        (void)snprintf(asking->name, sizeof asking->name, "%s", entry->name);
        kept.type = (stride_type)asking->view.type;
        kept.bytes = entry->bytes;
        kept.time = entry->time;
        for (; kept.shape.count < asking->view.rank; kept.shape.count++)
            kept.shape.values[kept.shape.count] = asking->view.axes[kept.shape.count].length;
        if (asking->visit)
            asking->visit(asking->argument, &kept);
    }
    return NULL;
}

static struct failure *ask(stride_session *session, struct asking *asking,
                           Stride__Kept__Action action, const char *name, Stride__Transfer *array)
{
    Stride__Kept kept = STRIDE__KEPT__INIT;
    Stride__Request request = STRIDE__REQUEST__INIT;
    if (session_death(session))
        return &session->death;
    kept.action = action;
    kept.name = (char *)name;
    kept.array = array;
    request.kind_case = STRIDE__REQUEST__KIND_KEPT;
    request.kept = &kept;
    asking->awaiting = (struct awaiting){.replies = 1, .on_reply = on_reply};
    outbox_pack(session, false);
    wire_expect(session, &asking->awaiting);
    wire_put(session, &request, NULL);
    wire_await(session, &asking->awaiting, true);
    return wire_failure(session, &asking->awaiting);
}

static struct failure *refuse_name(stride_session *session, const char *call, const char *name)
{
    struct error err;
    return names_check_kept(name ? name : "", &err) ? session_raise(session, call, &err) : NULL;
}

stride_status stride_keep(stride_array x, const char *name)
{
    stride_session *session = session_of(x.session);
    const struct array *array;
    struct failure *failure = array_find(session, x, "keep", &array);
    if (!failure)
        failure = refuse_name(session, "keep", name);
    if (failure)
        return session_report(session, failure);
    struct layout_message layout;
    Stride__Transfer transfer = STRIDE__TRANSFER__INIT;
    transfer.handle = array->base;
    transfer.offset = (uint64_t)array->view.offset;
    transfer.layout = layout_pack(&layout, &array->view, 0);
    return session_report(session, ask(session, &(struct asking){}, KEPT(KEEP), name, &transfer));
}

stride_array stride_attach(stride_session *session, const char *name)
{
    Stride__Transfer transfer = STRIDE__TRANSFER__INIT;
    struct asking asking = {};
    session = session_of(session);
    struct failure *failure = refuse_name(session, "attach", name);
    if (!failure)
        failure = array_new_base(session, "attach", 0, &transfer.handle);
    if (failure)
        return array_failed(session, failure, 0);
    failure = ask(session, &asking, KEPT(ATTACH), name, &transfer);
    if (failure) {
        /* This frees the daemon's handle. */
        stride_free(array_new(session, transfer.handle, &asking.view));
        return array_failed(session, failure, 0);
    }
    array_settle_kept(session, transfer.handle, view_count(&asking.view));
    return array_new(session, transfer.handle, &asking.view);
}

stride_status stride_forget(stride_session *session, const char *name)
{
    session = session_of(session);
    struct failure *failure = refuse_name(session, "forget", name);
    return session_report(
        session, failure ? failure : ask(session, &(struct asking){}, KEPT(FORGET), name, NULL));
}

stride_status stride_list_kept(stride_session *session, stride_kept_visitor *visit, void *argument)
{
    struct asking asking = {.visit = visit, .argument = argument};
    struct failure *failure;
    session = session_of(session);
    do
        failure = ask(session, &asking, KEPT(LIST), asking.name, NULL);
    while (!failure && asking.count);
    return session_report(session, failure);
}
