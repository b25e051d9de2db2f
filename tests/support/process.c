/* support/process.c: daemons, programs and folders that belong to one test. */
#include "tests/support/process.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void process_start_daemon(struct daemon *daemon, enum target target, const char *const *arguments,
                          const char *setting)
{
    if (target == INTERPRETER) {
        daemon_start(daemon, "tests/interpreter", arguments, WORDS(setting));
        return;
    }
    stride_close(open_on(target));
    char libraries[2 * PATH_MAX + 20];
    (void)snprintf(libraries, sizeof libraries, "LD_LIBRARY_PATH=%s", built("tests/stand-in"));
    daemon_start(daemon, "bin/strided", arguments, WORDS(libraries, setting));
}

stride_session *process_connect(const struct daemon *daemon)
{
    unsetenv("STRIDE_DEVICE");
    stride_session *s = stride_connect(daemon->url);
    assert_ok(s, stride_state(s));
    return s;
}

void process_stop_daemon(struct daemon *daemon)
{
    bool harmed = daemon_logged(daemon, "strided: worker");
    if (harmed)
        daemon_print_log(daemon);
    cr_expect(daemon_stop(daemon) && !harmed);
}

/* What follows the name in /proc/PID/stat, as in "S 1 ..."; or "". */
static const char *status_of(pid_t pid)
{
    static char text[1024];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", pid);
    FILE *file = fopen(text, "re");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = 0;
    if (file)
        (void)fclose(file);
    const char *end = strrchr(text, ')');
    return end ? end + 2 : "";
}

pid_t process_child_of(pid_t parent)
{
    pid_t child = 0;
    DIR *all = opendir("/proc");
    cr_assert(all);
    for (struct dirent *entry; !child && (entry = readdir(all));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        const char *status = status_of(pid);
        if (*status && strtol(status + 1, NULL, 10) == parent)
            child = pid;
    }
    closedir(all);
    return child;
}

bool process_has_ended(pid_t pid)
{
    char state = *status_of(pid);
    return !state || state == 'Z';
}

struct outcome process_run(const char *const *words, const char *const *settings)
{
    struct outcome outcome;
    FILE *output = tmpfile();
    cr_assert(output);
    pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        for (int i = 0; settings && settings[i]; i++)
            putenv((char *)settings[i]);
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        execv(built(words[0]), (char *const *)words);
        _exit(127);
    }
    int status;
    cr_assert_eq(waitpid(pid, &status, 0), pid);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    cr_assert(!fseek(output, 0, SEEK_SET));
    outcome.text[fread(outcome.text, 1, sizeof outcome.text - 1, output)] = 0;
    (void)fclose(output);
    return outcome;
}

static char folder[] = "/tmp/strided-test-XXXXXX";

static void leave_folder(void)
{
    remove_folder(folder);
}

void process_enter_folder(void)
{
    cr_assert(mkdtemp(folder) && !chdir(folder) && !atexit(leave_folder));
}

bool process_pause(int *pauses)
{
    enum { MICROSECONDS = 10000, IN_A_MINUTE = 6000 };
    usleep(MICROSECONDS);
    return ++*pauses < IN_A_MINUTE;
}
