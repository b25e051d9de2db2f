/* supervisor/accounts.c: looks up Unix accounts. */
#include "supervisor/accounts.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_GROUP = 65534 };

struct account accounts_of(uid_t uid)
{
    const struct passwd *entry = getpwuid(uid);
    struct account account = {uid, entry ? entry->pw_gid : NO_GROUP};
    if (!entry ||
        snprintf(account.name, sizeof account.name, "%s", entry->pw_name) > MAX_TENANT_NAME)
        (void)snprintf(account.name, sizeof account.name, "%u", uid);
    return account;
}

int accounts_find(const char *name, struct account *out, struct error *err)
{
    const struct passwd *entry = getpwnam(name);
    unsigned long number = entry ? entry->pw_uid : strtoul(name, NULL, 10);
    if (!entry && (!*name || name[strspn(name, "0123456789")] || number >= (uid_t)-1))
        return fail(err, ERR(VALUE), "there is no account \"%.100s\"", name);
    *out = accounts_of((uid_t)number);
    return 0;
}
