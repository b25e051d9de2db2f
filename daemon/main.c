/* main.c: strided's command line. */
#include <ctype.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ir/host.h"
#include "session/worker.h"
#include "supervisor/supervisor.h"

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: strided [OPTION]...\n"
    "Computes on arrays for clients of libstride.\n"
    "\n"
    "  --listen unix:PATH    a socket to serve; may be repeated\n"
    "                        (default: unix:" SYSTEM_SOCKET ")\n"
    "  --memory-limit SIZE   the most to allocate on each device, such as 512M or 8G\n"
    "                        (default: 95% of a GPU's memory, 75% of a CPU device's)\n"
    "  --dump-kernels DIR    write the source of each generated kernel to DIR\n"
    "  --help, --version\n";

struct arguments {
    struct sockaddr_un addresses[MAX_LISTENERS];
    int address_count;
    bool is_worker;
    struct worker_options worker;
};

static int parse_size(const char *text, uint64_t *out, struct error *err)
{
    static const char units[] = "KMGT";
    char *end;
    double value = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value *= (double)(UINT64_C(1) << 10 * (unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    end += toupper((unsigned char)*end) == 'B';
    if (*end || !(value >= 1 && value < 0x1p63))
        return fail(err, ERR(VALUE),
                    "--memory-limit takes a size such as 512M or 8G, not \"%.100s\"", text);
    *out = (uint64_t)value;
    return 0;
}

static int add_address(struct arguments *arguments, const char *url, struct error *err)
{
    if (arguments->address_count == MAX_LISTENERS)
        return fail(err, ERR(RANGE), "at most %d addresses can be served", MAX_LISTENERS);
    return address_parse(url, &arguments->addresses[arguments->address_count++], err);
}

static int parse(int argc, char **argv, struct arguments *out, struct error *err)
{
    static const struct option options[] = {{"listen", required_argument, NULL, 'l'},
                                            {"memory-limit", required_argument, NULL, 'm'},
                                            {"dump-kernels", required_argument, NULL, 'd'},
                                            {"worker", no_argument, NULL, 'w'},
                                            {"private", no_argument, NULL, 'p'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    int rc = 0;
    for (int option; !rc && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'l':
            rc = add_address(out, optarg, err);
            break;
        case 'm':
            rc = parse_size(optarg, &out->worker.memory_limit, err);
            break;
        case 'd':
            out->worker.source_folder = optarg;
            break;
        case 'p':
        case 'w':
            out->is_worker = true;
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
    return rc || out->address_count ? rc : add_address(out, "unix:" SYSTEM_SOCKET, err);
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

int main(int argc, char **argv)
{
    static struct arguments arguments;
    struct error err;
    if (parse(argc, argv, &arguments, &err)) {
        (void)fprintf(stderr, "strided: %s\n", err.message);
        return EXIT_USAGE;
    }
    (void)signal(SIGPIPE, SIG_IGN);
    open_standard_streams();
    allow_many_descriptors();
    if (arguments.is_worker)
        return worker_run(&arguments.worker);

    char **worker_arguments = must(calloc((size_t)argc + 2, sizeof *worker_arguments));
    worker_arguments[0] = argv[0];
    worker_arguments[1] = "--worker";
    memcpy(worker_arguments + 2, argv + 1, (size_t)(argc - 1) * sizeof *argv);
    int status = supervisor_run(arguments.addresses, arguments.address_count, worker_arguments);
    free(worker_arguments);
    return status;
}
