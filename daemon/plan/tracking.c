/* plan/tracking.c: what the instructions after a point in the window need from each buffer. */
#include "plan/tracking.h"

#include <limits.h>

#include "proto/overlap.h"

/* Past these the planner assumes the worst, which keeps it linear in the window. */
enum { MAX_OPEN_LOADS = 2 * MAX_LOADS, MAX_WRITES_SCANNED = 16 };

struct tracking *tracking_of(struct tracker *tracker, struct buffer *buffer)
{
    if (!buffer->tracking) {
        struct tracking *tracking = ARENA_ARRAY(tracker->arena, struct tracking, 1);
        memset(tracking, 0, offsetof(struct tracking, killed));
        tracking->next = tracker->all;
        tracking->buffer = buffer;
        tracking->needed = true;
        tracking->first_read = INT_MAX;
        tracker->all = buffer->tracking = tracking;
    }
    return buffer->tracking;
}

void tracking_end(struct tracker *tracker)
{
    for (struct tracking *tracking = tracker->all; tracking; tracking = tracking->next)
        tracking->buffer->tracking = NULL;
}

struct term *tracking_find_load(const struct job *job, const struct access *access)
{
    struct term *load = access->buffer->tracking->open;
    while (load && (load->job != job || load->access.walk != access->walk ||
                    load->access.offset != access->offset))
        load = load->next_load;
    return load;
}

static void note_read(struct tracking *tracking, int position, bool reads_older)
{
    if (position < tracking->first_read)
        tracking->first_read = position;
    tracking->mark_matters = true;
    if (reads_older) {
        tracking->needed = true;
        tracking->has_killed = false;
    }
}

void tracking_add_read(struct tracking *tracking, int position)
{
    note_read(tracking, position, true);
}

void tracking_close_load(struct term *load, const struct view *stored)
{
    struct buffer *buffer = load->access.buffer;
    struct view hull;
    access_hull(&load->access, &hull);
    note_read(buffer->tracking, load->job->position,
              !stored || !(buffer_is_covered(buffer, stored) || overlap_contains(stored, &hull)));
}

void tracking_open_load(struct term *load)
{
    struct tracking *tracking = load->access.buffer->tracking;
    if (tracking->open_count == MAX_OPEN_LOADS) {
        for (struct term *old = tracking->open; old; old = old->next_load)
            tracking_close_load(old, NULL);
        tracking->open = NULL;
        tracking->open_count = 0;
    }
    load->next_load = tracking->open;
    tracking->open = load;
    tracking->open_count++;
}

struct term *tracking_take_loads(struct tracking *tracking, const struct view *view)
{
    struct term *taken = NULL;
    bool all = buffer_is_covered(tracking->buffer, view);
    for (struct term **link = &tracking->open; *link;) {
        struct term *load = *link;
        struct view hull;
        if (!all)
            access_hull(&load->access, &hull);
        if (!all && overlap_none(&hull, view)) {
            link = &load->next_load;
            continue;
        }
        *link = load->next_load;
        load->next_load = taken;
        taken = load;
        tracking->open_count--;
    }
    return taken;
}

bool tracking_needs(const struct tracking *tracking, const struct view *view, bool creates)
{
    bool clears_mark = !creates && buffer_is_covered(tracking->buffer, view);
    if (clears_mark)
        return tracking->needed || tracking->mark_matters;
    return tracking->needed && !(tracking->has_killed && overlap_contains(&tracking->killed, view));
}

void tracking_add_write(struct tracker *tracker, struct tracking *tracking,
                        const struct view *replaced, const struct job *job,
                        const struct output *output)
{
    struct planned_write *write = ARENA_ARRAY(tracker->arena, struct planned_write, 1);
    *write = (struct planned_write){tracking->writes, job, output};
    tracking->writes = write;

    if (!replaced) {
        tracking->needed = tracking->mark_matters = true;
        tracking->has_killed = false;
        return;
    }
    bool whole = buffer_is_covered(tracking->buffer, replaced);
    tracking->mark_matters = !whole;
    if (whole)
        tracking->needed = tracking->has_killed = false;
    else if (!tracking->has_killed || !overlap_join(&tracking->killed, replaced))
        view_copy(&tracking->killed, replaced);
    tracking->has_killed = !whole;
}

/* Each element is read before it is written, by the same thread. */
static bool is_in_place(const struct output *output, const struct path *path)
{
    struct view written;
    access_hull(&output->access, &written);
    return !path->wrapped && view_equal(&written, &path->hull);
}

bool tracking_can_load(const struct job *job, const struct buffer *buffer, const struct path *path)
{
    int scanned = 0;
    for (const struct planned_write *write = buffer->tracking->writes;
         write && write->job->position <= job->position; write = write->later) {
        const struct output *output = write->output;
        if (!output || !path || ++scanned > MAX_WRITES_SCANNED)
            return false;
        if (write->job == job && (output->renewable || is_in_place(output, path)))
            continue;
        if (!overlap_none(&output->instruction->view, &path->hull))
            return false;
    }
    return true;
}

bool tracking_can_delay(const struct job *job, const struct buffer *buffer)
{
    const struct tracking *tracking = buffer->tracking;
    return job->position < tracking->first_read &&
           (!tracking->writes || job->position < tracking->writes->job->position);
}
