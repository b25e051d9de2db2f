/* main.c: strided's command line. The supervisor starts its children with options of their own. */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "backend/trial.h"
#include "gateway/gateway.h"
#include "ir/account.h"
#include "session/worker.h"
#include "supervisor/supervisor.h"

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: strided [OPTION]...\n"
    "Computes on arrays for clients of libstride.\n"
    "\n"
    "  --listen ADDRESS      unix:PATH or tcp:HOST:PORT; may be repeated\n"
    "                        (default: unix:" SYSTEM_SOCKET ")\n"
    "  --config FILE         tenants' limits and other settings; SIGHUP reads it again\n"
    "  --check-config        check that file (default: " SYSTEM_CONFIG "),\n"
    "                        print what it means, and exit\n"
    "  --memory-limit SIZE   the most that a tenant allocates on each device, such as 8G or 50%\n"
    "  --dump-kernels DIR    write the source of each generated kernel to DIR\n"
    "  --help, --version\n";

enum role { SUPERVISOR, CHECKER, PRIVATE, WORKER, GATEWAY, PROBE };

static int parse(int argc, char **argv, struct invocation *out, int *role, struct error *err)
{
    const struct option options[] = {{"listen", required_argument, NULL, 'l'},
                                     {"config", required_argument, NULL, 'c'},
                                     {"memory-limit", required_argument, NULL, 'm'},
                                     {"dump-kernels", required_argument, NULL, 'd'},
                                     {"check-config", no_argument, role, CHECKER},
                                     {"private", no_argument, role, PRIVATE},
                                     {"worker", no_argument, role, WORKER},
                                     {"gateway", no_argument, role, GATEWAY},
                                     {"probe", no_argument, role, PROBE},
                                     {"help", no_argument, NULL, 'h'},
                                     {"version", no_argument, NULL, 'v'},
                                     {}};
    int rc = 0;
    for (int option; !rc && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 0:
            break;
        case 'l':
            rc = config_add_address(&out->listen, optarg, err);
            break;
        case 'c':
            out->config = optarg;
            break;
        case 'm':
            rc = config_parse_amount(optarg, &out->memory_limit, err)
                     ? error_prefix(err, "--memory-limit")
                     : 0;
            break;
        case 'd':
            out->source_folder = optarg;
            break;
        case 'h':
        case 'v':
            exit(fputs(option == 'h' ? usage : "strided " STRIDED_RELEASE "\n", stdout) < 0);
        default:
            return fail(err, ERR(VALUE), "see strided --help");
        }
    }
    if (!rc && optind < argc)
        return fail(err, ERR(VALUE), "unexpected argument \"%.100s\"; see strided --help",
                    argv[optind]);
    return rc;
}

/* Each session takes a descriptor, and the usual soft limit is 1024. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_NOFILE, &limit)) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* Otherwise a socket would take a closed stream's number, and get the log. */
static void open_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            exit(EXIT_FAILURE);
}

static int run_private(const struct invocation *invocation)
{
    struct config config = config_default(false);
    struct order setup = {.limits = config.defaults, .account.uid = geteuid()};
    memcpy(setup.account.state, config.setup.state, FOLDER_SIZE);
    return worker_run(&setup, -1, invocation->source_folder);
}

static int run_probe(void)
{
    static struct devices devices;
    devices_find(&devices);
    for (struct device *device = devices.list; device < devices.list + devices.count; device++) {
        trial_run(device);
        (void)send(WORKER_FD, &device->info, sizeof device->info, MSG_NOSIGNAL);
    }
    return EXIT_SUCCESS;
}

/* When the node runs out of memory, a worker should go before the supervisor does. */
static void offer_to_die_first(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        (void)fputs("500", file);
        (void)fclose(file);
    }
}

static int run_child(enum role role, const struct invocation *invocation)
{
    struct order setup;
    int board;
    if (role == WORKER)
        offer_to_die_first();
    account_await(&setup, &board);
    /* Changing user hides a process from its own account, and from itself in /proc, which drivers
     * read. The gateway has the keys, so it stays hidden. */
    prctl(PR_SET_DUMPABLE, role != GATEWAY);
    prctl(PR_SET_NAME, role == WORKER    ? "strided-worker"
                       : role == GATEWAY ? "strided-gateway"
                                         : "strided-probe");
    return role == WORKER    ? worker_run(&setup, board, invocation->source_folder)
           : role == GATEWAY ? gateway_run()
                             : run_probe();
}

int main(int argc, char **argv)
{
    static struct invocation invocation;
    struct error err;
    int role = SUPERVISOR;
    invocation.program = argv[0];
    if (parse(argc, argv, &invocation, &role, &err))
        errx(EXIT_USAGE, "%s", err.message);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* OpenBLAS's idle threads would otherwise spin for 2^26 cycles, on the cores that kernels need.
     */
    setenv("OPENBLAS_THREAD_TIMEOUT", "18", false);
    open_standard_streams();
    allow_many_descriptors();
    switch (role) {
    case SUPERVISOR:
        return supervisor_run(&invocation);
    case CHECKER:
        return supervisor_check_config(&invocation);
    case PRIVATE:
        return run_private(&invocation);
    default:
        return run_child(role, &invocation);
    }
}
