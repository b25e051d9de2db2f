/* queue/turns.h: chooses whose steps go to the device next. Queue thread only.
 *
 * A *light* turn takes small steps from every session that has some, so that they share launches. A
 * *heavy* turn takes one session's steps, starting with a large one. Each ends at a fraction of a
 * millisecond's work, or after one step that is longer. A very long launch goes in slices. */
#pragma once

#include "proto/slots.h"
#include "queue/issue.h"
#include "queue/marks.h"

struct stream {
    atomic_bool abandoned;
    atomic_uint cancels;
    unsigned cancels_done;
    bool unbatched;
    TAILQ_ENTRY(stream) link; /* among the busy, if it has batches */
    struct batches batches;   /* not yet wholly issued */
    bool begun;               /* the first batch, whose next step is `step` */
    struct step *step;
    struct issuing issuing;
    uint64_t fence; /* the one after its latest work; they count from 1 */
    struct marks marks;
    struct counters totals;
    void *pinned[SLOT_COUNT];
};

struct turns {
    struct bundles bundles;
    TAILQ_HEAD(, stream) busy;
    int busy_count;
    /* Heavy turns to go before the small jobs of another session are no longer expected. */
    int courtesy;
    uintptr_t last_heavy, last_light; /* streams, which may have gone */
    bool device_lost;                 /* so all steps are skipped */
};

enum weight { LIGHT, HEAVY };

void turns_init(struct turns *turns, struct pool *pool);
void turns_add(struct turns *turns, struct batch *batch);
/* Takes a turn, and appends the batches that it has finished issuing. If it gives the device work
 * for a stream, that stream's fence becomes the given one. Returns whether any stream has moved on.
 */
bool turns_take(struct turns *turns, enum weight weight, uint64_t fence, struct batches *issued,
                bool *worked);
