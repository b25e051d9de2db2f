/* lib/array.h: what a stride_array stands for, and the bases behind views. */
#pragma once

#include "lib/session.h"
#include "proto/view.h"

struct array {
    TAILQ_ENTRY(array) link; /* among the live, oldest first; or among the spare */
    uint32_t slot, generation;
    uint32_t base;           /* its handle in the protocol. A failed view keeps it; else 0. */
    struct failure *failure; /* held */
    struct view view;
};

struct arrays *arrays_new(void);
void arrays_free(struct arrays *arrays);

/* That of the first array which has one, or the dead session. */
stride_session *array_session(const stride_array *arrays, int count);
/* Returns why x cannot be used in the session, or NULL. Sets *out unless the handle is stale or the
 * session dead. */
struct failure *array_find(stride_session *session, stride_array x, const char *name,
                           const struct array **out);
/* NULL unless x is a live handle of the session. */
const struct array *array_get(stride_session *session, stride_array x);
/* The failure that x carries, if it is a live handle of the session that has one. */
struct failure *array_failure(stride_session *session, stride_array x);
/* Holds the base. */
stride_array array_new(stride_session *session, uint32_t base, const struct view *view);
/* base is 0, or the one that a write through the handle was meant for. */
stride_array array_failed(stride_session *session, struct failure *failure, uint32_t base);
/* A failed handle for a new error. */
stride_array array_refuse(stride_session *session, const char *name, struct error *error);
/* Has the daemon mark what a refused write was meant for; target is NULL if that is unknown. */
stride_status array_fail_write(stride_session *session, const struct array *target,
                               struct failure *failure);
/* Frees what a scope owns, but for count handles. */
void array_end_scope(stride_scope scope, const stride_array *kept, int count);

/* Picks a handle for a base of count elements, which array_new must then be given. */
struct failure *array_new_base(stride_session *session, const char *name, int64_t count,
                               uint32_t *base);
int64_t array_base_count(const stride_session *session, uint32_t base);
/* For a base from array_new_base that has turned out to be a kept array. */
void array_settle_kept(stride_session *session, uint32_t base, int64_t count);
bool array_base_is_kept(const stride_session *session, uint32_t base);
