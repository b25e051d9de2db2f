/* bench/peers.c: asks peers.py, which lies beside this program, to time the Python libraries. */
#include "tests/bench/peers.h"

#include <err.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *answers;
static pid_t python;

void peers_start(bool gpu)
{
    char self[PATH_MAX], script[PATH_MAX + 16], *program = getenv("PYTHON");
    int pair[2];
    if (!realpath("/proc/self/exe", self) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
        err(EXIT_FAILURE, "starting the peers");
    (void)snprintf(script, sizeof script, "%.*s/peers.py", (int)(strrchr(self, '/') - self), self);
    (void)signal(SIGPIPE, SIG_IGN);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pair[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pair[1], STDOUT_FILENO);
    char *arguments[] = {program ? program : "python3", script, gpu ? "gpu" : "cpu", NULL};
    if (posix_spawnp(&python, arguments[0], &actions, NULL, arguments, environ))
        python = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(pair[1]);
    answers = fdopen(pair[0], "r");
    if (!answers)
        err(1, "fdopen");
    char line[200];
    printf("Python peers: %s", fgets(line, sizeof line, answers) ? line : "none\n");
}

int peers_time(const struct bench_case *bench_case, int64_t side, struct peer_time *out)
{
    char line[100];
    int count = 0;
    dprintf(fileno(answers), "%s %s %lld\n", bench_case->name, stride_type_name(bench_case->type),
            (long long)side);
    for (char *name; count < MAX_PEERS && fgets(line, sizeof line, answers) && *line != '\n';
         count++) {
        out[count].seconds = strtod(line, &name);
        (void)snprintf(out[count].name, sizeof out[count].name, "%.*s",
                       (int)strcspn(name + 1, "\n"), name + 1);
    }
    return count;
}

void peers_stop(void)
{
    (void)fclose(answers);
    if (python)
        waitpid(python, NULL, 0);
}
