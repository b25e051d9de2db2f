/* ops/lines.h: what scans and tridiagonal systems share: a job that runs along one axis, with its
 * inputs fused in. See struct lines_plan and kernels/lines.h. */
#pragma once

#include "ops/family.h"
#include "ops/record.h"
#include "ops/render.h"

struct lines {
    const struct lowering *lowering;
    struct lines_plan plan;
    bool along;
    int axis, order[MAX_RANK]; /* of the root's axes, as they run */
    int scratch, status;       /* uses, or -1 */
    int64_t status_offset;
    bool streams;
    struct flat flat;
    struct space space;
};

/* Sets the plan's lines and length, and makes the first launch's step. The job runs across lines if
 * at least `least_across` lie side by side in memory, or if `few_across` and all of them do. */
void lines_begin(struct lines *lines, struct job *job, const struct lowering *lowering,
                 int64_t least_across, bool few_across);
/* Call once the formula has its lanes. The job cuts its space as space_describe says. */
void lines_describe(struct lines *lines, int64_t period);
void lines_add_scratch(struct lines *lines, int64_t bytes);
/* For the launch that is next to be finished. */
void lines_add_check(struct lines *lines,
                     int (*explain)(void *context, const int64_t *status, struct error *err),
                     void *context);
/* Finishes a launch with the plan as it stands. lines_render will write the definitions. */
void lines_launch(struct lines *lines, int64_t groups, char *(*render)(const void *recipe),
                  const char *definitions, const struct script *script);
/* Starts another launch, which needs the one before it. */
void lines_continue(struct lines *lines);

/* As render_begin. *script is what lines_launch was given. */
FILE *lines_render(struct rendering *rendering, const struct formula *formula,
                   struct script *script);
