/* proto/tls.c: TLS 1.3 with a pre-shared key. */
#include "proto/tls.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#include "proto/frame.h"

/* Many records to a system call. */
enum { BATCH_BYTES = 256 << 10 };
/* The kernel gives up on a host that has been silent for a minute. */
enum { KEEPALIVE_IDLE = 30, KEEPALIVE_INTERVAL = 10, KEEPALIVE_PROBES = 3 };

struct tls {
    SSL *ssl;
    int fd;
    struct bytes out;
    tls_finder *find;
    struct credential credential;
    struct credential_text identity;
};

static SSL_CTX *context;
static BIO_METHOD *gathering;

static int gather(BIO *bio, const char *bytes, size_t size, size_t *taken)
{
    struct bytes *out = BIO_get_data(bio);
    void *room = bytes_reserve(out, size);
    if (!room)
        return 0;
    memcpy(room, bytes, size);
    out->end += *taken = size;
    return 1;
}

static long control(BIO *, int command, long, void *)
{
    return command == BIO_CTRL_FLUSH;
}

static SSL_SESSION *session_for(SSL *ssl, const struct credential *credential)
{
    static const unsigned char aes_128_gcm_sha256[] = {0x13, 0x01};
    SSL_SESSION *session = SSL_SESSION_new();
    if (session && SSL_SESSION_set1_master_key(session, credential->secret, SECRET_BYTES) &&
        SSL_SESSION_set_cipher(session, SSL_CIPHER_find(ssl, aes_128_gcm_sha256)) &&
        SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION))
        return session;
    SSL_SESSION_free(session);
    return NULL;
}

static int use_key(SSL *ssl, const EVP_MD *, const unsigned char **identity, size_t *length,
                   SSL_SESSION **session)
{
    const struct tls *tls = SSL_get_app_data(ssl);
    *identity = (const unsigned char *)tls->identity.text;
    *length = strlen(tls->identity.text);
    *session = session_for(ssl, &tls->credential);
    return *session != NULL;
}

/* An unknown name gets a secret that nobody has, so that it fails as a wrong key does. */
static int find_key(SSL *ssl, const unsigned char *identity, size_t length, SSL_SESSION **session)
{
    struct tls *tls = SSL_get_app_data(ssl);
    (void)snprintf(tls->identity.text, sizeof tls->identity.text, "%.*s", (int)length, identity);
    const struct credential *found = tls->find(tls->identity.text);
    if (found)
        tls->credential = *found;
    else
        credential_invent(&tls->credential);
    *session = session_for(ssl, &tls->credential);
    return *session != NULL;
}

