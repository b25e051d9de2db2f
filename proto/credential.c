/* proto/credential.c: a pre-shared key, and the file in which a client holds it. */
#include "proto/credential.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "strided-key"

void credential_invent(struct credential *credential)
{
    uint64_t id;
    arc4random_buf(&id, sizeof id);
    arc4random_buf(credential->secret, SECRET_BYTES);
    (void)snprintf(credential->id, sizeof credential->id, "%016" PRIx64, id);
}

struct credential_text credential_text(const struct credential *credential)
{
    struct credential_text out;
    size_t used = (size_t)snprintf(out.text, sizeof out.text, PREFIX " %s ", credential->id);
    OPENSSL_buf2hexstr_ex(out.text + used, sizeof out.text - used, NULL, credential->secret,
                          SECRET_BYTES, 0);
    return out;
}

bool credential_parse(const char *text, struct credential *out)
{
    char digits[2 * SECRET_BYTES + 2];
    text = strstr(text, PREFIX);
    return text && sscanf(text, PREFIX " %16[0-9a-f] %65[0-9A-Fa-f]", out->id, digits) == 2 &&
           strlen(out->id) == KEY_ID_DIGITS && strlen(digits) == sizeof digits - 2 &&
           OPENSSL_hexstr2buf_ex(out->secret, SECRET_BYTES, NULL, digits, 0);
}

int credential_load(const char *path, struct credential *out, struct error *err)
{
    char text[1024] = "";
    FILE *file = fopen(path, "re");
    int rc = !file || (!fread(text, 1, sizeof text - 1, file) && ferror(file))
                 ? fail(err, ERR(FILE), "the key file %.200s: %s", path, strerror(errno))
             : !credential_parse(text, out)
                 ? fail(err, ERR(FILE),
                        "%.200s holds no key as `stridectl key add` writes one, in ASCII", path)
                 : 0;
    if (file)
        (void)fclose(file);
    explicit_bzero(text, sizeof text);
    return rc;
}

struct credential_text credential_identity(const struct credential *credential)
{
    struct credential_text out;
    (void)snprintf(out.text, sizeof out.text, "%s@%s", credential->tenant, credential->id);
    return out;
}
