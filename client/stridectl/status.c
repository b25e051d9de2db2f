/* stridectl/status.c: shows the devices, the tenants and their sessions. */
#include "stridectl/status.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "proto/quantity.h"
#include "stridectl/control.h"
#include "stridectl/output.h"

#define SIZE(bytes) quantity_size_text(bytes).text

/* These return how many lines they have printed. */
static int print_devices(const Stride__Node *node)
{
    printf("%s%s\n\n%-10s %10s %10s  %s\n", *node->problem ? "Not healthy: " : "Healthy",
           output_plain(node->problem), "DEVICE", "USED", "MEMORY", "STATE");
    int lines = 3;
    for (size_t i = 0; i < node->n_devices; i++) {
        const Stride__DeviceState *device = node->devices[i];
        /* A back end without devices is only worth a line if something is wrong. */
        if (!strchr(device->id, ':') && (!*node->problem || node->draining))
            continue;
        printf("%-10s %10s %10s  %s%s\n", output_plain(device->id), SIZE(device->memory_used),
               SIZE(device->memory), *device->problem ? "does not work: " : "works: ",
               output_plain(*device->problem ? device->problem : device->name));
        lines++;
    }
    return lines;
}

static int print_tenants(const Stride__Node *node)
{
    int lines = 2;
    printf("\n%-16s %8s %8s %10s %6s  %s\n", "TENANT", "WORKER", "SESSIONS", "HOST", "FAULTS",
           "DEVICE MEMORY");
    for (size_t i = 0; i < node->n_tenants; i++) {
        const Stride__TenantState *tenant = node->tenants[i];
        char pid[16] = "-";
        if (tenant->pid)
            (void)snprintf(pid, sizeof pid, "%u", tenant->pid);
        printf("%-16s %8s %8zu %10s %6" PRIu64, output_plain(tenant->name), pid, tenant->n_sessions,
               SIZE(tenant->host_memory), tenant->faults);
        for (size_t u = 0; u < tenant->n_usage; u++)
            if (tenant->usage[u]->memory_used)
                printf("  %s: %s of %s", output_plain(tenant->usage[u]->device),
                       SIZE(tenant->usage[u]->memory_used), SIZE(tenant->usage[u]->memory_limit));
        putchar('\n');
        if (*tenant->last_fault)
            printf("  last fault: %s\n", output_plain(tenant->last_fault));
        lines += 1 + !!*tenant->last_fault;
    }
    return lines;
}

struct row {
    const Stride__SessionState *session;
    const char *tenant;
    uint64_t operations; /* in all, or since the last look */
};

struct rows {
    struct row *list;
    size_t count;
};

static int by_number(const void *a, const void *b)
{
    uint64_t x = ((const struct row *)a)->session->number,
             y = ((const struct row *)b)->session->number;
    return (x > y) - (x < y);
}

static int busiest_first(const void *a, const void *b)
{
    uint64_t x = ((const struct row *)a)->operations, y = ((const struct row *)b)->operations;
    return x == y ? by_number(a, b) : x < y ? 1 : -1;
}

static struct rows list_sessions(const Stride__Node *node)
{
    size_t total = 0;
    for (size_t t = 0; t < node->n_tenants; t++)
        total += node->tenants[t]->n_sessions;
    struct rows rows = {calloc(total + 1, sizeof *rows.list)};
    if (!rows.list)
        err(EXIT_FAILURE, "%zu sessions", total);
    for (size_t t = 0; t < node->n_tenants; t++)
        for (size_t s = 0; s < node->tenants[t]->n_sessions; s++) {
            const Stride__SessionState *session = node->tenants[t]->sessions[s];
            rows.list[rows.count++] =
                (struct row){session, node->tenants[t]->name, session->operations};
        }
    qsort(rows.list, rows.count, sizeof *rows.list, by_number);
    return rows;
}

/* `before` is the state a second ago, or NULL for totals. */
static void print_node(const Stride__Node *node, const Stride__Node *before, int height)
{
    struct rows rows = list_sessions(node);
    if (before) {
        struct rows old = list_sessions(before);
        for (struct row *row = rows.list; row < rows.list + rows.count; row++) {
            const struct row *same = bsearch(row, old.list, old.count, sizeof *row, by_number);
            row->operations -= same ? same->operations : 0;
        }
        free(old.list);
        qsort(rows.list, rows.count, sizeof *rows.list, busiest_first);
    }
    height -= print_devices(node);
    height -= print_tenants(node) + 3;
    printf("\n%-8s %-16s %-10s %10s %12s %9s  %s\n", "SESSION", "TENANT", "DEVICE", "ARRAYS",
           before ? "OPERATIONS/S" : "OPERATIONS", "AGE", "PEER");
    for (const struct row *row = rows.list; row < rows.list + rows.count && height-- > 0; row++) {
        const Stride__SessionState *session = row->session;
        printf("%-8" PRIu64 " %-16s %-10s %10s %12" PRIu64 " %3" PRIu64 ":%02d:%02d  %s\n",
               session->number, row->tenant, output_plain(session->device), SIZE(session->memory),
               row->operations, session->seconds / 3600, (int)(session->seconds / 60 % 60),
               (int)(session->seconds % 60), output_plain(session->peer));
    }
    free(rows.list);
}

int status_show(bool json)
{
    Stride__AdminReply *reply = control_call(REQUEST(STATUS));
    int status = *reply->node->problem ? EXIT_FAILURE : EXIT_SUCCESS;
    if (json)
        output_json(output_message(&reply->node->base));
    else
        print_node(reply->node, NULL, INT32_MAX);
    stride__admin_reply__free_unpacked(reply, NULL);
    return status;
}

void status_top(bool json)
{
    for (Stride__AdminReply *before = NULL;; sleep(1)) {
        Stride__AdminReply *reply = control_call(REQUEST(STATUS));
        struct winsize window = {};
        bool terminal = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) && window.ws_row;
        if (json) {
            output_json(output_message(&reply->node->base));
        } else {
            (void)fputs(terminal ? "\033[H\033[J" : before ? "\n" : "", stdout);
            print_node(reply->node, before ? before->node : NULL,
                       terminal ? window.ws_row : INT32_MAX);
        }
        if (fflush(stdout))
            err(EXIT_FAILURE, "standard output");
        stride__admin_reply__free_unpacked(before, NULL);
        before = reply;
    }
}
