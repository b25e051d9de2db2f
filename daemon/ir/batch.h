/* ir/batch.h: steps for a device queue. A session builds a batch, the queue runs it, and the
 * session gets it back. */
#pragma once

#include <sys/queue.h>

#include "ir/buffer.h"
#include "proto/names.h"
#include "proto/operations.h"

typedef int64_t i64;
typedef uint64_t u64;
#include "kernels/contract.h"

enum { MAX_USES = 128 };
/* A bit for each of a step's uses. */
typedef unsigned __int128 use_set;

enum use_kind : uint8_t {
    USE_READ,
    USE_MARK,  /* depends on the buffer's mark, but not on its memory */
    USE_WRITE, /* gives the buffer memory if it has none */
    USE_RENEW, /* writes to new memory; the step's reads see the old */
};

static inline use_set use_bit(int use)
{
    return (use_set)1 << use;
}

struct use {
    use_set sources; /* of a write: the uses whose marks spread to it */
    struct buffer *buffer;
    int number; /* in a plan, instead of the buffer */
    enum use_kind kind;
    bool whole; /* a write that covers the buffer, and so clears its mark */
    bool last;  /* the buffer's memory is free after this step */
};

/* Bytes that determine a program's source. */
struct recipe {
    const void *bytes;
    size_t size;
    /* Any thread. The caller frees the text. */
    char *(*render)(const void *bytes);
    /* In a group. If 0, the source is a user's raw one, and the bytes start with its kernel's name.
     */
    int threads;
};

/* Adds the address of a use to a word of the table. */
struct patch {
    int word, use;
};

/* A word of the table that holds part of a scalar, for a plan to replace. */
struct scalar_word {
    int word, number, part;
};

/* How to launch a raw kernel. The table has RAW_WORDS for the value of each argument,
 * which for local memory is its size. */
enum { RAW_WORDS = 2 };
struct raw {
    uint32_t groups[3], threads[3];
    int count;
    struct raw_argument {
        enum { RAW_VALUE, RAW_ADDRESS, RAW_LOCAL } kind;
        uint32_t size; /* of the value */
    } arguments[MAX_ARGUMENTS];
};

/* Word 0 of a record counts the groups up to and including its job's. */
struct launch {
    struct recipe recipe;
    const struct raw *raw; /* or NULL */
    /* NULL, or the library call that this is. Its one record has its operands' addresses. */
    const struct routine *routine;
    struct program *program; /* queue thread; held */
    /* Queue thread: the groups to run now; and the launches in which its job has been first. */
    int64_t first_group, end_group;
    int leads;
    uint64_t *table;
    int record_words, record_count, patch_count, scalar_count;
    struct patch *patches;
    struct scalar_word *scalars;
};

/* Between host memory, where it is dense, and `planes` of `rows` of `width` bytes in a buffer.
 * row_pitch is at least width. */
struct copy {
    void *host;
    size_t offset, width, rows, row_pitch, planes, plane_pitch;
    bool pinned; /* queue thread */
};

enum step_kind {
    STEP_LAUNCH,
    STEP_COPY_IN,  /* use 0 is written */
    STEP_COPY_OUT, /* use 0 is read, unless the copy is empty; its mark is the batch's failure */
    STEP_FETCH,    /* copies out use 0, for the queue itself */
    STEP_FAIL,     /* marks use 0, if there is one; otherwise fails the next read or sync */
    STEP_SYNC,     /* the oldest failure that nobody has read is the batch's */
};

/* A status: words on the device, which start as zeros. */
struct check {
    /* Queue thread, if some word is no longer 0. A status other than 0 is a failure. */
    int (*explain)(void *context, const int64_t *status, struct error *err);
    void *context;
    int64_t words;
    int64_t offset; /* in bytes, among the batch's statuses, before the step's shift */
    int use;        /* that holds it */
    /* NULL if a failure is the whole step's. Otherwise it is that of the operation with this name,
     * which reads the sources, and marks only the writes that have the use among theirs. */
    const char *name;
    use_set sources;
    struct check *next;
};

struct step {
    struct step *next;
    enum step_kind kind;
    const char *name; /* of the operation, for messages */
    int use_count;
    struct use *uses;
    struct failure *failure;        /* held; the queue sets it if the step cannot run */
    const struct step *prepared_by; /* NULL, or a step without which this one must not run */
    struct step *replayed;          /* of a plan's step: its latest copy */
    int64_t work; /* roughly, in the time of one addition or of copying one byte */
    struct launch launch;
    struct check *checks; /* each after those that it depends on */
    int64_t status_shift;
    struct copy copy;
};

