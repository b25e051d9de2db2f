/* stridectl/main.c: stridectl's command line. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "stridectl/control.h"
#include "stridectl/doctor.h"
#include "stridectl/kept.h"
#include "stridectl/status.h"

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: stridectl COMMAND\n"
    "Talks to the daemon that STRIDE_URL names.\n"
    "\n"
    "  doctor                   says which devices work, and why the others do not\n"
    "  status [--json]          shows devices, tenants and sessions\n"
    "  top [--json]             the same each second, with rates\n"
    "  kill SESSION             ends a session\n"
    "  kill --tenant NAME       kills a tenant's worker, with all its sessions\n"
    "  drain [--now]            refuses new sessions, and waits until no device is open\n"
    "  resume                   takes sessions again\n"
    "  key add TENANT FILE [--expires TIME]\n"
    "                           writes a new key for remote clients to FILE\n"
    "  key ls [--json]\n"
    "  key rm KEY               removes a key, and ends its sessions\n"
    "  put NAME FILE            keeps the array in a .npy file\n"
    "  get NAME FILE            writes a kept array to a .npy file\n"
    "  ls [--json]              lists your kept arrays\n"
    "  rm NAME\n"
    "  --help, --version\n";

enum option_bit { JSON = 1, NOW = 2, TENANT = 4, EXPIRES = 8, HELP = 16, VERSION = 32 };

static struct {
    char **words;
    int count, options;
    const char *expires;
} given;

/* The name has one word or two. */
static bool is(const char *first, const char *second, int operands, int options)
{
    return given.count == 1 + !!second + operands && !strcmp(given.words[0], first) &&
           (!second || !strcmp(given.words[1], second)) && !(given.options & ~options);
}

static int run(void)
{
    char **words = given.words;
    bool json = given.options & JSON;
    if (given.options & (HELP | VERSION))
        return fputs(given.options & HELP ? usage : "stridectl " STRIDED_RELEASE "\n", stdout) < 0;
    if (is("doctor", NULL, 0, 0))
        return doctor_run();
    if (is("status", NULL, 0, JSON))
        return status_show(json);
    if (is("top", NULL, 0, JSON))
        status_top(json);
    if (is("kill", NULL, 1, TENANT))
        return control_kill(words[1], given.options);
    if (is("drain", NULL, 0, NOW))
        return control_drain(given.options);
    if (is("resume", NULL, 0, 0))
        return control_resume();
    if (is("key", "add", 2, EXPIRES))
        return control_add_key(words[2], words[3], given.expires);
    if (is("key", "ls", 0, JSON))
        return control_list_keys(json);
    if (is("key", "rm", 1, 0))
        return control_remove_key(words[2]);
    if (is("put", NULL, 2, 0))
        return kept_put(words[1], words[2]);
    if (is("get", NULL, 2, 0))
        return kept_get(words[1], words[2]);
    if (is("ls", NULL, 0, JSON))
        return kept_list(json);
    if (is("rm", NULL, 1, 0))
        return kept_remove(words[1]);
    (void)fputs(usage, stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, JSON},
                                            {"now", no_argument, NULL, NOW},
                                            {"tenant", no_argument, NULL, TENANT},
                                            {"expires", required_argument, NULL, EXPIRES},
                                            {"help", no_argument, NULL, HELP},
                                            {"version", no_argument, NULL, VERSION},
                                            {}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?')
            return EXIT_USAGE;
        given.options |= option == 'h' ? HELP : option;
        given.expires = option == EXPIRES ? optarg : given.expires;
    }
    given.words = argv + optind;
    given.count = argc - optind;
    return run();
}
