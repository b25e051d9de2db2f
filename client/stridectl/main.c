/* stridectl/main.c: stridectl's command line. */
#include <stdio.h>
#include <string.h>

#include "proto/address.h"
#include "stridectl/doctor.h"

enum { EXIT_USAGE = 2 };

static const char usage[] = "Usage: stridectl COMMAND\n"
                            "Talks to the daemon that STRIDE_URL names.\n"
                            "\n"
                            "  doctor   says which devices work, and why the others do not\n"
                            "  --help, --version\n";

int main(int argc, char **argv)
{
    const char *command = argc == 2 ? argv[1] : "";
    if (!strcmp(command, "doctor"))
        return doctor_run();
    if (!strcmp(command, "--version"))
        return puts("stridectl " STRIDED_RELEASE) < 0;
    if (!strcmp(command, "--help") || !strcmp(command, "-h"))
        return fputs(usage, stdout) < 0;
    (void)fputs(usage, stderr);
    return EXIT_USAGE;
}
