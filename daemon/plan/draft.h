/* plan/draft.h: builds a job's expressions, within its limits. */
#pragma once

#include "ir/job.h"

/* A job with the root's sources as its inputs, and no output. */
struct job *draft_job(struct arena *arena, const struct instruction *root, int position);
/* Gives the job of a procedure that fuses a term for each operand, but for the outputs in
 * `dropped`. */
void draft_operands(struct arena *arena, struct job *job, uint32_t dropped);
/* Whether the job has room for `copies` more of the instruction, whose sources take these paths:
 * MAX_OPERANDS for each copy. */
bool draft_has_room(const struct job *job, const struct instruction *instruction,
                    const struct path *paths, int copies);
/* Whether the job is small enough to take on unrelated work. */
bool draft_is_light(const struct job *job);
/* The value of an element-wise instruction whose sources take these paths. Its loads are open. */
struct term *draft_value(struct arena *arena, struct job *job,
                         const struct instruction *instruction,
                         const struct path paths[MAX_OPERANDS]);
/* The value of the job's root, from its inputs. */
struct term *draft_root_value(struct arena *arena, struct job *job);
/* Makes a load stand for a value that the instruction computes. */
void draft_replace(struct term *load, struct term *value, const struct instruction *instruction);
/* The job stores value in the instruction's target, through a view of the job's shape. */
struct output *draft_output(struct arena *arena, struct job *job,
                            const struct instruction *instruction, const struct view *view,
                            struct term *value);
