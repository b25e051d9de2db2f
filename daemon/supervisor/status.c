/* supervisor/status.c: the node's state. */
#include "supervisor/status.h"

#include "backend/devices.h"
#include "supervisor/probe.h"
#include "supervisor/tenants.h"

#define MESSAGE(arena, Type, type) \
    ((Stride__##Type *)message_new(arena, &stride__##type##__descriptor))

static void *message_new(struct arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = must(arena_alloc(arena, descriptor->sizeof_message));
    protobuf_c_message_init(descriptor, message);
    return message;
}

static char *keep_text(struct arena *arena, const char *text)
{
    return memcpy(ARENA_ARRAY(arena, char, strlen(text) + 1), text, strlen(text) + 1);
}

static void add_session(Stride__TenantState *out, const struct tenant *tenant,
                        struct client *client, struct arena *arena)
{
    Stride__SessionState *session = out->sessions[out->n_sessions++] =
        MESSAGE(arena, SessionState, session_state);
    session->number = client->number;
    session->peer = client->peer;
    session->seconds = (uv_now(tenant->service->loop) - client->since) / 1000;
    if (!client->seat)
        return;
    const struct seat *seat = &tenant->board->seats[client->seat];
    unsigned device = (unsigned)seat->device - 1;
    if (device < MAX_DEVICES)
        session->device = keep_text(arena, device_id((int)device).text);
    session->memory = seat->memory;
    out->operations += session->operations = seat->operations;
    out->bytes_written += seat->bytes_written;
    out->bytes_read += seat->bytes_read;
}

static void add_usage(Stride__TenantState *out, const struct board *board, struct arena *arena)
{
    out->usage = ARENA_ARRAY(arena, Stride__Usage *, MAX_DEVICES);
    for (int number = 0; number < MAX_DEVICES; number++) {
        const struct gauges *gauges = &board->devices[number];
        if (!gauges->limit)
            continue;
        Stride__Usage *usage = out->usage[out->n_usage++] = MESSAGE(arena, Usage, usage);
        usage->device = keep_text(arena, device_id(number).text);
        usage->memory_used = gauges->used;
        usage->memory_idle = gauges->idle;
        usage->memory_limit = gauges->limit;
        usage->launches = gauges->launches;
    }
}

static Stride__TenantState *describe_tenant(struct tenant *tenant, struct arena *arena)
{
    Stride__TenantState *out = MESSAGE(arena, TenantState, tenant_state);
    out->name = tenant->account.name;
    out->faults = tenant->faults;
    out->last_fault = tenant->last_fault;
    out->operations = tenant->operations;
    out->bytes_written = tenant->bytes_written;
    out->bytes_read = tenant->bytes_read;
    out->refused_sessions = tenant->refused;
    out->sessions = ARENA_ARRAY(arena, Stride__SessionState *, tenant->client_count);
    for (struct client *client = TAILQ_FIRST(&tenant->seated); client;
         client = TAILQ_NEXT(client, link))
        add_session(out, tenant, client, arena);
    for (struct client *client = TAILQ_FIRST(&tenant->waiting); client;
         client = TAILQ_NEXT(client, link))
        add_session(out, tenant, client, arena);
    if (tenant->worker) {
        out->pid = (uint32_t)child_pid(tenant->worker);
        out->host_memory = tenant->watch.host_memory;
        add_usage(out, tenant->board, arena);
    }
    return out;
}

static void describe_devices(Stride__Node *node, struct probe *probe, struct arena *arena)
{
    node->devices = ARENA_ARRAY(arena, Stride__DeviceState *, probe->count);
    for (int i = 0; i < probe->count; i++) {
        struct device_info *info = &probe->devices[i].info;
        Stride__DeviceState *device = node->devices[node->n_devices++] =
            MESSAGE(arena, DeviceState, device_state);
        device->id = info->id;
        device->name = info->name;
        device->problem = info->problem;
        device->memory = info->memory;
    }
}

Stride__Node *status_describe(struct service *service, const uid_t *only, struct arena *arena)
{
    Stride__Node *node = MESSAGE(arena, Node, node);
    struct error err;
    int count = 0;
    node->draining = service->draining;
    node->problem = service->draining                     ? "it is drained"
                    : probe_verdict(service->probe, &err) ? keep_text(arena, err.message)
                                                          : "";
    node->device_holders = service->probe->child != NULL;
    describe_devices(node, service->probe, arena);
    for (struct tenant *tenant = TAILQ_FIRST(&service->tenants); tenant;
         tenant = TAILQ_NEXT(tenant, link))
        count++;
    node->tenants = ARENA_ARRAY(arena, Stride__TenantState *, count);
    for (struct tenant *tenant = TAILQ_FIRST(&service->tenants); tenant;
         tenant = TAILQ_NEXT(tenant, link)) {
        Stride__TenantState *state = describe_tenant(tenant, arena);
        node->device_holders += tenant->worker || tenant->client_count;
        for (size_t u = 0; u < state->n_usage; u++)
            for (size_t d = 0; d < node->n_devices; d++)
                if (!strcmp(state->usage[u]->device, node->devices[d]->id))
                    node->devices[d]->memory_used += state->usage[u]->memory_used;
        if (!only || *only == tenant->account.uid)
            node->tenants[node->n_tenants++] = state;
    }
    return node;
}
