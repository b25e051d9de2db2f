/* lib/array.c: handles, the scopes that own them, and the bases behind them. */
#include "lib/array.h"

#include <stdlib.h>

#include "lib/outbox.h"
#include "lib/values.h"

struct base {
    int64_t count;
    uint32_t views, next_spare;
    bool kept;
};

TAILQ_HEAD(array_list, array);

/* Slots and handles count from 1. */
struct arrays {
    struct array **slots;
    struct base *bases;
    uint32_t slot_count, base_count, spare_base;
    struct array_list live, spare;
};

struct arrays *arrays_new(void)
{
    struct arrays *arrays = calloc(1, sizeof *arrays);
    if (arrays) {
        TAILQ_INIT(&arrays->live);
        TAILQ_INIT(&arrays->spare);
    }
    return arrays;
}

void arrays_free(struct arrays *arrays)
{
    if (!arrays)
        return;
    for (uint32_t i = 0; i < arrays->slot_count; i++) {
        failure_drop(arrays->slots[i]->failure);
        free(arrays->slots[i]);
    }
    free(arrays->slots);
    free(arrays->bases);
    free(arrays);
}

/* The table with room for one more than count. It doubles at each power of two. */
static void *extend(stride_session *session, void *table, uint32_t count, size_t size)
{
    return count & (count - 1)
               ? table
               : session_needs(session, reallocarray(table, count ? 2 * (size_t)count : 1, size));
}

struct failure *array_new_base(stride_session *session, const char *name, int64_t count,
                               uint32_t *base)
{
    struct arrays *arrays = session->arrays;
    struct error err;
    if (session_death(session))
        return &session->death;
    if (arrays->spare_base) {
        *base = arrays->spare_base;
        arrays->spare_base = arrays->bases[*base - 1].next_spare;
    } else if (arrays->base_count == MAX_HANDLES) {
        error_set(&err, ERR(RANGE), "a session can hold %d arrays; free some, or use scopes",
                  MAX_HANDLES);
        return session_raise(session, name, &err);
    } else {
        struct base *bases = extend(session, arrays->bases, arrays->base_count, sizeof *bases);
        if (!bases)
            return &session->death;
        arrays->bases = bases;
        *base = ++arrays->base_count;
    }
    arrays->bases[*base - 1] = (struct base){.count = count};
    return NULL;
}

int64_t array_base_count(const stride_session *session, uint32_t base)
{
    return session->arrays->bases[base - 1].count;
}

void array_settle_kept(stride_session *session, uint32_t base, int64_t count)
{
    session->arrays->bases[base - 1] = (struct base){.count = count, .kept = true};
}

bool array_base_is_kept(const stride_session *session, uint32_t base)
{
    return session->arrays->bases[base - 1].kept;
}

static struct array *add_slot(stride_session *session)
{
    struct arrays *arrays = session->arrays;
    struct array **slots =
        extend(session, arrays->slots, arrays->slot_count, sizeof(struct array *));
    if (!slots)
        return NULL;
    arrays->slots = slots;
    struct array *array = session_needs(session, calloc(1, sizeof *array));
    if (array) {
        slots[arrays->slot_count++] = array;
        array->slot = arrays->slot_count;
    }
    return array;
}

static stride_array make(stride_session *session, uint32_t base, const struct view *view,
                         struct failure *failure)
{
    if (session_death(session))
        return (stride_array){.session = session};
    struct arrays *arrays = session->arrays;
    struct array *array = TAILQ_FIRST(&arrays->spare);
    if (array)
        TAILQ_REMOVE(&arrays->spare, array, link);
    else
        array = add_slot(session);
    if (!array)
        return (stride_array){.session = session};
    TAILQ_INSERT_TAIL(&arrays->live, array, link);
    array->base = base;
    array->failure = failure_hold(failure);
    if (view)
        view_copy(&array->view, view);
    if (base)
        arrays->bases[base - 1].views++;
    return (stride_array){session, array->slot, array->generation};
}

stride_array array_new(stride_session *session, uint32_t base, const struct view *view)
{
    return make(session, base, view, NULL);
}

stride_array array_failed(stride_session *session, struct failure *failure, uint32_t base)
{
    return make(session, base, NULL, failure);
}

stride_array array_refuse(stride_session *session, const char *name, struct error *error)
{
    return array_failed(session, session_raise(session, name, error), 0);
}

stride_status array_fail_write(stride_session *session, const struct array *target,
                               struct failure *failure)
{
    if (!session_death(session) && !session->checked)
        outbox_fail(session, target ? target->base : 0, &failure->error);
    return session_report(session, failure);
}

