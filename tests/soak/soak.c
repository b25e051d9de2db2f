/* soak/soak.c: clients join, compute and are killed, for many minutes. Fails on a wrong result, or
 * if the daemon's memory or descriptors grow.
 *
 * Usage: soak MINUTES */
#include <dirent.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "stride.h"
#include "tests/support/daemon.h"

enum { CLIENTS = 6, PERIODS = 10, LONGEST = 300000 };

static struct daemon daemon_under_test;
static char remote_url[100], key[100];
static _Atomic long *checked;
static unsigned short state[3];

static void check(stride_session *s, stride_status status)
{
    if (status)
        errx(EXIT_FAILURE, "%s", stride_error(s));
}

/* Shapes and scalars keep changing, so the plan cache turns over. */
static void compute_and_check(stride_session *s)
{
    static int64_t values[LONGEST], got[LONGEST];
    int64_t count = 4 + nrand48(state) % (nrand48(state) % 8 ? 300 : LONGEST - 4),
            added = nrand48(state) % 1000;
    int steps = 1 + (int)(nrand48(state) % 60);
    for (int64_t i = 0; i < count; i++)
        values[i] = i * added;
    stride_scope scope = stride_begin(s);
    stride_array x = stride_upload(s, values, STRIDE_I64, STRIDE_SHAPE(count));
    for (int step = 0; step < steps; step++) {
        stride_scope inner = stride_begin(s);
        stride_assign(x, stride_add(stride_at(x, "::-1"), added));
        stride_end(inner);
        stride_flush(s);
    }
    check(s, stride_read(x, got, sizeof got));
    for (int64_t i = 0; i < count; i++)
        if (got[i] != values[steps % 2 ? count - 1 - i : i] + steps * added)
            errx(EXIT_FAILURE, "a wrong result");
    if (nrand48(state) % 16 == 0) {
        stride_layout layout;
        check(s, stride_keep(stride_upload(s, values, STRIDE_I64, STRIDE_SHAPE(count)), "shared"));
        stride_array shared = stride_attach(s, "shared");
        check(s, stride_read(shared, got, sizeof got));
        stride_describe(shared, &layout);
        for (int64_t i = 0; i < layout.count; i++)
            if (got[i] != i * got[1])
                errx(EXIT_FAILURE, "a kept array is not whole");
    }
    stride_end(scope);
    ++*checked;
}

static pid_t start_client(bool remote)
{
    nrand48(state);
    pid_t pid = fork();
    if (pid)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) {
        stride_session *s = stride_connect_with(
            &(stride_options){.url = remote ? remote_url : daemon_under_test.url, .key_file = key});
        for (long rounds = nrand48(state) % 20; rounds >= 0; rounds--)
            compute_and_check(s);
        stride_close(s);
    }
}

static void kill_client(pid_t pid)
{
    int status;
    if (kill(pid, SIGKILL) || waitpid(pid, &status, 0) != pid || !WIFSIGNALED(status) ||
        WTERMSIG(status) != SIGKILL) {
        daemon_print_log(&daemon_under_test);
        errx(EXIT_FAILURE, "a client failed by itself");
    }
}

struct usage {
    long kibibytes, descriptors;
};

static FILE *open_in_proc(long pid, const char *name)
{
    char path[100];
    (void)snprintf(path, sizeof path, "/proc/%ld/task/%ld/%s", pid, pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

/* With its children. Only root can list the gateway's descriptors. */
static void add_usage(long pid, struct usage *usage)
{
    char text[200];
    FILE *status = open_in_proc(pid, "status"), *children = open_in_proc(pid, "children");
    while (fgets(text, sizeof text, status))
        if (!strncmp(text, "RssAnon:", 8) || !strncmp(text, "RssShmem:", 9))
            usage->kibibytes += strtol(strchr(text, ':') + 1, NULL, 10);
    while (fscanf(children, "%199s", text) == 1)
        add_usage(strtol(text, NULL, 10), usage);
    (void)snprintf(text, sizeof text, "/proc/%ld/fd", pid);
    DIR *folder = opendir(text);
    while (folder && readdir(folder))
        usage->descriptors++;
    if (folder)
        closedir(folder);
    (void)fclose(status);
    (void)fclose(children);
}

static long run_period(double seconds)
{
    pid_t clients[CLIENTS];
    long kills = CLIENTS;
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = start_client(i % 2);
    for (time_t start = time(NULL); difftime(time(NULL), start) < seconds; kills++) {
        long victim = nrand48(state) % CLIENTS;
        usleep((useconds_t)nrand48(state) % 100000);
        kill_client(clients[victim]);
        clients[victim] = start_client(victim % 2);
    }
    for (int i = 0; i < CLIENTS; i++)
        kill_client(clients[i]);
    return kills;
}

int main(int argc, char **argv)
{
    double minutes = argc == 2 ? strtod(argv[1], NULL) : 0;
    struct usage usage[PERIODS] = {};
    long kills = 0;
    checked =
        mmap(NULL, sizeof *checked, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (minutes <= 0 || checked == MAP_FAILED)
        errx(2, "usage: soak MINUTES");
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    daemon_start(&daemon_under_test, "bin/strided",
                 (const char *[]){"--listen", "tcp:127.0.0.1:0", NULL}, NULL);
    const char *tenant = daemon_add_key(&daemon_under_test, key, sizeof key);
    (void)snprintf(remote_url, sizeof remote_url, "stride://%s@127.0.0.1:%d", tenant,
                   daemon_port(&daemon_under_test, "tcp:"));
    for (int period = 0; period < PERIODS; period++) {
        kills += run_period(60 * minutes / PERIODS);
        /* The pools shrink. */
        sleep(3);
        add_usage(daemon_under_test.pid, &usage[period]);
        printf(
            "%ld results checked, %ld clients killed; the daemon has %ld MiB and %ld descriptors\n",
            *checked, kills, usage[period].kibibytes >> 10, usage[period].descriptors);
    }
    /* The caches fill in the first half. */
    const struct usage *middle = &usage[PERIODS / 2 - 1], *last = &usage[PERIODS - 1];
    bool flat = last->kibibytes <= middle->kibibytes + middle->kibibytes / 20 &&
                last->descriptors <= middle->descriptors;
    bool harmed = daemon_logged(&daemon_under_test, "strided: worker");
    if (!daemon_stop(&daemon_under_test) || harmed || !flat)
        errx(EXIT_FAILURE, flat ? "the daemon was harmed" : "the daemon grows");
    return EXIT_SUCCESS;
}
