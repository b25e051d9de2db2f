/* gateway/metrics.c: the pages /metrics and /health. */
#include "gateway/metrics.h"

#include <err.h>
#include <inttypes.h>
#include <microhttpd.h>

#include "ir/host.h"
#include "proto/admin/call.h"
#include "proto/util.h"

enum { MAX_CONNECTIONS = 64, PATIENCE_SECONDS = 10 };

static struct sockaddr_un supervisor;
static struct MHD_Daemon **servers;
static int server_count, server_capacity;

static void put_label(FILE *out, const char *before, const char *name, const char *value)
{
    (void)fprintf(out, "%s%s=\"", before, name);
    for (const unsigned char *c = (const unsigned char *)value; *c; c++)
        (void)fprintf(out,
                      *c == '"' || *c == '\\' ? "\\%c"
                      : *c < ' ' || *c > '~'  ? "%%%02X"
                                              : "%c",
                      *c);
    (void)fputc('"', out);
}

struct metric {
    const char *name, *help; /* a counter's name ends in _total */
    size_t offset;           /* of a 64-bit member */
};

static void put_heading(FILE *out, const char *name, const char *help)
{
    (void)fprintf(out, "# HELP strided_%s %s\n# TYPE strided_%s %s\n", name, help, name,
                  strstr(name, "_total") ? "counter" : "gauge");
}

/* Either label may be NULL. */
static void put_sample(FILE *out, const char *name, const char *tenant, const char *device,
                       uint64_t value)
{
    (void)fprintf(out, "strided_%s", name);
    if (tenant)
        put_label(out, "{", "tenant", tenant);
    if (device)
        put_label(out, tenant ? "," : "{", "device", device);
    (void)fprintf(out, "%s %" PRIu64 "\n", tenant || device ? "}" : "", value);
}

static uint64_t member(const void *message, const struct metric *metric)
{
    return *(const uint64_t *)((const char *)message + metric->offset);
}

#define OF(Type, field) offsetof(Stride__##Type, field)

static const struct metric of_devices[] = {
    {"device_memory_bytes", "The memory that the device has.", OF(DeviceState, memory)},
    {"device_memory_used_bytes", "Memory in all tenants' arrays.", OF(DeviceState, memory_used)}};
static const struct metric of_tenants[] = {
    {"sessions", "Open sessions.", OF(TenantState, n_sessions)},
    {"sessions_refused_total", "Clients that were turned away.", OF(TenantState, refused_sessions)},
    {"worker_faults_total", "Workers that died or were killed.", OF(TenantState, faults)},
    {"host_memory_bytes", "The worker's resident memory, apart from arrays.",
     OF(TenantState, host_memory)},
    {"operations_total", "Operations that clients sent.", OF(TenantState, operations)},
    {"written_bytes_total", "Array data from clients.", OF(TenantState, bytes_written)},
    {"read_bytes_total", "Array data to clients.", OF(TenantState, bytes_read)}};
static const struct metric of_usage[] = {
    {"memory_used_bytes", "Device memory in the tenant's arrays.", OF(Usage, memory_used)},
    {"memory_idle_bytes", "Device memory that is held for reuse.", OF(Usage, memory_idle)},
    {"memory_limit_bytes", "The tenant's limit on the device.", OF(Usage, memory_limit)},
    {"launches_total", "Launches since the tenant's worker started.", OF(Usage, launches)}};

static void put_metrics(FILE *out, const Stride__Node *node)
{
    put_heading(out, "healthy", "Whether /health succeeds.");
    put_sample(out, "healthy", NULL, NULL, !*node->problem);
    put_heading(out, "draining", "Whether new sessions are refused for maintenance.");
    put_sample(out, "draining", NULL, NULL, !!node->draining);
    put_heading(out, "device_up", "Whether the device passed its latest check.");
    for (size_t d = 0; d < node->n_devices; d++)
        if (strchr(node->devices[d]->id, ':'))
            put_sample(out, "device_up", NULL, node->devices[d]->id, !*node->devices[d]->problem);
    for (const struct metric *metric = of_devices; metric < of_devices + COUNT_OF(of_devices);
         metric++) {
        put_heading(out, metric->name, metric->help);
        for (size_t d = 0; d < node->n_devices; d++)
            if (node->devices[d]->memory)
                put_sample(out, metric->name, NULL, node->devices[d]->id,
                           member(node->devices[d], metric));
    }
    for (const struct metric *metric = of_tenants; metric < of_tenants + COUNT_OF(of_tenants);
         metric++) {
        put_heading(out, metric->name, metric->help);
        for (size_t t = 0; t < node->n_tenants; t++)
            put_sample(out, metric->name, node->tenants[t]->name, NULL,
                       member(node->tenants[t], metric));
    }
    for (const struct metric *metric = of_usage; metric < of_usage + COUNT_OF(of_usage); metric++) {
        put_heading(out, metric->name, metric->help);
        for (size_t t = 0; t < node->n_tenants; t++)
            for (size_t u = 0; u < node->tenants[t]->n_usage; u++)
                put_sample(out, metric->name, node->tenants[t]->name,
                           node->tenants[t]->usage[u]->device,
                           member(node->tenants[t]->usage[u], metric));
    }
}

/* Returns the HTTP status. */
static unsigned put_page(FILE *out, const char *method, const char *path)
{
    Stride__AdminReply *reply;
    struct error err;
    bool health = !strcmp(path, "/health");
    if ((!health && strcmp(path, "/metrics") != 0) ||
        (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)) {
        (void)fputs("There are GET /metrics and GET /health.\n", out);
        return MHD_HTTP_NOT_FOUND;
    }
    if (admin_call(&supervisor, &(Stride__AdminRequest)STRIDE__ADMIN_REQUEST__INIT, &reply, &err)) {
        (void)fprintf(out, "%s\n", err.message);
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    bool well = !*reply->node->problem;
    if (health)
        (void)fprintf(out, "%s\n", well ? "ok" : reply->node->problem);
    else
        put_metrics(out, reply->node);
    stride__admin_reply__free_unpacked(reply, NULL);
    return well || !health ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}

static enum MHD_Result on_request(void *, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *, const char *, size_t *, void **)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    unsigned status = put_page(out, method, path);
    must(fclose(out) ? NULL : text);
    struct MHD_Response *response =
        must(MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

void metrics_serve(int fd, const struct sockaddr_un *control)
{
    if (!server_count)
        supervisor = *control;
    servers = grow(servers, server_count, &server_capacity, sizeof(struct MHD_Daemon *));
    /* Without a channel of its own, stopping would shut down a socket that the supervisor shares.
     */
    servers[server_count] = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, PATIENCE_SECONDS, MHD_OPTION_END);
    if (!servers[server_count++])
        errx(EXIT_FAILURE, "the metrics cannot be served");
}

void metrics_stop(void)
{
    while (server_count)
        MHD_stop_daemon(servers[--server_count]);
}
