/* programs/program.h: a random program, run on a model and on two sessions at once. */
#pragma once

#include "tests/support/fixture.h"
#include "tests/support/model.h"

enum { FUSED, UNFUSED, SESSIONS };
/* Operations that make an array bigger are left out past USUAL_COUNT elements. */
enum { MAX_LIVE = 12, USUAL_COUNT = 6000, MAX_COUNT = 150000 };

struct value {
    struct model model;
    stride_array arrays[SESSIONS];
};

struct program {
    stride_session *sessions[SESSIONS];
    const char *target;
    uint64_t seed, random;
    int step;
    int round;   /* of the same program with other scalars, which takes the plans of the last */
    bool shifts; /* each round moves its arrays within their bases too */
    bool large;  /* it starts from arrays for which a CPU tailors its kernels */
    enum procedures { NO_PROCEDURES, INTERPRETED_PROCEDURES, ALL_PROCEDURES } procedures;
    stride_type types[2]; /* that it mostly uses */
    struct value live[MAX_LIVE];
    int live_count;
};

/* Runs the statement for each session; `s` is its number. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): s is declared. */
#define IN_BOTH(s) for (int s = 0; (s) < SESSIONS; (s)++)

/* A passing cr_assert costs a message to the runner. */
#define require(p, problem)                                                               \
    do {                                                                                  \
        const char *problem_ = (problem);                                                 \
        if (problem_)                                                                     \
            cr_assert_fail("on %s, seed %llu, step %d, line %d: %s", (p)->target,         \
                           (unsigned long long)(p)->seed, (p)->step, __LINE__, problem_); \
    } while (0)

static inline int64_t pick(struct program *p, int64_t bound)
{
    return random_below(&p->random, bound);
}

/* These make values that the current step's scope owns. */

/* Gives the value a model with the layout of its arrays. */
void value_describe(struct program *p, struct value *value, stride_type type,
                    const stride_list *shape);
struct value value_upload(struct program *p, stride_list shape);
/* A view of a live value that broadcasts to the shape, or has exactly it; or else a new array. */
struct value value_partner(struct program *p, const stride_list *shape, bool exactly);
/* Any view of x, or a copy where reshape needs one. */
struct value view_any(struct program *p, const struct value *x);
/* A view of x that broadcasts to the shape, or has exactly it. False if none was found. */
bool view_shaped(struct program *p, const struct value *x, const stride_list *shape, bool exactly,
                 struct value *out);
struct value view_rolled(struct program *p, const struct value *x);
struct value procedure_compute(struct program *p, const struct value *x);
/* Writes to the target with a user's kernel. False if none suits. */
bool procedure_assign(struct program *p, const struct value *target, const struct value *source);
