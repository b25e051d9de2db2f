/* stridectl/control.c: the commands that go to the supervisor. */
#include "stridectl/control.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/quantity.h"
#include "stridectl/output.h"

static int try_call(const Stride__AdminRequest *request, Stride__AdminReply **reply,
                    struct error *err)
{
    const char *url = getenv("STRIDE_URL");
    struct sockaddr_un address;
    url = url && *url ? url : "unix:" SYSTEM_SOCKET;
    if (strncmp(url, "unix:", strlen("unix:")) != 0)
        return fail(err, ERR(VALUE),
                    "this command needs a daemon on this node, and STRIDE_URL is %s", url);
    if (address_parse(url, &address, err) || address_of_control(&address, err))
        return ERR(VALUE);
    return admin_call(&address, request, reply, err);
}

Stride__AdminReply *control_call(Stride__AdminRequest request)
{
    Stride__AdminReply *reply;
    struct error err;
    if (try_call(&request, &reply, &err))
        errx(EXIT_FAILURE, "%s", err.message);
    return reply;
}

static int finish(Stride__AdminReply *reply)
{
    stride__admin_reply__free_unpacked(reply, NULL);
    return EXIT_SUCCESS;
}

int control_kill(const char *target, bool is_tenant)
{
    if (is_tenant)
        return finish(control_call(REQUEST(KILL, .tenant = (char *)target)));
    uint64_t number = strtoull(target, NULL, 10);
    if (!number || target[strspn(target, "0123456789")])
        errx(EXIT_FAILURE, "\"%s\" is no session's number. For a whole tenant, add --tenant",
             target);
    return finish(control_call(REQUEST(KILL, .session = number)));
}

int control_drain(bool now)
{
    enum { PAUSE_MICROSECONDS = 100000 };
    finish(control_call(REQUEST(DRAIN, .now = now)));
    for (size_t told = 0;; usleep(PAUSE_MICROSECONDS)) {
        Stride__AdminReply *reply = control_call(REQUEST(STATUS));
        bool draining = reply->node->draining, busy = reply->node->device_holders;
        size_t sessions = 0;
        for (size_t i = 0; i < reply->node->n_tenants; i++)
            sessions += reply->node->tenants[i]->n_sessions;
        finish(reply);
        if (!draining)
            errx(EXIT_FAILURE, "the daemon was resumed meanwhile");
        if (!busy)
            return puts("Drained: no device is open. `stridectl resume` takes sessions again.") < 0;
        if (sessions && sessions != told && !now)
            warnx("waiting for %zu session%s; --now would end them", sessions,
                  sessions == 1 ? "" : "s");
        told = sessions;
    }
}

int control_resume(void)
{
    return finish(control_call(REQUEST(RESUME)));
}

static const char *expiry_text(int64_t expires, struct time_text *room)
{
    *room = output_time(expires);
    return expires ? room->text : "never";
}

int control_add_key(const char *tenant, const char *path, const char *lifetime)
{
    Stride__AdminReply *reply;
    struct error error;
    double seconds = 0;
    if (lifetime && !quantity_time(lifetime, &seconds))
        errx(EXIT_FAILURE, "--expires takes a time such as 12h or 90d, not \"%s\"", lifetime);
    bool is_file = strcmp(path, "-");
    int fd = is_file ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)
                     : STDOUT_FILENO;
    if (fd < 0)
        err(EXIT_FAILURE, "%s", path);
    if (try_call(&REQUEST(ADD_KEY, .tenant = (char *)tenant, .lifetime = (uint64_t)ceil(seconds)),
                 &reply, &error)) {
        if (is_file)
            unlink(path);
        errx(EXIT_FAILURE, "%s", error.message);
    }
    const Stride__KeyState *key = reply->keys[0];
    if (dprintf(fd, "%s\n", reply->key_file) < 0 || close(fd)) {
        warn("%s", path);
        control_remove_key(key->id);
        finish(reply);
        return EXIT_FAILURE;
    }
    (void)fprintf(stderr, "Added the key %s for %s. It expires: %s.\n", key->id, key->tenant,
                  expiry_text(key->expires, &(struct time_text){}));
    return finish(reply);
}

int control_list_keys(bool json)
{
    Stride__AdminReply *reply = control_call(REQUEST(LIST_KEYS));
    if (json)
        output_json(output_messages((ProtobufCMessage **)reply->keys, reply->n_keys));
    else
        printf("%-16s  %-16s  %s\n", "KEY", "TENANT", "EXPIRES");
    for (size_t i = 0; !json && i < reply->n_keys; i++) {
        const Stride__KeyState *key = reply->keys[i];
        printf("%-16s  %-16s  %s%s\n", key->id, output_plain(key->tenant),
               expiry_text(key->expires, &(struct time_text){}),
               key->expires && key->expires <= time(NULL) ? " (expired)" : "");
    }
    return finish(reply);
}

int control_remove_key(const char *id)
{
    return finish(control_call(REQUEST(REMOVE_KEY, .key = (char *)id)));
}
