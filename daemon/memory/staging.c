/* memory/staging.c: pinned host memory that copies pass through. */
#include "memory/staging.h"

#include "proto/util.h"

enum { RING_BYTES = 16 << 20, PAGE = 64 << 10 };

/* Goes before each copy's bytes. */
struct ticket {
    alignas(64) void *destination; /* or NULL */
    size_t size;
};

static size_t room_for(size_t size)
{
    return sizeof(struct ticket) + (size_t)round_up((int64_t)size, sizeof(struct ticket));
}

static void *append(struct staging *staging, void *destination, size_t size)
{
    struct ticket *ticket = (struct ticket *)(staging->ring + staging->head % RING_BYTES);
    *ticket = (struct ticket){destination, size};
    staging->head += room_for(size);
    return ticket + 1;
}

void *staging_take(struct staging *staging, const struct backend *backend, struct driver *driver,
                   void *host, size_t size, bool to_device)
{
    if (!backend->pin)
        return host;
    if (!staging->ring) {
        staging->ring = must(aligned_alloc(PAGE, RING_BYTES));
        staging->refused = !backend->pin(driver, staging->ring, RING_BYTES);
    }
    size_t rest = RING_BYTES - staging->head % RING_BYTES;
    size_t skipped = room_for(size) > rest ? rest : 0;
    if (staging->refused || staging->head + skipped + room_for(size) > staging->tail + RING_BYTES)
        return host;
    if (skipped)
        append(staging, NULL, skipped - sizeof(struct ticket));
    return to_device ? memcpy(append(staging, NULL, size), host, size)
                     : append(staging, host, size);
}

void staging_finish(struct staging *staging, uint64_t head)
{
    while (staging->tail < head) {
        const struct ticket *ticket = (struct ticket *)(staging->ring + staging->tail % RING_BYTES);
        if (ticket->destination)
            memcpy(ticket->destination, ticket + 1, ticket->size);
        staging->tail += room_for(ticket->size);
    }
}

void staging_destroy(struct staging *staging, const struct backend *backend, struct driver *driver)
{
    if (staging->ring && !staging->refused)
        backend->unpin(driver, staging->ring);
    free(staging->ring);
}