static void prepare(void)
{
    gathering = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "strided");
    SSL_CTX *made = gathering ? SSL_CTX_new(TLS_method()) : NULL;
    /* A key belongs to one hash, so the suite is fixed. */
    if (!made || !SSL_CTX_set_min_proto_version(made, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(made, "TLS_AES_128_GCM_SHA256"))
        return;
    BIO_meth_set_write_ex(gathering, gather);
    BIO_meth_set_ctrl(gathering, control);
    SSL_CTX_set_num_tickets(made, 0);
    SSL_CTX_set_session_cache_mode(made, SSL_SESS_CACHE_OFF);
    /* Frames show where a stream was cut short. */
    SSL_CTX_set_options(made, SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_read_ahead(made, 1);
    SSL_CTX_set_default_read_buffer_len(made, BATCH_BYTES);
    SSL_CTX_set_psk_use_session_callback(made, use_key);
    SSL_CTX_set_psk_find_session_callback(made, find_key);
    context = made;
}

static struct tls *tls_new(int fd)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const int options[][3] = {{IPPROTO_TCP, TCP_NODELAY, 1},
                                     {SOL_SOCKET, SO_KEEPALIVE, 1},
                                     {IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE},
                                     {IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL},
                                     {IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        (void)setsockopt(fd, options[i][0], options[i][1], &options[i][2], sizeof(int));
    pthread_once(&once, prepare);
    struct tls *tls = context ? calloc(1, sizeof *tls) : NULL;
    if (!tls)
        return NULL;
    tls->fd = fd;
    tls->ssl = SSL_new(context);
    BIO *out = tls->ssl && SSL_set_rfd(tls->ssl, fd) ? BIO_new(gathering) : NULL;
    if (!out) {
        tls_free(tls);
        return NULL;
    }
    BIO_set_data(out, &tls->out);
    BIO_set_init(out, 1);
    SSL_set0_wbio(tls->ssl, out);
    SSL_set_app_data(tls->ssl, tls);
    return tls;
}

struct tls *tls_new_client(int fd, const struct credential *credential)
{
    struct tls *tls = tls_new(fd);
    if (tls) {
        tls->credential = *credential;
        tls->identity = credential_identity(credential);
        /* No certificate is trusted, so a server that lacks the key fails. */
        SSL_set_verify(tls->ssl, SSL_VERIFY_PEER, NULL);
        SSL_set_connect_state(tls->ssl);
    }
    return tls;
}

struct tls *tls_new_server(int fd, tls_finder *find)
{
    struct tls *tls = tls_new(fd);
    if (tls) {
        tls->find = find;
        SSL_set_accept_state(tls->ssl);
    }
    return tls;
}

void tls_free(struct tls *tls)
{
    if (!tls)
        return;
    SSL_free(tls->ssl);
    bytes_free(&tls->out);
    explicit_bzero(&tls->credential, sizeof tls->credential);
    free(tls);
}

static const char *explain(unsigned long code)
{
    switch (ERR_GET_REASON(code)) {
    case 0:
        return "the peer hung up";
    case SSL_R_BINDER_DOES_NOT_VERIFY:
        return "the key is wrong or unknown";
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
        return "the daemon has no such key for this tenant";
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
        return "the server does not have the key, so it is not the daemon";
    default:
        return ERR_reason_error_string(code) ? ERR_reason_error_string(code) : "a system error";
    }
}

int tls_handshake(struct tls *tls, bool *done, struct error *err)
{
    ERR_clear_error();
    int result = SSL_do_handshake(tls->ssl);
    bool waits = result != 1 && SSL_get_error(tls->ssl, result) == SSL_ERROR_WANT_READ;
    unsigned long code = result == 1 ? SSL_R_CERTIFICATE_VERIFY_FAILED : ERR_peek_error();
    ERR_clear_error();
    tls_flush(tls);
    *done = result == 1 && SSL_session_reused(tls->ssl);
    return *done || waits
               ? 0
               : fail(err, ERR(CONNECTION), "the TLS handshake failed: %s", explain(code));
}

const struct credential *tls_credential(const struct tls *tls)
{
    return &tls->credential;
}

ssize_t tls_receive(struct tls *tls, void *bytes, size_t size)
{
    size_t total = 0, more;
    ERR_clear_error();
    do {
        if (!SSL_read_ex(tls->ssl, (char *)bytes + total, size - total, &more))
            break;
        total += more;
    } while (total < size && SSL_has_pending(tls->ssl));
    if (total)
        return (ssize_t)total;
    int cause = SSL_get_error(tls->ssl, 0);
    ERR_clear_error();
    errno = cause == SSL_ERROR_WANT_READ          ? EAGAIN
            : cause == SSL_ERROR_SYSCALL && errno ? errno
                                                  : EBADMSG;
    return cause == SSL_ERROR_ZERO_RETURN ? 0 : -1;
}

ssize_t tls_flush(struct tls *tls)
{
    struct bytes *out = &tls->out;
    if (!bytes_size(out))
        return 0;
    ssize_t sent =
        send(tls->fd, out->data + out->start, bytes_size(out), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0)
        bytes_take(out, NULL, (size_t)sent);
    return sent;
}

ssize_t tls_send(struct tls *tls, const void *bytes, size_t size)
{
    size_t taken;
    if (bytes_size(&tls->out) >= BATCH_BYTES / 2 && tls_flush(tls) < 0)
        return -1;
    ERR_clear_error();
    if (SSL_write_ex(tls->ssl, bytes, size < BATCH_BYTES ? size : BATCH_BYTES, &taken))
        return (ssize_t)taken;
    ERR_clear_error();
    errno = EPIPE;
    return -1;
}

bool tls_has_output(const struct tls *tls)
{
    return bytes_size(&tls->out);
}
