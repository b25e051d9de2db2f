/* plan/tracking.h: what the instructions after a point in the window need from each buffer.
 *
 * The planner walks its window backwards. A load is *open* while the instruction that produces its
 * elements has yet to be met, and so could still be computed in its place. */
#pragma once

#include "ir/job.h"

struct planned_write {
    struct planned_write *later;
    const struct job *job;
    const struct output *output; /* NULL if the job's root writes the buffer itself */
};

struct tracking {
    struct tracking *next;
    struct buffer *buffer;
    bool freed, created; /* within the window */
    bool needed;         /* a closed load or a later window reads its memory, outside `killed` */
    bool mark_matters;   /* something later depends on whether it is marked */
    bool has_killed;
    int cost;       /* to compute an element of its latest write, in the forward pass */
    int first_read; /* the position of the earliest job with a closed load */
    int open_count;
    struct term *open;
    struct planned_write *writes; /* earliest first */
    struct view killed;           /* overwritten before anything reads it */
};

struct tracker {
    struct arena *arena;
    struct tracking *all;
};

/* Starts tracking the buffer, if nothing does yet. */
struct tracking *tracking_of(struct tracker *tracker, struct buffer *buffer);
void tracking_end(struct tracker *tracker);

/* The job's open load with this access, or NULL. */
struct term *tracking_find_load(const struct job *job, const struct access *access);
void tracking_open_load(struct term *load);
/* Removes the open loads that may overlap the view, and returns them as a list. */
struct term *tracking_take_loads(struct tracking *tracking, const struct view *view);
/* Settles that a load, taken from the list, reads what was stored in a view, and perhaps older
 * elements too. The view is NULL if nothing is known. */
void tracking_close_load(struct term *load, const struct view *stored);
/* Records that the job at a position reads a buffer's memory, anywhere. */
void tracking_add_read(struct tracking *tracking, int position);

/* Whether memory must hold what is written to a view, whatever becomes of the open loads. */
bool tracking_needs(const struct tracking *tracking, const struct view *view, bool creates);
/* Records that a job writes a buffer. It replaces every element of a view, unless that is NULL. */
void tracking_add_write(struct tracker *tracker, struct tracking *tracking,
                        const struct view *replaced, const struct job *job,
                        const struct output *output);
/* Whether the job, where it runs, would see what the path's elements hold at this point. A path
 * of NULL stands for any. */
bool tracking_can_load(const struct job *job, const struct buffer *buffer, const struct path *path);
/* Whether a write to the buffer can wait for the job, as far as closed loads and writes go. */
bool tracking_can_delay(const struct job *job, const struct buffer *buffer);
