/* queue/programs.h: a device's compiled programs, by recipe. Queue thread only; the compiling
 * happens on others. */
#pragma once

#include "backend/devices.h"

struct programs;

struct programs_options {
    const struct backend *backend;
    struct driver *driver;
    const char *source_folder; /* NULL, or where each source is also written */
    /* Called on a compiling thread whenever a program is done. */
    void (*on_done)(void *argument);
    void *argument;
};

struct programs *programs_new(const struct programs_options *options);
/* No program may be held. Waits for compiles that have begun. */
void programs_free(struct programs *programs);

/* Holds the recipe's program, and sets *is_new if that starts a compile. */
struct program *programs_hold(struct programs *programs, const struct recipe *recipe, bool *is_new);
/* Accepts NULL. The holder's launches must have ended. */
void programs_drop(struct programs *programs, struct program *program);

bool program_is_done(const struct program *program);
/* For a program that is done: its kernel, or why it has none. */
int program_kernel(const struct program *program, struct kernel **out, struct error *err);
