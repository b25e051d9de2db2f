/* supervisor/keys.c: the keys of remote clients.
 *
 * After its heading, the file has a line "EXPIRES TENANT strided-key ID SECRET" for each. */
#include "supervisor/keys.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "ir/account.h"
#include "ir/host.h"
#include "proto/replacement.h"

static const char heading[] = "strided keys, format 1\n";

static struct key_entry *make_room(struct keys *keys)
{
    keys->list = grow(keys->list, keys->count, &keys->capacity, sizeof *keys->list);
    return memset(&keys->list[keys->count], 0, sizeof *keys->list);
}

/* Returns the number of a line that is wrong, or 0. */
static int read_lines(struct keys *keys, FILE *file)
{
    char line[300], *rest;
    if (!fgets(line, sizeof line, file) || strcmp(line, heading) != 0)
        return 1;
    for (; fgets(line, sizeof line, file); keys->count++) {
        struct key_entry *entry = make_room(keys);
        entry->expires = strtoll(line, &rest, 10);
        if (rest == line || sscanf(rest, "%63s", entry->credential.tenant) != 1 ||
            !credential_parse(rest, &entry->credential))
            return keys->count + 2;
    }
    return ferror(file) ? keys->count + 2 : 0;
}

int keys_load(const char *state, struct keys **out, struct error *err)
{
    struct keys *keys = *out = NEW(struct keys);
    (void)snprintf(keys->folder, sizeof keys->folder, "%s", state);
    (void)snprintf(keys->path, sizeof keys->path, "%s/keys", state);
    FILE *file = fopen(keys->path, "re");
    if (!file)
        return errno == ENOENT ? 0 : fail(err, ERR(FILE), "%s: %m", keys->path);
    int line = read_lines(keys, file);
    (void)fclose(file);
    return line ? fail(err, ERR(FILE), "%s:%d: the line is damaged, or from a later release",
                       keys->path, line)
                : 0;
}

void keys_free(struct keys *keys)
{
    if (keys)
        free(keys->list);
    free(keys);
}

const struct key_entry *keys_find(const struct keys *keys, const char *id)
{
    for (int i = 0; i < keys->count; i++)
        if (!strcmp(keys->list[i].credential.id, id))
            return &keys->list[i];
    return NULL;
}

int keys_check(const struct keys *keys, const char *id, struct error *err)
{
    const struct key_entry *entry = keys_find(keys, id);
    if (!entry || (entry->expires && time(NULL) >= entry->expires))
        return fail(err, ERR(DENIED), "the key %s has %s", id, entry ? "expired" : "been removed");
    return 0;
}

static int save(const struct keys *keys, int count, const struct key_entry *left_out,
                struct error *err)
{
    enum { PASSABLE = 0755 };
    struct replacement replacement;
    if (account_make_folder(keys->folder, PASSABLE, err))
        return err->status;
    if (replacement_begin(&replacement, keys->path, S_IRUSR | S_IWUSR, err))
        return error_prefix(err, keys->path);
    (void)fputs(heading, replacement.file);
    for (const struct key_entry *entry = keys->list; entry < keys->list + count; entry++)
        if (entry != left_out)
            (void)fprintf(replacement.file, "%" PRId64 " %s %s\n", entry->expires,
                          entry->credential.tenant, credential_text(&entry->credential).text);
    return replacement_end(&replacement, true, err) ? error_prefix(err, keys->path) : 0;
}

int keys_add(struct keys *keys, const char *tenant, int64_t expires, struct error *err)
{
    if (keys->count >= MAX_KEYS)
        return fail(err, ERR(RANGE), "there can be %d keys; remove some", MAX_KEYS);
    if (strpbrk(tenant, " \t\n"))
        return fail(err, ERR(VALUE), "an account with a space in its name can have no key");
    struct key_entry *entry = make_room(keys);
    entry->expires = expires;
    (void)snprintf(entry->credential.tenant, sizeof entry->credential.tenant, "%s", tenant);
    credential_invent(&entry->credential);
    int rc = save(keys, keys->count + 1, NULL, err);
    keys->count += !rc;
    return rc;
}

int keys_remove(struct keys *keys, const char *id, struct error *err)
{
    const struct key_entry *entry = keys_find(keys, id);
    int rc = entry ? save(keys, keys->count, entry, err)
                   : fail(err, ERR(VALUE), "there is no key \"%.100s\"", id);
    if (!rc)
        memmove((void *)entry, entry + 1,
                (size_t)(keys->list + --keys->count - entry) * sizeof *entry);
    return rc;
}
