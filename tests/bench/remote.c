/* bench/remote.c: a client over TLS. */
#include "tests/bench/remote.h"

#include <err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/timing.h"
#include "tests/support/daemon.h"
#include "tests/support/link.h"

enum { BYTES = 64 << 20, CHUNK = 1 << 20, ROUND_TRIP_MS = 20 };

static char data[BYTES];

static void check(stride_session *s, stride_status status)
{
    if (status)
        errx(EXIT_FAILURE, "%s", stride_error(s));
}

static void run_write(void *argument, long count)
{
    const stride_array *x = argument;
    while (count--)
        stride_write(*x, data, BYTES);
    check(x->session, stride_sync(x->session));
}

static void run_read(void *argument, long count)
{
    const stride_array *x = argument;
    while (count--)
        check(x->session, stride_read(*x, data, BYTES));
}

static unsigned client_key(SSL *, const char *, char *identity, unsigned, unsigned char *key,
                           unsigned)
{
    memcpy(identity, "bench", sizeof "bench");
    memset(key, 1, 32);
    return 32;
}

static unsigned server_key(SSL *, const char *, unsigned char *key, unsigned)
{
    memset(key, 1, 32);
    return 32;
}

/* OpenSSL on a blocking socket, with our cipher and otherwise its defaults. */
static SSL *open_bare(int fd, bool server)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
    SSL_CTX_set_psk_client_callback(context, client_key);
    SSL_CTX_set_psk_server_callback(context, server_key);
    SSL *ssl = SSL_new(context);
    SSL_CTX_free(context);
    if (!SSL_set_fd(ssl, fd) || (server ? SSL_accept(ssl) : SSL_connect(ssl)) != 1)
        errx(EXIT_FAILURE, "a bare TLS stream cannot be opened");
    return ssl;
}

/* Answers each array with a byte. */
static void receive_bare(SSL *ssl)
{
    for (int done = 0, size; (size = SSL_read(ssl, data + done, BYTES - done)) > 0;) {
        done = (done + size) % BYTES;
        if (!done)
            SSL_write(ssl, "", 1);
    }
    _exit(0);
}

static void run_bare(void *ssl, long count)
{
    while (count--) {
        for (int done = 0; done < BYTES; done += CHUNK)
            SSL_write(ssl, data + done, CHUNK);
        if (SSL_read(ssl, &(char){0}, 1) != 1)
            errx(EXIT_FAILURE, "the bare TLS stream has ended");
    }
}

static void time_bulk(const stride_options *options)
{
    int port, listener = link_listen(&port);
    memset(data, 1, BYTES);
    pid_t receiver = fork();
    if (!receiver)
        receive_bare(open_bare(accept(listener, NULL, NULL), true));
    SSL *bare = open_bare(link_dial(port), false);
    stride_array x =
        stride_upload(stride_connect_with(options), data, STRIDE_U8, STRIDE_SHAPE(BYTES));
    struct timed timed[] = {{run_write, &x}, {run_read, &x}, {run_bare, bare}};
    timing_measure(timed, 3);
    for (int way = 0; way < 2; way++)
        printf("%-5s %5.2f GB/s, %.2fx a bare OpenSSL stream (%.2f)\n", way ? "read" : "write",
               1e-9 * BYTES / timed[way].seconds, timed[2].seconds / timed[way].seconds,
               1e-9 * BYTES / timed[2].seconds);
    stride_close(x.session);
    close(SSL_get_fd(bare));
    SSL_free(bare);
    close(listener);
    waitpid(receiver, NULL, 0);
}

/* From connecting to the result. */
static void run_heat(void *options, long count)
{
    static float out[64][64];
    while (count--) {
        stride_session *s = stride_connect_with(options);
        stride_array u = stride_zeros(s, STRIDE_F32, STRIDE_SHAPE(512, 512));
        stride_assign(stride_at(u, "0, :"), 100.0);
        for (int t = 0; t < 1000; t++) {
            stride_scope step = stride_begin(s);
            stride_array ns = stride_add(stride_at(u, ":-2, 1:-1"), stride_at(u, "2:, 1:-1"));
            stride_array ew = stride_add(stride_at(u, "1:-1, :-2"), stride_at(u, "1:-1, 2:"));
            stride_assign(stride_at(u, "1:-1, 1:-1"), stride_multiply(0.25, stride_add(ns, ew)));
            stride_end(step);
        }
        check(s, stride_read(stride_at(u, "::-8, ::8"), out, sizeof out));
        stride_close(s);
    }
}

void remote_run(const stride_device *device)
{
    struct daemon daemon;
    struct link link;
    char url[100], slow_url[100], key[100];
    daemon_start(&daemon, "bin/strided", (const char *[]){"--listen", "tcp:127.0.0.1:0", NULL},
                 NULL);
    const char *tenant = daemon_add_key(&daemon, key, sizeof key);
    link_start(&link, daemon_port(&daemon, "tcp:"), ROUND_TRIP_MS / 2);
    (void)snprintf(url, sizeof url, "stride://%s@127.0.0.1:%d", tenant, link.target);
    (void)snprintf(slow_url, sizeof slow_url, "stride://%s@127.0.0.1:%d", tenant, link.port);
    printf("\nOver TLS on loopback\n");
    time_bulk(&(stride_options){.url = url, .device = device->id, .key_file = key});

    struct timed timed[] = {
        {run_heat, &(stride_options){.url = daemon.url, .device = device->id}},
        {run_heat, &(stride_options){.url = slow_url, .device = device->id, .key_file = key}}};
    timing_measure(timed, 2);
    printf("1000 heat steps take %.0f ms locally, and %.1f round trips more over a link of %d ms\n",
           1e3 * timed[0].seconds, 1e3 * (timed[1].seconds - timed[0].seconds) / ROUND_TRIP_MS,
           ROUND_TRIP_MS);
    link_stop(&link);
    daemon_stop(&daemon);
}
