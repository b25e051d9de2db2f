/* session/reply.c: the daemon's frames. */
#include "session/reply.h"

#include "proto/layout.h"

static void put(struct bytes *out, const Stride__Reply *reply)
{
    struct error err;
    must(frame_put(out, &reply->base, &err) ? NULL : out);
}

void reply_error(struct bytes *out, const struct error *error, bool fatal)
{
    Stride__Error message = STRIDE__ERROR__INIT;
    Stride__Reply reply = STRIDE__REPLY__INIT;
    message.status = (Stride__Status)error->status;
    message.message = (char *)error->message;
    reply.error = &message;
    reply.fatal = fatal;
    put(out, &reply);
}

void reply_welcome(struct bytes *out, const struct device *devices, int count, uint64_t token,
                   bool shares)
{
    Stride__Device messages[MAX_DEVICES], *list[MAX_DEVICES];
    for (int i = 0; i < count; i++) {
        const struct device_info *info = &devices[i].info;
        stride__device__init(list[i] = &messages[i]);
        messages[i].id = (char *)info->id;
        messages[i].name = (char *)info->name;
        messages[i].problem = (char *)device_problem(&devices[i]);
        messages[i].gpu = info->gpu;
        messages[i].memory_limit = devices[i].memory_limit;
        messages[i].cache_size = info->cache_size;
        messages[i].compute_units = (uint32_t)info->units;
    }
    Stride__Welcome welcome = STRIDE__WELCOME__INIT;
    Stride__Reply reply = STRIDE__REPLY__INIT;
    welcome.version = PROTOCOL_VERSION;
    welcome.n_devices = (size_t)count;
    welcome.devices = list;
    welcome.session = token;
    welcome.shares = shares;
    reply.welcome = &welcome;
    put(out, &reply);
}

#define COPY_COUNTER(name) message.name = counters->name;

static void reply_counters(struct bytes *out, const struct counters *counters)
{
    Stride__Counters message = STRIDE__COUNTERS__INIT;
    Stride__Reply reply = STRIDE__REPLY__INIT;
    COUNTERS(COPY_COUNTER)
    reply.counters = &message;
    put(out, &reply);
}

static void reply_kept(struct bytes *out, const struct kept_entry *entries, size_t count)
{
    struct arena arena = {};
    Stride__Reply reply = STRIDE__REPLY__INIT;
    reply.kept = ARENA_ARRAY(&arena, Stride__KeptEntry *, count);
    for (const struct kept_entry *entry = entries; reply.n_kept < count; entry++) {
        Stride__KeptEntry *message = reply.kept[reply.n_kept++] =
            ARENA_ARRAY(&arena, Stride__KeptEntry, 1);
        stride__kept_entry__init(message);
        message->name = (char *)entry->edition.name;
        message->layout = layout_pack(ARENA_NEW(&arena, struct layout_message), &entry->view, 0);
        message->bytes = entry->bytes;
        message->time = entry->edition.time / NANOSECONDS;
        message->problem = (char *)entry->problem;
    }
    put(out, &reply);
    arena_free(&arena);
}

void reply_alive(struct bytes *out)
{
    Stride__Reply reply = STRIDE__REPLY__INIT;
    reply.alive = true;
    put(out, &reply);
}

size_t reply_batch(struct bytes *out, const struct batch *batch)
{
    for (const struct note *note = batch->notes; note; note = note->next) {
        Stride__Reply reply = STRIDE__REPLY__INIT;
        reply.note = (char *)note->text;
        if (*note->text)
            put(out, &reply);
    }
    Stride__Reply reply = STRIDE__REPLY__INIT;
    if (batch->failure) {
        reply_error(out, &batch->failure->error, false);
    } else if (batch->answer == ANSWER_COUNTERS) {
        reply_counters(out, &batch->counters);
    } else if (batch->answer == ANSWER_KEPT) {
        reply_kept(out, batch->payload, batch->payload_size);
    } else if (batch->answer == ANSWER_DATA) {
        reply.payload = (uint32_t)batch->payload_size;
        reply.slot = batch->slot;
        put(out, &reply);
        return batch->slot ? 0 : batch->payload_size;
    }
    reply.released = batch->slot;
    if (reply.released)
        put(out, &reply);
    return 0;
}
