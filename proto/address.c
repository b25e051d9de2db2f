/* proto/address.c: where a daemon listens. */
#include "proto/address.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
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

int address_of_control(struct sockaddr_un *address, struct error *err)
{
    char url[sizeof address->sun_path + 20];
    (void)snprintf(url, sizeof url, "unix:%s" CONTROL_SUFFIX, address->sun_path);
    return address_parse(url, address, err);
}

int address_parse_endpoint(const char *text, struct endpoint *out, struct error *err)
{
    int end = 0;
    (void)sscanf(text, *text == '[' ? "[%255[^]]]:%5[0-9]%n" : "%255[^][:/@ ]:%5[0-9]%n", out->host,
                 out->port, &end);
    if (!end || text[end] || strtoul(out->port, NULL, 10) > UINT16_MAX)
        return fail(err, ERR(VALUE),
                    "\"%.200s\" is not of the form HOST:PORT, such as node7:7420 or [::1]:7420",
                    text);
    return 0;
}

int address_parse_remote(const char *url, char tenant[MAX_TENANT_NAME + 1], struct endpoint *out,
                         struct error *err)
{
    static const char scheme[] = "stride://";
    const char *at = strrchr(url, '@');
    ptrdiff_t length = at ? at - url - (ptrdiff_t)strlen(scheme) : 0;
    if (strncmp(url, scheme, strlen(scheme)) != 0 || length < 1 || length > MAX_TENANT_NAME)
        return fail(
            err, ERR(VALUE),
            "the address \"%.200s\" is none of unix:PATH, stride://TENANT@HOST:PORT and private:",
            url);
    *(char *)mempcpy(tenant, at - length, (size_t)length) = 0;
    return address_parse_endpoint(at + 1, out, err);
}

struct address_text address_text(const struct sockaddr_storage *address)
{
    struct address_text out;
    char host[54] = "?", port[6] = "?";
    getnameinfo((const struct sockaddr *)address, sizeof *address, host, sizeof host, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    (void)snprintf(out.text, sizeof out.text, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
    return out;
}
