/* lib/session.h: a session's state, and its failures. */
#pragma once

#include <sys/queue.h>
#include <sys/types.h>

#include "lib/dial.h"
#include "proto/frame.h"
#include "stride.h"

struct failure {
    int holders;
    uint64_t number; /* from 1, in the order that they were raised */
    bool reported;   /* a caller has seen it, or the daemon has taken it over */
    struct error error;
};

enum { MAX_UNREAD = 64 };

struct stride_session {
    int fd;
    struct tls *tls; /* or NULL */
    struct route route;
    int patience_ms; /* with a silent daemon; 0 for no limit */
    uint64_t token;  /* from the welcome */
    unsigned cancels;
    unsigned forks; /* that the process had behind it when it connected */
    bool explain;
    struct failure death; /* its status is 0 while the session lives */
    struct failure *latest;
    uint64_t raised;
    struct failure *unread[MAX_UNREAD];
    int unread_count;
    stride_device *devices;
    int device_count;
    bool checked;
    stride_waiter *waiter;
    void *waiter_argument;
    stride_progress *progress;
    void *progress_argument;

    LIST_HEAD(, stride_ticket) tickets;
    struct arrays *arrays;
    struct outbox *outbox;
    struct wire *wire;
};

/* A dead session that nothing writes to. It stands in for NULL. */
extern stride_session session_none;

static inline stride_session *session_of(stride_session *session)
{
    return session ? session : &session_none;
}

/* Starts counting forks, and returns the count. */
unsigned session_forks(void);
/* NULL while the session lives in the process that opened it. */
struct failure *session_death(stride_session *session);
/* Makes every later call fail, unless the session is dead already. */
struct failure *session_kill(stride_session *session, const struct error *error);
/* Kills the session if memory is NULL. Returns memory. */
void *session_needs(stride_session *session, void *memory);

/* Makes the error the latest failure, as "name: message" if there is a name. Returns NULL if the
 * session is dead. */
struct failure *session_note(stride_session *session, const char *name, struct error *error);

/* A new failure, which the session holds until the next. Inline, so that analysers see that it is
 * never NULL. */
static inline struct failure *session_raise(stride_session *session, const char *name,
                                            struct error *error)
{
    struct failure *failure = session_note(session, name, error);
    return failure ? failure : &session->death;
}

/* Makes it the one that stride_error describes, and returns its status. Accepts NULL. */
stride_status session_show(stride_session *session, struct failure *failure);
/* The same, for a failure that a sync then need not report. */
stride_status session_report(stride_session *session, struct failure *failure);
/* Reports the oldest failure that nobody has read, and forgets them all. */
stride_status session_report_unread(stride_session *session);

/* These accept NULL. */
static inline struct failure *failure_earlier(struct failure *a, struct failure *b)
{
    return !a || (b && b->number < a->number) ? b : a;
}
struct failure *failure_hold(struct failure *failure);
void failure_drop(struct failure *failure);
