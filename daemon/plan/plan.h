/* plan/plan.h: the steps for one window, kept to serve every window with the same key. */
#pragma once

#include "ir/batch.h"
#include "plan/key.h"

struct plan {
    struct batch *steps; /* never run; its uses give numbers for buffers */
    int base_count;
    struct planned_base {
        int64_t origin;
        bool anchored; /* the steps hold only for this origin */
    } *bases;
};

/* Takes over a batch that has nothing but the steps for the key's window. */
struct plan plan_keep(struct batch *steps, const struct key *key);
bool plan_fits(const struct plan *plan, const struct key *key);
/* Appends the steps to a batch, for the key's buffers, origins and scalars. */
void plan_replay(const struct plan *plan, const struct key *key, struct batch *batch);
void plan_destroy(struct plan *plan);
