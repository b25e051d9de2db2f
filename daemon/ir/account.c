/* ir/account.c: the accounts that the supervisor's children run as, and their folders. */
#include "ir/account.h"

#include <err.h>
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ir/host.h"
#include "proto/descriptor.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct path_text account_default_state(void)
{
    struct path_text out;
    const char *given = variable("STATE_DIRECTORY"), *shared = variable("XDG_STATE_HOME"),
               *home = variable("HOME");
    if (given)
        (void)snprintf(out.text, sizeof out.text, "%s", given);
    else if (geteuid() && (shared || home))
        (void)snprintf(out.text, sizeof out.text, shared ? "%s/strided" : "%s/.local/state/strided",
                       shared ? shared : home);
    else
        strcpy(out.text, "/var/lib/strided");
    return out;
}

static struct path_text folder_of(const char *parent, const char *kind, uid_t uid)
{
    struct path_text out;
    (void)snprintf(out.text, sizeof out.text, "%s/%s/%u", parent, kind, uid);
    return out;
}

struct path_text account_kept_folder(const char *state, uid_t uid)
{
    return folder_of(state, "kept", uid);
}

int account_make_folder(const char *path, mode_t mode, struct error *err)
{
    enum { PASSABLE = 0755 };
    char part[PATH_MAX];
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        (void)snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        if (!mkdir(part, *end ? PASSABLE : mode) ? chmod(part, *end ? PASSABLE : mode)
                                                 : errno != EEXIST)
            return fail(err, ERR(FILE), "cannot make the folder %.400s: %m", part);
    }
    return 0;
}

/* Without it the child still computes, and says why when it needs the folder. */
static void give_folder(const char *path, const struct account *account)
{
    struct error err;
    if (account_make_folder(path, S_IRWXU, &err))
        warnx("%s", err.message);
    else if (lchown(path, account->uid, account->gid))
        warn("%s", path);
}

static void switch_to(const struct account *account)
{
    static const char *const homes[] = {"HOME", "XDG_CACHE_HOME", "CACHE_DIRECTORY",
                                        "POCL_CACHE_DIR"};
    struct path_text cache = folder_of(account->cache, "cache", account->uid);
    give_folder(cache.text, account);
    give_folder(account_kept_folder(account->state, account->uid).text, account);
    for (size_t i = 0; i < sizeof homes / sizeof *homes; i++)
        setenv(homes[i], cache.text, true);
    if (initgroups(account->name, account->gid) || setgid(account->gid) || setuid(account->uid))
        err(EXIT_FAILURE, "cannot become user %u", account->uid);
}

void account_await(struct order *setup, int *fd)
{
    if (descriptor_receive(WORKER_FD, setup, sizeof *setup, fd, 0) != sizeof *setup ||
        setup->kind != ORDER_SETUP)
        errx(EXIT_FAILURE, "only the supervisor can start this");
    if (setup->account.uid != geteuid())
        switch_to(&setup->account);
    /* With no new privileges, even root's programs cannot get the capabilities back. */
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3}, none))
        err(EXIT_FAILURE, "cannot give up privileges");
}
