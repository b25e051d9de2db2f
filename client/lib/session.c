/* lib/session.c: a session's state, and its failures. */
#include "lib/session.h"

#include <pthread.h>
#include <stdlib.h>

stride_session session_none = {
    .fd = -1,
    .death.error = {ERR(HANDLE), "there is no session: it is NULL, the host had no memory for it, "
                                 "or no operand is an array"}};

static unsigned forks;

static void count_fork(void)
{
    forks++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned session_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return forks;
}

struct failure *session_kill(stride_session *session, const struct error *error)
{
    if (!session->death.error.status)
        session->death.error = *error;
    return &session->death;
}

struct failure *session_death(stride_session *session)
{
    static const struct error forked = {
        ERR(CONNECTION), "the session was opened before a fork; the child must connect for itself"};
    return session->death.error.status || session->forks != forks ? session_kill(session, &forked)
                                                                  : NULL;
}

void *session_needs(stride_session *session, void *memory)
{
    static const struct error full = {ERR(MEMORY), "the host is out of memory"};
    if (!memory)
        session_kill(session, &full);
    return memory;
}

/* A session's death has no holders, since it is part of the session. */
struct failure *failure_hold(struct failure *failure)
{
    if (failure && failure->holders)
        failure->holders++;
    return failure;
}

void failure_drop(struct failure *failure)
{
    if (!failure || !failure->holders)
        return;
    if (!--failure->holders)
        free(failure);
}

static void forget_reported(stride_session *session)
{
    int count = session->unread_count;
    session->unread_count = 0;
    for (struct failure **failure = session->unread; failure < session->unread + count; failure++)
        if ((*failure)->reported)
            failure_drop(*failure);
        else
            session->unread[session->unread_count++] = *failure;
}

struct failure *session_note(stride_session *session, const char *name, struct error *error)
{
    struct failure *failure =
        session_death(session) ? NULL : session_needs(session, malloc(sizeof *failure));
    if (!failure)
        return NULL;
    if (name)
        error_prefix(error, name);
    *failure = (struct failure){.holders = 1, .number = ++session->raised, .error = *error};
    forget_reported(session);
    if (session->unread_count < MAX_UNREAD)
        session->unread[session->unread_count++] = failure_hold(failure);
    failure_drop(session->latest);
    session->latest = failure;
    return failure;
}

stride_status session_show(stride_session *session, struct failure *failure)
{
    if (!failure)
        return STRIDE_OK;
    stride_status status = (stride_status)failure->error.status;
    if (failure != &session->death && failure != session->latest) {
        failure_drop(session->latest);
        session->latest = failure_hold(failure);
    }
    return status;
}

stride_status session_report(stride_session *session, struct failure *failure)
{
    if (failure && failure != &session->death)
        failure->reported = true;
    return session_show(session, failure);
}

stride_status session_report_unread(stride_session *session)
{
    forget_reported(session);
    stride_status status =
        session->unread_count ? session_report(session, session->unread[0]) : STRIDE_OK;
    while (session->unread_count)
        failure_drop(session->unread[--session->unread_count]);
    return status;
}

stride_status stride_state(stride_session *session)
{
    session = session_of(session);
    return session_show(session, session_death(session));
}

const char *stride_error(const stride_session *session)
{
    if (!session)
        return session_none.death.error.message;
    return session->death.error.status || !session->latest ? session->death.error.message
                                                           : session->latest->error.message;
}
