/* support/daemon.c: daemons for tests. */
#include "tests/support/daemon.h"

#include <err.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/admin/call.h"

enum { MAX_ARGUMENTS = 16, MAX_LOG = 1 << 16 };

const char *built(const char *path)
{
    static char full[2 * PATH_MAX];
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        err(EXIT_FAILURE, "/proc/self/exe");
    (void)snprintf(full, sizeof full, "%s/%s", dirname(dirname(self)), path);
    return full;
}

static const char *read_log(const struct daemon *daemon)
{
    static char text[MAX_LOG];
    FILE *file = fopen(daemon->log, "re");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = 0;
    if (file)
        (void)fclose(file);
    return text;
}

bool daemon_logged(const struct daemon *daemon, const char *text)
{
    return strstr(read_log(daemon), text);
}

int daemon_count_logged(const struct daemon *daemon, const char *text)
{
    int count = 0;
    for (const char *rest = read_log(daemon); (rest = strstr(rest, text)); rest++)
        count++;
    return count;
}

int daemon_port(const struct daemon *daemon, const char *scheme)
{
    const char *address = strstr(read_log(daemon), scheme);
    if (!address)
        errx(EXIT_FAILURE, "the daemon has no %s address", scheme);
    return (int)strtol((char *)memrchr(address, ':', strcspn(address, "\n")) + 1, NULL, 10);
}

const char *daemon_add_key(const struct daemon *daemon, char *path, size_t size)
{
    static char tenant[MAX_TENANT_NAME + 1];
    Stride__AdminRequest request = STRIDE__ADMIN_REQUEST__INIT;
    Stride__AdminReply *reply;
    struct sockaddr_un address;
    struct error error;
    (void)snprintf(tenant, sizeof tenant, "%u", geteuid() ? geteuid() : ALICE);
    (void)snprintf(path, size, "%s/key", daemon->folder);
    request.command = COMMAND(ADD_KEY);
    request.tenant = tenant;
    if (address_parse(daemon->url, &address, &error) || address_of_control(&address, &error) ||
        admin_call(&address, &request, &reply, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    FILE *file = fopen(path, "we");
    if (!file || (fputs(reply->key_file, file) < 0) | fclose(file))
        err(EXIT_FAILURE, "%s", path);
    (void)snprintf(tenant, sizeof tenant, "%s", reply->keys[0]->tenant);
    stride__admin_reply__free_unpacked(reply, NULL);
    return tenant;
}

void daemon_print_log(const struct daemon *daemon)
{
    warnx("the log of the daemon at %s:\n%s", daemon->url, read_log(daemon));
}

void daemon_start(struct daemon *daemon, const char *program, const char *const *arguments,
                  const char *const *settings)
{
    *daemon = (struct daemon){.folder = "/tmp/strided-test-XXXXXX"};
    if (!mkdtemp(daemon->folder) || chmod(daemon->folder, 0755))
        err(EXIT_FAILURE, "%s", daemon->folder);
    (void)snprintf(daemon->url, sizeof daemon->url, "unix:%s/socket", daemon->folder);
    (void)snprintf(daemon->log, sizeof daemon->log, "%s/log", daemon->folder);
    const char *words[MAX_ARGUMENTS] = {built(program), "--listen", daemon->url};
    for (int i = 0; arguments && arguments[i]; i++)
        words[3 + i] = arguments[i];

    daemon->pid = fork();
    if (!daemon->pid) {
        /* A test that fails early leaves no daemon behind. */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        setenv("STATE_DIRECTORY", daemon->folder, true);
        unsetenv("JOURNAL_STREAM");
        for (int i = 0; settings && settings[i]; i++)
            putenv((char *)settings[i]);
        if (freopen(daemon->log, "w", stderr) && !setvbuf(stderr, NULL, _IONBF, 0))
            execv(words[0], (char **)words);
        warn("%s", words[0]);
        _exit(EXIT_FAILURE);
    }
    while (!daemon_logged(daemon, "strided: ready")) {
        if (daemon->pid < 0 || waitpid(daemon->pid, NULL, WNOHANG))
            errx(EXIT_FAILURE, "%s did not start: %s", program, read_log(daemon));
        usleep(2000);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool daemon_stop(struct daemon *daemon)
{
    int status = -1;
    kill(daemon->pid, SIGTERM);
    waitpid(daemon->pid, &status, 0);
    if (status)
        daemon_print_log(daemon);
    remove_folder(daemon->folder);
    return !status;
}
