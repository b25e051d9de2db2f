/* lib/wire.h: frames to and from the daemon. A failure here kills the session. */
#pragma once

#include "lib/session.h"

/* Waits for some replies in a row. It must live until it has them, or the session is dead. */
struct awaiting {
    STAILQ_ENTRY(awaiting) link;
    int64_t replies;    /* still to come */
    struct error error; /* the first among them; its status starts as 0 */
    /* Takes a reply that is no error. Returns where its payload goes; NULL if it has none or is not
     * the one expected. */
    void *(*on_reply)(struct awaiting *awaiting, const Stride__Reply *reply);
    /* The payload is there; or in `slot`, until this returns, if that is not NULL. */
    void (*on_payload)(struct awaiting *awaiting, const char *slot);
};

struct wire *wire_new(void);
void wire_free(struct wire *wire);

/* Call with the Hello queued. The slots are there to use unless wire_stop_sharing follows. */
void wire_offer_slots(stride_session *session);
void wire_stop_sharing(struct wire *wire);
enum slot_use { FOR_WRITE, FOR_READ, FOR_ASYNC_READ };
/* A slot for the next request's payload, or 0 if that should go in the stream. May wait, unless it
 * is for an asynchronous read. */
uint32_t wire_take_slot(stride_session *session, size_t size, enum slot_use use, char **memory);

/* Call before sending the requests. */
void wire_expect(stride_session *session, struct awaiting *awaiting);
/* Queues a request and its payload, and sends once enough has gathered. */
void wire_put(stride_session *session, const Stride__Request *request, const void *payload);
void wire_send(stride_session *session);
/* Whether the latest wait for room or a slot was. That is then the error of `awaiting`. */
bool wire_was_interrupted(stride_session *session, struct awaiting *awaiting);
/* Takes in what has arrived; or sends what is queued, and waits for it all. True if there is no
 * more to wait for. */
bool wire_await(stride_session *session, struct awaiting *awaiting, bool block);
/* For a wait that is over: what went wrong, or NULL. */
struct failure *wire_failure(stride_session *session, struct awaiting *awaiting);
