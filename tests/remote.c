/* tests/remote.c: clients over TCP, and their keys. */
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/credential.h"
#include "tests/support/link.h"
#include "tests/support/node.h"

static stride_session *connect_with(const char *key_file)
{
    stride_session *s = node_dial_remote("127.0.0.1", 0, key_file, 0);
    assert_ok(s, stride_state(s));
    return s;
}

static struct credential key_in(const char *file)
{
    struct credential key;
    struct error err;
    cr_assert(!credential_load(file, &key, &err));
    return key;
}

static void write_key(const char *path, const char *format, const struct credential *key)
{
    FILE *file = fopen(path, "we");
    cr_assert(file && fprintf(file, format, credential_text(key).text) > 0 && !fclose(file));
}

/* Far more than the relay and the sockets hold, in both directions at once. */
Test(remote, bulk_data_goes_both_ways)
{
    enum { COUNT = 3000001, READS = 6 };
    stride_ticket *tickets[READS];
    node_start("");
    node_add_key("key", NULL, NULL);
    stride_session *s = node_dial_remote("localhost", 0, "key", 0);
    int32_t (*data)[COUNT] = calloc(1 + READS, sizeof *data);
    stride_array x = counting(s, STRIDE_SHAPE(COUNT));
    for (int i = 0; i < READS; i++) {
        for (int k = 0; k < COUNT; k++)
            data[READS][k] = k * 7 + i;
        assert_ok(s, stride_write(x, data[READS], sizeof *data));
        tickets[i] = stride_read_async(stride_at(x, "::-1"), data[i], sizeof *data);
    }
    for (int i = 0; i < READS; i++) {
        while (!stride_ready(tickets[i]))
            cr_assert_eq(poll(&(struct pollfd){stride_descriptor(s), POLLIN}, 1, 60000), 1);
        assert_ok(s, stride_wait(tickets[i]));
        int right = 0;
        while (right < COUNT && data[i][COUNT - 1 - right] == right * 7 + i)
            right++;
        cr_expect_eq(right, COUNT);
    }
    free(data);
    stride_array dropped = stride_negative(x);
    assert_ok(s, stride_cancel(s));
    expect_read_fails(s, dropped, STRIDE_ERROR_CANCELLED, "cancelled");
    node_stop();
    expect_ended(s, STRIDE_ERROR_CONNECTION, "the daemon is stopping");
}

Test(remote, ipv6_works)
{
    struct daemon daemon;
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    if (probe < 0 || bind(probe,
                          (struct sockaddr *)&(struct sockaddr_in6){
                              AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT},
                          sizeof(struct sockaddr_in6)))
        cr_skip_test("the host has no IPv6");
    close(probe);
    process_enter_folder();
    process_start_daemon(&daemon, INTERPRETER, WORDS("--listen", "tcp:[::1]:0"), NULL);
    setenv("STRIDE_URL", daemon.url, true);
    unsetenv("CACHE_DIRECTORY");
    unsetenv("STRIDE_DEVICE");
    node_add_key("key", NULL, NULL);
    stride_session *s = node_dial_remote("[::1]", daemon_port(&daemon, "tcp:"), "key", 0);
    expect_to_work(s);
    close_checked(s);
    process_stop_daemon(&daemon);
}

Test(remote, a_wrong_key_is_refused_and_a_resaved_one_is_not)
{
    struct stat status;
    node_start("");
    node_add_key("key", NULL, NULL);
    cr_expect(!stat("key", &status) && (status.st_mode & 0077) == 0);
    cr_expect(!stat("state/keys", &status) && (status.st_mode & 0077) == 0);
    struct credential key = key_in("key");
    write_key("resaved", "\xef\xbb\xbf# mine\r\n%s\r\n\r\n", &key);
    close_checked(connect_with("resaved"));

    key.secret[5]++;
    write_key("wrong", "%s\n", &key);
    credential_invent(&key);
    write_key("unknown", "%s\n", &key);
    write_key("short", "%.60s\n", &key);
    expect_ended(node_dial_remote("127.0.0.1", 0, "wrong", 0), STRIDE_ERROR_CONNECTION,
                 "no such key");
    expect_ended(node_dial_remote("127.0.0.1", 0, "unknown", 0), STRIDE_ERROR_CONNECTION,
                 "no such key");
    expect_ended(node_dial_remote("127.0.0.1", 0, "short", 0), STRIDE_ERROR_FILE,
                 "short holds no key");
    expect_ended(node_dial_remote("127.0.0.1", 0, "absent", 0), STRIDE_ERROR_FILE,
                 "absent: No such file");
    unsetenv("STRIDE_KEY_FILE");
    expect_ended(node_dial_remote("127.0.0.1", 0, NULL, 0), STRIDE_ERROR_VALUE,
                 "set STRIDE_KEY_FILE");

    char url[100];
    (void)snprintf(url, sizeof url, "stride://other@127.0.0.1:%d", daemon_port(&node, "tcp:"));
    expect_ended(stride_connect_with(&(stride_options){.url = url, .key_file = "key"}),
                 STRIDE_ERROR_CONNECTION, "no such key for this tenant");
    expect_outcome(STRIDECTL("key", "add", "root", "for-root"), 1, "cannot be root");
    expect_outcome(STRIDECTL("key", "add", "no-such-account", "for-root"), 1,
                   "there is no account");
    expect_outcome(STRIDECTL("key", "add", "root", "key"), 1, "key: File exists");
    cr_expect(access("for-root", F_OK));
    node_stop();
}