static void destroy(stride_session *session, struct array *array)
{
    struct arrays *arrays = session->arrays;
    if (array->base && !--arrays->bases[array->base - 1].views) {
        arrays->bases[array->base - 1].next_spare = arrays->spare_base;
        arrays->spare_base = array->base;
        outbox_release(session, array->base);
    }
    failure_drop(array->failure);
    array->failure = NULL;
    TAILQ_REMOVE(&arrays->live, array, link);
    /* A slot that has run out of generations retires, so that no stale handle ever matches. */
    if (++array->generation != UINT32_MAX)
        TAILQ_INSERT_HEAD(&arrays->spare, array, link);
}

static struct array *lookup(const stride_session *session, stride_array x)
{
    if (x.session != session || !x.slot || x.slot > session->arrays->slot_count)
        return NULL;
    struct array *array = session->arrays->slots[x.slot - 1];
    return array->generation == x.generation ? array : NULL;
}

static struct failure *raise_stale(stride_session *session, stride_array x, const char *name)
{
    struct error err;
    if (!x.session)
        error_set(&err, ERR(HANDLE), "a handle is all zeros");
    else if (x.session != session)
        error_set(&err, ERR(HANDLE), "handle %u.%u belongs to another session", x.slot,
                  x.generation);
    else
        error_set(&err, ERR(HANDLE), "handle %u.%u is stale: it was freed, or its scope has ended",
                  x.slot, x.generation);
    return session_raise(session, name, &err);
}

stride_session *array_session(const stride_array *arrays, int count)
{
    stride_session *session = NULL;
    for (int i = 0; !session && i < count; i++)
        session = arrays[i].session;
    return session_of(session);
}

struct failure *array_find(stride_session *session, stride_array x, const char *name,
                           const struct array **out)
{
    *out = NULL;
    if (session_death(session))
        return &session->death;
    const struct array *array = lookup(session, x);
    if (!array || (!array->base && !array->failure))
        return raise_stale(session, x, name);
    *out = array;
    return array->failure;
}

const struct array *array_get(stride_session *session, stride_array x)
{
    return session_death(session) ? NULL : lookup(session, x);
}

struct failure *array_failure(stride_session *session, stride_array x)
{
    const struct array *array = array_get(session, x);
    return array ? array->failure : NULL;
}

void stride_free(stride_array x)
{
    if (!x.session || session_death(x.session))
        return;
    struct array *array = lookup(x.session, x);
    if (array)
        destroy(x.session, array);
    else
        raise_stale(x.session, x, "free");
}

/* A scope is a marker among the live handles, and owns those after it. */
stride_scope stride_begin(stride_session *session)
{
    return (stride_scope){make(session_of(session), 0, NULL, NULL)};
}

void array_end_scope(stride_scope scope, const stride_array *kept, int count)
{
    stride_session *session = session_of(scope.marker.session);
    if (session_death(session))
        return;
    struct array *marker = lookup(session, scope.marker);
    if (!marker)
        session_raise(session, "end", &(struct error){ERR(HANDLE), "the scope has ended already"});
    for (struct array *array = marker, *next; array; array = next) {
        bool stays = false;
        next = TAILQ_NEXT(array, link);
        for (int i = 0; i < count; i++)
            stays |= array == lookup(session, kept[i]);
        if (!stays)
            destroy(session, array);
    }
}

stride_array stride_end_with(stride_scope scope, stride_array result)
{
    array_end_scope(scope, &result, 1);
    return result;
}

void stride_end(stride_scope scope)
{
    array_end_scope(scope, NULL, 0);
}

stride_status stride_check(stride_array x)
{
    const struct array *array;
    stride_session *session = session_of(x.session);
    return session_report(session, array_find(session, x, "check", &array));
}

stride_status stride_describe(stride_array x, stride_layout *out)
{
    const struct array *array;
    stride_session *session = session_of(x.session);
    struct failure *failure = array_find(session, x, "describe", &array);
    *out = (stride_layout){0};
    if (failure)
        return session_report(session, failure);
    out->type = (stride_type)array->view.type;
    out->shape = out->strides = values_shape(&array->view);
    for (int k = 0; k < array->view.rank; k++)
        out->strides.values[k] = array->view.axes[k].stride;
    out->memory = array->base;
    out->offset = array->view.offset;
    out->count = view_count(&array->view);
    out->bytes = (size_t)view_bytes(&array->view);
    return STRIDE_OK;
}
