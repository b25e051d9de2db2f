/* ops/record.h: writes job records, as kernels/job.h declares them. */
#pragma once

#include "ops/space.h"

/* Where the parts of one record lie. */
struct record {
    struct launch *launch;
    const struct formula *formula;
    void *plan;
    uint64_t *shape, *strides, *words;
};

/* Gives a launch the finished formula as its recipe, and room for a table. */
void record_begin(struct launch *launch, struct arena *arena, struct formula *formula,
                  char *(*render)(const void *formula), size_t plan_size, int max_records);
/* Puts a script, and source of our own or NULL, behind a recipe's bytes. */
void record_append_script(struct recipe *recipe, struct arena *arena, const struct script *script,
                          const char *definitions);
/* Finds them again. */
struct script record_script(const void *appended, const char **definitions);
/* Appends a record that is zero but for its plan, its shape and its count of groups. A shape with
 * too few axes gets leading ones. */
struct record record_add(struct launch *launch, const void *plan, size_t plan_size,
                         const struct view *shape, int64_t groups);
/* Fills in the walks, the operands and the scalars, and sets the work of the flat's step. */
void record_fill(const struct record *record, const struct flat *flat, const struct space *space);
/* Makes a word of the record the address of a byte in the memory of one of the step's uses. */
void record_address(const struct record *record, uint64_t *word, int use, int64_t byte);
/* Puts a scalar in the table, and returns how many words it takes. */
int record_scalar(struct launch *launch, uint64_t *word, const struct source *scalar);
/* Enough to even out the cores. */
enum { CPU_GROUPS_PER_UNIT = 128 };
/* How many groups a CPU's job should have, if its work would pay for `worthwhile`. */
int64_t record_cpu_groups(int64_t worthwhile, int units, int most_per_unit);
/* How many lanes a GPU thread should have: enough loads in flight, without spilling registers. */
int record_gpu_lanes(const struct formula *formula);
