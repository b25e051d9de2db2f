/* proto/tls.h: TLS 1.3 with a pre-shared key, on a socket that does not block. Raises no signal. */
#pragma once

#include <sys/types.h>

#include "proto/credential.h"

struct tls;

/* A server's way to the key that a client names. NULL if there is none. */
typedef const struct credential *tls_finder(const char *identity);

/* Each returns NULL if the host has no memory. The socket stays the caller's. */
struct tls *tls_new_client(int fd, const struct credential *credential);
struct tls *tls_new_server(int fd, tls_finder *find);
/* Accepts NULL. */
void tls_free(struct tls *tls);

/* Does what it can. *done is set once each side has proved that it has the key. */
int tls_handshake(struct tls *tls, bool *done, struct error *err);
const struct credential *tls_credential(const struct tls *tls);

/* As recv and send. What is sent may stay behind, until a later call or tls_flush. */
ssize_t tls_receive(struct tls *tls, void *bytes, size_t size);
ssize_t tls_send(struct tls *tls, const void *bytes, size_t size);
/* As send, for what has stayed behind; 0 if there is none. */
ssize_t tls_flush(struct tls *tls);
bool tls_has_output(const struct tls *tls);
