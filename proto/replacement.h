/* proto/replacement.h: a file that takes the place of another only when it is whole and on disk. */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "proto/error.h"

/* Starts the name of one that is being written, before its writer's process id. Its writer holds a
 * lock on it. */
#define REPLACEMENT_PREFIX ".stride-"

struct replacement {
    char path[PATH_MAX], temporary[PATH_MAX + 64];
    FILE *file;
};

/* The mode is for a file that does not exist yet. */
int replacement_begin(struct replacement *out, const char *path, mode_t mode, struct error *err);
/* Closes the file. Unless it is complete, it is discarded. */
int replacement_end(struct replacement *replacement, bool complete, struct error *err);
/* Makes the creation or removal of a file last through a power cut, where the file system can. */
void replacement_sync_folder(const char *path);