/* It has a certificate, and would take whatever a client sends. Exits with 0 if none came. */
static void impersonate(int listener)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 1000);
    if (!X509_set_pubkey(certificate, key) || !X509_sign(certificate, key, EVP_sha256()) ||
        !SSL_CTX_use_certificate(context, certificate) || !SSL_CTX_use_PrivateKey(context, key))
        _exit(2);
    SSL *ssl = SSL_new(context);
    (void)signal(SIGPIPE, SIG_IGN);
    SSL_set_fd(ssl, accept(listener, NULL, NULL));
    _exit(SSL_accept(ssl) == 1 && SSL_read(ssl, &(char){0}, 1) > 0);
}

Test(remote, a_server_without_the_key_gets_no_request, .init = process_enter_folder)
{
    struct credential key;
    int port, listener = link_listen(&port), status;
    pid_t impostor = fork();
    if (!impostor)
        impersonate(listener);
    credential_invent(&key);
    write_key("key", "%s", &key);
    expect_ended(node_dial_remote("127.0.0.1", port, "key", 0), STRIDE_ERROR_CONNECTION,
                 "the server does not have the key");
    cr_expect(waitpid(impostor, &status, 0) == impostor && !status);
}

Test(remote, removing_a_key_or_its_expiry_ends_its_sessions_and_keys_outlast_a_restart)
{
    node_start("");
    node_add_key("first", NULL, NULL);
    node_add_key("second", "--expires", "90 days");
    stride_session *first = connect_with("first"), *second = connect_with("second");
    expect_outcome(STRIDECTL("key", "ls"), 0, key_in("first").id);
    expect_outcome(STRIDECTL("key", "rm", key_in("first").id), 0, "");
    expect_outcome(STRIDECTL("key", "rm", key_in("first").id), 1, "there is no key");
    expect_ended(first, STRIDE_ERROR_DENIED, "has been removed");
    node_add_key("brief", "--expires", "4s");
    expect_ended(node_dial_remote("127.0.0.1", 0, "brief", 0), STRIDE_ERROR_DENIED, "has expired");
    expect_ended(node_dial_remote("127.0.0.1", 0, "brief", 0), STRIDE_ERROR_DENIED, "has expired");
    expect_to_work(second);

    node_restart();
    expect_ended(second, STRIDE_ERROR_CONNECTION, "the daemon");
    close_checked(connect_with("second"));
    expect_ended(node_dial_remote("127.0.0.1", 0, "first", 0), STRIDE_ERROR_CONNECTION,
                 "no such key");
    expect_outcome(STRIDECTL("key", "ls", "--json"), 0, key_in("second").id);
    node_stop();
}

Test(remote, a_silent_link_is_an_error_and_a_long_job_is_not)
{
    struct link link;
    node_start("");
    node_add_key("key", NULL, NULL);
    stride_session *warm = connect_with("key");
    link_start(&link, daemon_port(&node, "tcp:"), 10);
    stride_session *s = node_dial_remote("127.0.0.1", link.port, "key", 1.5);
    stride_array x = counting(s, STRIDE_SHAPE(1 << 18));
    /* Until one wait has been longer than the timeout. */
    for (time_t start = time(NULL), steps = 8; time(NULL) < start + 3; steps *= 2) {
        start = time(NULL);
        for (int i = 0; i < steps; i++) {
            stride_assign(x, stride_at(x, "::-1"));
            stride_flush(s);
        }
        assert_ok(s, stride_sync(s));
    }
    link.silent = true;
    alarm(30);
    expect_read_fails(s, x, STRIDE_ERROR_CONNECTION, "has been silent for 1.5 s");
    stride_close(s);
    link_stop(&link);
    close_checked(warm);
    node_stop();
}

static bool has_hung_up(int fd, int milliseconds)
{
    return poll(&(struct pollfd){fd, POLLRDHUP}, 1, milliseconds) == 1;
}

Test(remote, strangers_are_bounded_and_keep_nobody_out)
{
    int strangers[300];
    node_start("");
    node_add_key("key", NULL, NULL);
    for (int i = 0; i < LENGTH(strangers); i++)
        strangers[i] = link_dial(daemon_port(&node, "tcp:"));
    close_checked(connect_with("key"));
    cr_expect(has_hung_up(strangers[0], 0) && has_hung_up(strangers[40], 0));
    dprintf(strangers[298], "GET / HTTP/1.0\r\n\r\n");
    cr_expect(has_hung_up(strangers[298], 5000));
    cr_expect(has_hung_up(strangers[299], 30000));
    for (int i = 0; i < LENGTH(strangers); i++)
        close(strangers[i]);
    node_stop();
}

Test(remote, a_gateway_that_dies_is_replaced)
{
    node_start("");
    pid_t gateway = process_child_of(node.pid);
    node_add_key("key", NULL, NULL);
    stride_session *s = connect_with("key"), *local = node_connect(node_tenant());
    cr_assert(gateway && !kill(gateway, SIGKILL));
    expect_ended(s, STRIDE_ERROR_CONNECTION, "the daemon has gone");
    close_checked(connect_with("key"));
    cr_expect(strstr(node_get("/health"), "200 OK"));
    expect_to_work(local);
    close_checked(local);
    node_stop();
}
