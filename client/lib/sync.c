/* lib/sync.c: starting queued work, and waiting for it. */
#include "lib/connect.h"
#include "lib/outbox.h"
#include "lib/wire.h"

struct syncing {
    struct awaiting awaiting;
    stride_counters counters;
};

stride_status stride_flush(stride_session *session)
{
    if (!stride_state(session)) {
        outbox_pack(session, true);
        wire_send(session);
    }
    return stride_state(session);
}

#define COPY_COUNTER(name) ((struct syncing *)awaiting)->counters.name = reply->counters->name;

static void *on_reply(struct awaiting *awaiting, const Stride__Reply *reply)
{
    if (reply->counters) {
        COUNTERS(COPY_COUNTER)
    }
    return NULL;
}

static stride_status synchronise(stride_session *session, bool cancel, stride_counters *out)
{
    if (stride_state(session))
        return stride_state(session);
    struct syncing syncing = {.awaiting = {.replies = 1, .on_reply = on_reply}};
    Stride__Sync sync = STRIDE__SYNC__INIT;
    Stride__Request request = STRIDE__REQUEST__INIT;
    request.kind_case = STRIDE__REQUEST__KIND_SYNC;
    request.sync = &sync;
    sync.cancel = cancel;
    session->cancels += cancel;
    if (cancel)
        connect_to_cancel(session);
    outbox_pack(session, false);
    wire_expect(session, &syncing.awaiting);
    wire_put(session, &request, NULL);
    wire_await(session, &syncing.awaiting, true);

    /* The two sides cannot order each other's failures, so ours wait for the next sync. */
    stride_status status = session_report(session, wire_failure(session, &syncing.awaiting));
    if (!status)
        status = session_report_unread(session);
    if (!status)
        *out = syncing.counters;
    return status;
}

stride_status stride_count(stride_session *session, stride_counters *out)
{
    return synchronise(session, false, out);
}

stride_status stride_sync(stride_session *session)
{
    return synchronise(session, false, &(stride_counters){});
}

stride_status stride_cancel(stride_session *session)
{
    return synchronise(session, true, &(stride_counters){});
}
