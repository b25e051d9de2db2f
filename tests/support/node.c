/* support/node.c: a daemon as an operator runs it. */
#include "tests/support/node.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "supervisor/accounts.h"
#include "tests/support/link.h"

struct daemon node;
static enum target kind;
static const char *given_setting;
static char home[100];

static void write_config(const char *text)
{
    FILE *file = fopen("strided.conf", "we");
    cr_assert(file);
    (void)fprintf(file, "[daemon]\nstate = %s/state\nmetrics = 127.0.0.1:0\n%s\n", home, text);
    cr_assert(!fclose(file));
}

static void start(void)
{
    const char *const *arguments = WORDS("--config", "strided.conf", "--listen", "tcp:127.0.0.1:0");
    if (kind == OPENCL)
        daemon_start(&node, "bin/strided", arguments, WORDS(given_setting));
    else
        process_start_daemon(&node, kind, arguments, given_setting);
    setenv("STRIDE_URL", node.url, true);
}

void node_start_with(enum target target, const char *config, const char *setting)
{
    process_enter_folder();
    cr_assert(getcwd(home, sizeof home) && !chmod(".", 0755));
    unsetenv("CACHE_DIRECTORY");
    setenv("STRIDE_DEVICE", target == OPENCL ? "opencl:0" : "", true);
    kind = target;
    given_setting = setting;
    write_config(config);
    start();
}

void node_start(const char *config)
{
    node_start_with(INTERPRETER, config, NULL);
}

void node_restart(void)
{
    cr_assert(!kill(node.pid, SIGKILL) && waitpid(node.pid, NULL, 0) == node.pid);
    remove_folder(node.folder);
    start();
}

void node_reload(const char *config)
{
    int before = daemon_count_logged(&node, "configuration");
    write_config(config);
    cr_assert(!kill(node.pid, SIGHUP));
    assert_eventually(daemon_count_logged(&node, "configuration") > before);
}

void node_stop(void)
{
    bool harmed = daemon_logged(&node, "Sanitizer") || daemon_logged(&node, "runtime error");
    if (harmed)
        daemon_print_log(&node);
    cr_expect(daemon_stop(&node) && !harmed);
}

void node_need_root(void)
{
    if (geteuid())
        cr_skip_test("several tenants need root");
}

uid_t node_tenant(void)
{
    return getuid() ? getuid() : ALICE;
}

stride_session *node_dial(uid_t tenant)
{
    cr_assert(!seteuid(tenant));
    stride_session *s = stride_connect(node.url);
    cr_assert(!seteuid(getuid()));
    return s;
}

stride_session *node_connect(uid_t tenant)
{
    stride_session *s = node_dial(tenant);
    assert_ok(s, stride_state(s));
    return s;
}

void node_add_key(const char *file, const char *option, const char *value)
{
    expect_outcome(STRIDECTL("key", "add", accounts_of(node_tenant()).name, file, option, value), 0,
                   "Added the key");
}

stride_session *node_dial_remote(const char *host, int port, const char *key_file, double timeout)
{
    char url[200];
    (void)snprintf(url, sizeof url, "stride://%s@%s:%d", accounts_of(node_tenant()).name, host,
                   port ? port : daemon_port(&node, "tcp:"));
    return stride_connect_with(
        &(stride_options){.url = url, .key_file = key_file, .timeout = timeout});
}

const Stride__Node *node_status(void)
{
    static Stride__AdminReply *reply;
    struct sockaddr_un address;
    struct error err;
    stride__admin_reply__free_unpacked(reply, NULL);
    if (address_parse(node.url, &address, &err) || address_of_control(&address, &err) ||
        admin_call(&address, &(Stride__AdminRequest)STRIDE__ADMIN_REQUEST__INIT, &reply, &err))
        cr_assert_fail("%s", err.message);
    return reply->node;
}

const Stride__TenantState *node_state_of(uid_t tenant)
{
    const Stride__Node *status = node_status();
    size_t i = 0;
    while (i < status->n_tenants && strcmp(status->tenants[i]->name, accounts_of(tenant).name) != 0)
        i++;
    cr_assert_lt(i, status->n_tenants);
    return status->tenants[i];
}

uint64_t node_memory_used(uid_t tenant)
{
    const Stride__TenantState *state = node_state_of(tenant);
    uint64_t used = 0;
    for (size_t i = 0; i < state->n_usage; i++)
        used += state->usage[i]->memory_used;
    return used;
}

const char *node_get(const char *path)
{
    static char text[1 << 16];
    int fd = link_dial(daemon_port(&node, "http://"));
    dprintf(fd, "GET %s HTTP/1.0\r\n\r\n", path);
    ssize_t size = recv(fd, text, sizeof text - 1, MSG_WAITALL);
    cr_assert_gt(size, 0);
    text[size] = 0;
    close(fd);
    return text;
}

void expect_to_work(stride_session *s)
{
    expect_values(stride_add(counting(s, STRIDE_SHAPE(3)), 1), 1, 2, 3);
}
