/* queue/programs.c: a device's compiled programs, by recipe. */
#include "queue/programs.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sys/queue.h>
#include <uv.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "proto/util.h"

enum { BUCKETS = 4096, MAX_UNUSED = 1024, MAX_COMPILERS = 8 };

enum state { WAITING, COMPILING, READY, FAILED };

struct program {
    LIST_ENTRY(program) bucket;
    TAILQ_ENTRY(program) waiting, unused;
    uint64_t hash;
    int holders;
    _Atomic enum state state;
    struct kernel *kernel;
    struct error error;
    struct recipe recipe;
    alignas(16) char bytes[];
};

struct programs {
    struct programs_options options;
    LIST_HEAD(, program) buckets[BUCKETS];
    TAILQ_HEAD(, program) unused; /* oldest first */
    int unused_count;

    pthread_mutex_t lock; /* of what follows, and of leaving WAITING */
    pthread_cond_t wake;
    TAILQ_HEAD(, program) waiting;
    int unfinished, compiler_count;
    bool stopping;
    pthread_t compilers[MAX_COMPILERS];
};

static void write_source(const char *folder, const struct program *program, const char *source,
                         const char *suffix)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%016" PRIx64 ".%s", folder, program->hash, suffix);
    FILE *file = fopen(path, "we");
    if (!file || (fputs(source, file) < 0) | fclose(file))
        perror(path);
}

static void compile(const struct programs_options *options, struct program *program)
{
    const struct recipe *recipe = &program->recipe;
    char *source = recipe->render(recipe->bytes);
    int rc =
        options->backend->compile(options->driver, source, recipe->threads ? NULL : recipe->bytes,
                                  recipe->threads, &program->kernel, &program->error);
    if (options->source_folder && recipe->threads)
        write_source(options->source_folder, program, source, rc ? "failed" : "cl");
    free(source);
    program->state = rc ? FAILED : READY;
    options->on_done(options->argument);
}

static void *run_compiler(void *argument)
{
    struct programs *programs = argument;
    pthread_mutex_lock(&programs->lock);
    while (!programs->stopping) {
        struct program *program = TAILQ_FIRST(&programs->waiting);
        if (!program) {
            pthread_cond_wait(&programs->wake, &programs->lock);
            continue;
        }
        TAILQ_REMOVE(&programs->waiting, program, waiting);
        program->state = COMPILING;
        pthread_mutex_unlock(&programs->lock);
        compile(&programs->options, program);
        pthread_mutex_lock(&programs->lock);
        programs->unfinished--;
    }
    pthread_mutex_unlock(&programs->lock);
    return NULL;
}

static void start_compile(struct programs *programs, struct program *program)
{
    pthread_mutex_lock(&programs->lock);
    TAILQ_INSERT_TAIL(&programs->waiting, program, waiting);
    int wanted =
        (int)min_i64(++programs->unfinished, min_i64(uv_available_parallelism(), MAX_COMPILERS));
    if (programs->compiler_count < wanted)
        programs->compilers[programs->compiler_count++] = must_start(run_compiler, programs);
    pthread_cond_signal(&programs->wake);
    pthread_mutex_unlock(&programs->lock);
}

/* True if no compiler had taken it. */
static bool cancel_compile(struct programs *programs, struct program *program)
{
    pthread_mutex_lock(&programs->lock);
    bool waiting = program->state == WAITING;
    if (waiting) {
        TAILQ_REMOVE(&programs->waiting, program, waiting);
        programs->unfinished--;
    }
    pthread_mutex_unlock(&programs->lock);
    return waiting;
}

static void leave_unused(struct programs *programs, struct program *program)
{
    TAILQ_REMOVE(&programs->unused, program, unused);
    programs->unused_count--;
}

static void destroy(struct programs *programs, struct program *program)
{
    leave_unused(programs, program);
    LIST_REMOVE(program, bucket);
    if (program->kernel)
        programs->options.backend->unload(programs->options.driver, program->kernel);
    free(program);
}

struct programs *programs_new(const struct programs_options *options)
{
    struct programs *programs = NEW(struct programs);
    programs->options = *options;
    TAILQ_INIT(&programs->unused);
    TAILQ_INIT(&programs->waiting);
    pthread_mutex_init(&programs->lock, NULL);
    pthread_cond_init(&programs->wake, NULL);
    return programs;
}

void programs_free(struct programs *programs)
{
    pthread_mutex_lock(&programs->lock);
    programs->stopping = true;
    pthread_cond_broadcast(&programs->wake);
    pthread_mutex_unlock(&programs->lock);
    for (int i = 0; i < programs->compiler_count; i++)
        pthread_join(programs->compilers[i], NULL);
    for (struct program *program = TAILQ_FIRST(&programs->unused), *next; program; program = next) {
        next = TAILQ_NEXT(program, unused);
        destroy(programs, program);
    }
    free(programs);
}

static bool follows(const struct program *program, uint64_t hash, const struct recipe *recipe)
{
    return program->hash == hash && program->recipe.render == recipe->render &&
           program->recipe.size == recipe->size &&
           !memcmp(program->bytes, recipe->bytes, recipe->size);
}

struct program *programs_hold(struct programs *programs, const struct recipe *recipe, bool *is_new)
{
    uint64_t hash = XXH3_64bits(recipe->bytes, recipe->size);
    struct program *program = LIST_FIRST(&programs->buckets[hash % BUCKETS]);
    while (program && !follows(program, hash, recipe))
        program = LIST_NEXT(program, bucket);
    *is_new = !program;
    if (program) {
        if (!program->holders++)
            leave_unused(programs, program);
        return program;
    }

    program = must(calloc(1, sizeof *program + recipe->size));
    program->hash = hash;
    program->holders = 1;
    program->recipe = *recipe;
    program->recipe.bytes = memcpy(program->bytes, recipe->bytes, recipe->size);
    LIST_INSERT_HEAD(&programs->buckets[hash % BUCKETS], program, bucket);
    start_compile(programs, program);
    return program;
}

void programs_drop(struct programs *programs, struct program *program)
{
    if (!program || --program->holders)
        return;
    TAILQ_INSERT_TAIL(&programs->unused, program, unused);
    programs->unused_count++;
    /* A failure is forgotten, since its cause, such as a full disk, may pass. */
    if (program->state == FAILED ||
        (program->state == WAITING && cancel_compile(programs, program)))
        destroy(programs, program);
    else if (programs->unused_count > MAX_UNUSED && program_is_done(TAILQ_FIRST(&programs->unused)))
        destroy(programs, TAILQ_FIRST(&programs->unused));
}

bool program_is_done(const struct program *program)
{
    return program->state >= READY;
}

int program_kernel(const struct program *program, struct kernel **out, struct error *err)
{
    *out = program->kernel;
    return *out ? 0 : fail(err, program->error.status, "%s", program->error.message);
}
