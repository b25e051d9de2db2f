/* plan/fuse.h: turns a window of instructions into jobs. Needs no device. */
#pragma once

#include "ir/job.h"
#include "plan/window.h"

/* Plans the first count instructions, and returns their jobs in running order. The jobs live in
 * the arena and point into the window. If fused is false, each instruction is a job. */
struct job *fuse(const struct window *window, int count, bool fused, struct arena *arena);
