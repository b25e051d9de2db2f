/* proto/address.c: where a daemon listens. */
#include "proto/address.h"

#include <string.h>
#include <sys/socket.h>

int address_parse(const char *url, struct sockaddr_un *out, struct error *err)
{
    static const char scheme[] = "unix:";
    if (strncmp(url, scheme, sizeof scheme - 1) != 0 || !url[sizeof scheme - 1])
        return fail(err, ERR(VALUE), "the address \"%.200s\" is not of the form unix:PATH", url);
    const char *path = url + sizeof scheme - 1;
    size_t length = strlen(path);
    if (length >= sizeof out->sun_path)
        return fail(err, ERR(RANGE),
                    "the socket path \"%.200s\" has %zu bytes, over the limit of %zu", path, length,
                    sizeof out->sun_path - 1);
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(out->sun_path, path, length);
    return 0;
}
