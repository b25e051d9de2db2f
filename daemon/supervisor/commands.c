/* supervisor/commands.c: carries out stridectl's requests. */
#include "supervisor/commands.h"

#include <inttypes.h>
#include <unistd.h>

#include "ir/host.h"
#include "proto/admin/call.h"
#include "supervisor/accounts.h"
#include "supervisor/keys.h"
#include "supervisor/probe.h"
#include "supervisor/remote.h"
#include "supervisor/status.h"
#include "supervisor/tenants.h"

struct command {
    struct service *service;
    uid_t caller;
    bool is_operator;
    const Stride__AdminRequest *request;
    Stride__AdminReply reply;
    struct arena arena;
    struct credential_text key_file;
};

static struct client *find_client(struct tenant *tenant, uint64_t number)
{
    for (int list = 0; list < 2; list++)
        for (struct client *client = list ? TAILQ_FIRST(&tenant->waiting)
                                          : TAILQ_FIRST(&tenant->seated);
             client; client = TAILQ_NEXT(client, link))
            if (client->number == number)
                return client;
    return NULL;
}

static int run_kill(const struct command *command, struct error *err)
{
    const Stride__AdminRequest *request = command->request;
    struct account account = {};
    struct error reason;
    if (!request->session && accounts_find(request->tenant, &account, err))
        return err->status;
    error_set(&reason, ERR(DENIED), "%s ran `stridectl kill` on the %s",
              accounts_of(command->caller).name, request->session ? "session" : "worker");
    for (struct tenant *tenant = TAILQ_FIRST(&command->service->tenants); tenant;
         tenant = TAILQ_NEXT(tenant, link)) {
        struct client *client = find_client(tenant, request->session);
        if (!command->is_operator && tenant->account.uid != command->caller)
            continue;
        if (client)
            tenant_end_session(tenant, client, &reason);
        else if (!request->session && tenant->account.uid == account.uid && tenant->worker)
            tenant_kill_worker(tenant, &reason);
        else
            continue;
        return 0;
    }
    const char *whose = command->is_operator ? "" : " of yours";
    return request->session
               ? fail(err, ERR(VALUE), "there is no session %" PRIu64 "%s", request->session, whose)
               : fail(err, ERR(VALUE), "there is no worker%s for %s", whose, account.name);
}

static void set_draining(const struct command *command, bool draining)
{
    static const struct error reason = {ERR(DENIED),
                                        "the operator has drained the daemon for maintenance"};
    struct service *service = command->service;
    if (service->draining != draining)
        log_line(LOG_NOTICE, draining ? "draining" : "taking sessions again");
    service->draining = draining;
    probe_doubt(service->probe);
    for (struct tenant *tenant = TAILQ_FIRST(&service->tenants);
         tenant && draining && command->request->now; tenant = TAILQ_NEXT(tenant, link))
        tenant_end_sessions(tenant, &reason);
    tenants_review(service);
}

static void list_keys(struct command *command, int first)
{
    struct keys *keys = command->service->keys;
    Stride__AdminReply *reply = &command->reply;
    reply->keys = ARENA_ARRAY(&command->arena, Stride__KeyState *, keys->count);
    for (int i = first; i < keys->count; i++) {
        Stride__KeyState *key = reply->keys[reply->n_keys++] =
            ARENA_NEW(&command->arena, Stride__KeyState);
        stride__key_state__init(key);
        key->id = keys->list[i].credential.id;
        key->tenant = keys->list[i].credential.tenant;
        key->expires = keys->list[i].expires;
    }
}

static int add_key(struct command *command, struct error *err)
{
    struct service *service = command->service;
    uint64_t lifetime = command->request->lifetime;
    struct account account;
    if (lifetime > INT64_MAX / 2)
        return fail(err, ERR(RANGE), "the lifetime is too long");
    if (remote_find_account(service, command->request->tenant, &account, err) ||
        keys_add(service->keys, account.name, lifetime ? time(NULL) + (int64_t)lifetime : 0, err))
        return err->status;
    const struct credential *credential = &service->keys->list[service->keys->count - 1].credential;
    log_line(LOG_NOTICE, "added the key %s for %s", credential->id, credential->tenant);
    command->key_file = credential_text(credential);
    command->reply.key_file = command->key_file.text;
    list_keys(command, service->keys->count - 1);
    remote_send_keys(service->remote);
    return 0;
}

static int remove_key(const struct command *command, struct error *err)
{
    struct service *service = command->service;
    if (keys_remove(service->keys, command->request->key, err))
        return err->status;
    log_line(LOG_NOTICE, "removed the key %s", command->request->key);
    remote_send_keys(service->remote);
    tenants_review(service);
    return 0;
}

static int run(struct command *command, struct error *err)
{
    Stride__AdminRequest__Command kind = command->request->command;
    bool sees_all = command->is_operator || command->caller == command->service->helper.uid;
    if (!command->is_operator && kind != COMMAND(STATUS) && kind != COMMAND(KILL))
        return fail(err, ERR(DENIED), "only root or the daemon's own account may do this");
    switch (kind) {
    case COMMAND(STATUS):
        command->reply.node =
            status_describe(command->service, sees_all ? NULL : &command->caller, &command->arena);
        return 0;
    case COMMAND(KILL):
        return run_kill(command, err);
    case COMMAND(DRAIN):
    case COMMAND(RESUME):
        set_draining(command, kind == COMMAND(DRAIN));
        return 0;
    case COMMAND(ADD_KEY):
        return add_key(command, err);
    case COMMAND(LIST_KEYS):
        list_keys(command, 0);
        return 0;
    case COMMAND(REMOVE_KEY):
        return remove_key(command, err);
    default:
        return fail(err, ERR(PROTOCOL),
                    "this daemon, strided " STRIDED_RELEASE ", has no such command");
    }
}

void commands_run(struct service *service, uid_t caller, const Stride__AdminRequest *request,
                  struct bytes *out)
{
    struct command command = {service, caller, !caller || caller == geteuid(), request,
                              STRIDE__ADMIN_REPLY__INIT};
    Stride__Error error = STRIDE__ERROR__INIT;
    struct error err;
    if (run(&command, &err)) {
        error.status = (Stride__Status)err.status;
        error.message = err.message;
        command.reply.error = &error;
    }
    must(frame_put(out, &command.reply.base, &err) ? NULL : out);
    arena_free(&command.arena);
}