/* As in stride.proto. */
struct counters {
    /* Set by the session. */
    uint64_t operations, plans, plan_hits, stored_temporaries, bytes_written, bytes_read;
    /* Set by the queue. */
    uint64_t jobs, launches, compiles, cache_hits, allocations, memory_used, memory_idle;
};

struct freed {
    struct freed *next;
    struct buffer *buffer;
    bool unused; /* by this batch, so its memory is free from the start */
};

enum answer {
    ANSWER_NONE,
    ANSWER_WELCOME,
    ANSWER_DATA,
    ANSWER_COUNTERS,
    ANSWER_KEEPING, /* none yet: a request about kept arrays goes on */
    ANSWER_KEPT,    /* the payload is that many entries */
};

#define NANOSECONDS INT64_C(1000000000)

/* Tells a kept array from others that have had its name. */
struct edition {
    char name[MAX_KEPT_NAME + 1];
    uint64_t inode;
    int64_t time; /* in nanoseconds since 1970 */
};

struct kept_entry {
    struct edition edition;
    struct view view;
    uint64_t bytes;
    char problem[300];
};

/* What to do with the device's kept arrays after a batch: see memory/shelf.h. */
struct shelving {
    enum shelf_action { SHELF_PUT, SHELF_TAKE, SHELF_DROP } action;
    struct edition edition;
    struct buffer *buffer; /* that gives or takes the memory */
    bool found;            /* set by the queue */
};

/* A line for a client that asked for explanations. One that is empty is not sent. */
enum { NOTE_SIZE = 600 };
struct note {
    struct note *next;
    char text[];
};

struct batch {
    STAILQ_ENTRY(batch) link; /* for whoever holds it */
    struct stream *stream;
    bool is_last; /* of its stream */
    struct note *notes, *last_note;
    struct arena arena;
    int borrowers;
    struct loan *loans;
    struct step *steps, *last_step;
    struct freed *freed;
    struct buffer *statuses; /* of all its checks; cleared by the first step, fetched by the last */
    struct shelving *shelving; /* or NULL */
    void *owner;
    enum answer answer;
    unsigned cancels; /* that its stream had asked for before it */
    uint32_t slot;    /* that holds its payload, or 0 */
    void *payload;    /* in the slot; or an answer's, in the arena */
    size_t payload_size;

    /* Set by the queue. */
    struct failure *failure; /* held */
    struct counters counters;
    bool device_lost;
};

STAILQ_HEAD(batches, batch);

static inline int64_t launch_groups(const struct launch *launch, int records)
{
    return records ? (int64_t)launch->table[(size_t)(records - 1) * (size_t)launch->record_words]
                   : 0;
}

/* NULL if there is none. */
static inline struct batch *batches_take(struct batches *batches)
{
    struct batch *batch = STAILQ_FIRST(batches);
    if (batch)
        STAILQ_REMOVE_HEAD(batches, link);
    return batch;
}

struct batch *batch_new(void);
/* The queue has destroyed the freed buffers by the time that it hands a batch back. */
void batch_free(struct batch *batch);
/* Keeps the lender's arena until the batch is freed too. */
void batch_borrow(struct batch *batch, struct batch *lender);
/* Appends a step with room for max_uses uses. */
struct step *batch_add_step(struct batch *batch, enum step_kind kind, const char *name,
                            int max_uses);
/* Gives it a failure that starts with its name. */
void step_fail(struct step *step, const struct error *error);
/* Returns the use's number. */
int step_add_use(struct step *step, struct buffer *buffer, enum use_kind kind, bool whole);
/* Appends a copy of the host's bytes to or from the start of a buffer. */
struct step *batch_add_copy(struct batch *batch, enum step_kind kind, const char *name,
                            struct buffer *buffer, void *host, size_t size);
/* Takes over a buffer that no later step uses. */
void batch_free_buffer(struct batch *batch, struct buffer *buffer);
/* A buffer for the batch's own use. Its memory is free after the last step that uses it. */
struct buffer *batch_add_scratch(struct batch *batch, enum type type, int64_t count);
/* Makes room for more statuses, and returns the offset of the first. */
int64_t batch_add_statuses(struct batch *batch, int64_t count);
/* Gives a launch a status of STATUS_WORDS, or more if the check has more words, and a use that
 * holds it. Returns the batch's copy of the check, which has the use and the offset. */
struct check *batch_add_check(struct batch *batch, struct step *step, struct check check);
/* A copy that lasts as long as the batch. */
const char *batch_keep_text(struct batch *batch, const char *text);
/* Appends an empty note, and returns its room of `size` bytes. */
char *batch_add_note(struct batch *batch, size_t size);
/* Call once, after the last step is added. */
void batch_seal(struct batch *batch);
