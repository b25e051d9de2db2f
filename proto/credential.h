/* proto/credential.h: a pre-shared key, and the file in which a client holds it. */
#pragma once

#include "proto/address.h"

enum { KEY_ID_DIGITS = 16, SECRET_BYTES = 32 };

struct credential {
    char tenant[MAX_TENANT_NAME + 1], id[KEY_ID_DIGITS + 1];
    unsigned char secret[SECRET_BYTES];
};

struct credential_text {
    char text[128];
};

/* Gives it a random id and secret. */
void credential_invent(struct credential *credential);
/* "strided-key ID SECRET", in hexadecimal. The tenant is no part of it. */
struct credential_text credential_text(const struct credential *credential);
/* Finds that within the text. */
bool credential_parse(const char *text, struct credential *out);
int credential_load(const char *path, struct credential *out, struct error *err);
/* "TENANT@ID", by which a client names it in the handshake. */
struct credential_text credential_identity(const struct credential *credential);
