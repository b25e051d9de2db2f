/* ops/family.c: the table of families. */
#include "ops/family.h"

static void lower_failure(struct job *job, const struct lowering *lowering)
{
    struct step *step = batch_add_step(lowering->batch, STEP_FAIL, job->root->name, 1);
    step_add_use(step, job->root->target, USE_MARK, false);
    step->failure = failure_hold(job->root->failure);
}

static const struct family fail_family = {.can_fail = true, .lower = lower_failure};

const struct family *family_of(const struct instruction *instruction)
{
    static const struct family *const families[] = {
        [FAMILY_MAP] = &map_family,           [FAMILY_CHECKED_MAP] = &checked_map_family,
        [FAMILY_REDUCE] = &reduce_family,     [FAMILY_FAIL] = &fail_family,
        [FAMILY_SCAN] = &scan_family,         [FAMILY_TRIDIAGONAL] = &tridiagonal_family,
        [FAMILY_KERNEL] = &kernel_family,     [FAMILY_SORT] = &sort_family,
        [FAMILY_SPARSE] = &sparse_family,     [FAMILY_SELECT] = &select_family,
        [FAMILY_PRODUCTS] = &products_family, [FAMILY_ROUTINE] = &routine_family,
    };
    return families[instruction->family];
}
