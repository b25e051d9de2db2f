/* support/daemon.h: daemons for tests, each on a socket in a folder of its own. */
#pragma once

#include <sys/types.h>

/* Accounts that have only numbers. */
enum { ALICE = 61001, BOB = 61002 };

struct daemon {
    pid_t pid;
    char folder[64], url[100], log[100];
};

/* A path from the build's root, such as "bin/strided". It lasts until the next call. */
const char *built(const char *path);
/* Starts a built program and waits until it listens. The arguments and the settings, which are
 * "NAME=value", each end with NULL or are NULL. Ends the process if it cannot. */
void daemon_start(struct daemon *daemon, const char *program, const char *const *arguments,
                  const char *const *settings);
/* Whether the log holds the text. */
bool daemon_logged(const struct daemon *daemon, const char *text);
int daemon_count_logged(const struct daemon *daemon, const char *text);
/* Of the first address that it logged with "tcp:" or "http://". */
int daemon_port(const struct daemon *daemon, const char *scheme);
/* Writes a key to a file in its folder, and returns the tenant: ALICE for root, else the caller. */
const char *daemon_add_key(const struct daemon *daemon, char *path, size_t size);
void daemon_print_log(const struct daemon *daemon);
/* Removes its folder too. Unless it ended with status 0, prints its log and returns false. */
bool daemon_stop(struct daemon *daemon);
/* Accepts a folder that does not exist. */
void remove_folder(const char *path);
