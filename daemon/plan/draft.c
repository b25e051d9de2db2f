/* plan/draft.c: builds a job's expressions, within its limits. */
#include "plan/draft.h"

#include "ops/family.h"
#include "plan/rebase.h"
#include "plan/tracking.h"

/* A record's words apart from those for each axis, walk, operand and scalar. */
enum { RECORD_HEAD_WORDS = 16, AXIS_WORDS = 3 };

static bool same_walk(const struct path *a, const struct path *b)
{
    bool same = a->wrapped == b->wrapped;
    for (int k = 0; same && k < a->hull.rank; k++) {
        const struct axis *x = &a->hull.axes[k], *y = &b->hull.axes[k];
        same = x->length == y->length && (x->length == 1 || x->stride == y->stride) &&
               (!(a->wrapped >> k & 1) || a->shift[k] == b->shift[k]);
    }
    return same;
}

static struct walk *find_walk(const struct job *job, const struct path *path)
{
    struct walk *walk = job->walks;
    while (walk && !same_walk(&walk->path, path))
        walk = walk->next;
    return walk;
}

static int walk_words(const struct path *path)
{
    return (path->hull.rank + !path->hull.rank) * (path->wrapped ? 3 : 1);
}

static struct access make_access(struct arena *arena, struct job *job, struct buffer *buffer,
                                 const struct path *path)
{
    struct walk *walk = find_walk(job, path);
    if (!walk) {
        walk = ARENA_ARRAY(arena, struct walk, 1);
        walk->next = job->walks;
        walk->number = -1;
        walk->path.wrapped = path->wrapped;
        view_copy(&walk->path.hull, &path->hull);
        if (path->wrapped)
            memcpy(walk->path.shift, path->shift, sizeof path->shift);
        job->walks = walk;
        job->walk_count++;
        job->record_words += walk_words(path);
    }
    return (struct access){buffer, walk, path->hull.offset};
}

static struct term *new_term(struct arena *arena, struct job *job, enum term_kind kind,
                             enum type type)
{
    struct term *term = ARENA_ARRAY(arena, struct term, 1);
    *term = (struct term){.kind = kind, .type = type, .job = job, .number = -1};
    job->term_count++;
    return term;
}

static struct term *leaf(struct arena *arena, struct job *job, const struct source *source,
                         const struct path *path)
{
    struct term *term;
    if (source->kind == SOURCE_SCALAR) {
        term = new_term(arena, job, TERM_SCALAR, source->view.type);
        term->scalar = source;
        job->record_words += 1 + (term->type == TYPE_C128);
        return term;
    }

    bool loads = source->kind == SOURCE_ARRAY, gathers = source->kind == SOURCE_TABLE;
    struct access access = make_access(arena, job, source->buffer, path);
    term = loads ? tracking_find_load(job, &access) : NULL;
    if (term)
        return term;
    term = new_term(arena, job,
                    loads     ? TERM_LOAD
                    : gathers ? TERM_GATHER
                              : TERM_INDEX,
                    source->view.type);
    term->access = access;
    job->load_count++;
    job->record_words++;
    if (loads)
        tracking_open_load(term);
    if (gathers) {
        term->code = OP(TAKE);
        tracking_add_read(source->buffer->tracking, job->position);
    }
    return term;
}

static struct term *with_arguments(struct term *term, struct term *const *arguments, int count)
{
    term->argument_count = count;
    for (int i = 0; i < count; i++)
        term->arguments[i] = arguments[i];
    return term;
}

static struct term *apply(struct arena *arena, struct job *job, int code, enum type type,
                          struct term *const *arguments, int count)
{
    if (code == OP(ASTYPE) && arguments[0]->type == type)
        return arguments[0];
    struct term *term = new_term(arena, job, TERM_APPLY, type);
    term->code = code;
    return with_arguments(term, arguments, count);
}

/* The value of an element-wise instruction, from those of its sources. */
static struct term *compute(struct arena *arena, struct job *job,
                            const struct instruction *instruction, struct term *const *sources)
{
    struct term *arguments[MAX_OPERANDS] = {};
    int count = instruction->source_count;
    if (instruction->code == OP(TAKE))
        return with_arguments(sources[count - 1], sources, count - 1);
    memcpy(arguments, sources, (size_t)count * sizeof(struct term *));
    if (instruction->family == FAMILY_CHECKED_MAP) {
        /* An index is checked against a length, and an exponent by itself. */
        int first = instruction->code == OP(POW);
        arguments[first] =
            with_arguments(new_term(arena, job, TERM_CHECK, instruction->sources[first].as),
                           sources + first, count - first);
        arguments[first]->checked = instruction;
        job->load_count++;
        job->record_words++;
    }
    return apply(arena, job, instruction->code, instruction->view.type, arguments, count);
}

static struct term *cast_leaf(struct arena *arena, struct job *job, const struct source *source,
                              const struct path *path)
{
    struct term *term = leaf(arena, job, source, path);
    return apply(arena, job, OP(ASTYPE), source->as, &term, 1);
}

static void add_sources(struct arena *arena, struct job *job, const struct instruction *instruction,
                        const struct path *paths, struct term **out)
{
    for (int i = 0; i < instruction->source_count; i++)
        out[i] = cast_leaf(arena, job, &instruction->sources[i], &paths[i]);
    job->instruction_count++;
}

struct job *draft_job(struct arena *arena, const struct instruction *root, int position)
{
    struct job *job = ARENA_NEW(arena, struct job);
    job->root = root;
    job->position = position;
    job->record_words = RECORD_HEAD_WORDS + AXIS_WORDS * (instruction_space(root)->rank + 1);

    struct path whole, paths[MAX_OPERANDS];
    for (int i = 0; i < root->source_count; i++)
        if (root->sources[i].kind != SOURCE_SCALAR)
            rebase_plain(&paths[i], &root->sources[i].view);
    if (root->rolls) {
        rebase_plain(&whole, &root->view);
        rebase(&whole, root, paths);
    }
    add_sources(arena, job, root, paths, job->inputs);
    return job;
}

void draft_operands(struct arena *arena, struct job *job, uint32_t dropped)
{
    const struct procedure *procedure = job->root->procedure;
    for (int i = 0; i < procedure->count; i++) {
        const struct source *operand = &procedure->operands[i];
        struct path path = {};
        if (operand->kind != SOURCE_SCALAR)
            rebase_plain(&path, &operand->view);
        if (!procedure_writes(procedure, i)) {
            job->inputs[i] = cast_leaf(arena, job, operand, &path);
        } else if (!(dropped >> i & 1)) {
            /* A reduction's result has one element where the space has many. */
            for (int k = 0; k < path.hull.rank; k++)
                if (path.hull.axes[k].length == 1)
                    path.hull.axes[k] = (struct axis){job->root->view.axes[k].length, 0};
            job->inputs[i] = new_term(arena, job, TERM_TARGET, operand->view.type);
            job->inputs[i]->access = make_access(arena, job, operand->buffer, &path);
            job->record_words++;
        }
    }
}

bool draft_has_room(const struct job *job, const struct instruction *instruction,
                    const struct path *paths, int copies)
{
    /* Leaves room for one more output, with a walk of its own. */
    int terms = job->term_count, loads = job->load_count, walks = job->walk_count + 1;
    int words = job->record_words + instruction_space(job->root)->rank + 2;
    for (int copy = 0; copy < copies; copy++, paths += MAX_OPERANDS) {
        terms += 2 + 2 * instruction->source_count;
        loads += instruction->family == FAMILY_CHECKED_MAP;
        words += 2 * instruction->source_count;
        for (int i = 0; i < instruction->source_count; i++) {
            if (instruction->sources[i].kind == SOURCE_SCALAR)
                continue;
            loads++;
            if (!find_walk(job, &paths[i])) {
                walks++;
                words += walk_words(&paths[i]);
            }
        }
    }
    return terms <= MAX_TERMS && loads <= MAX_LOADS && walks <= MAX_WALKS &&
           words <= MAX_RECORD_WORDS;
}

bool draft_is_light(const struct job *job)
{
    return job->term_count < MAX_TERMS / 4 && job->load_count < MAX_LOADS / 4 &&
           job->walk_count < MAX_WALKS / 4 && job->record_words < MAX_RECORD_WORDS / 2;
}

struct term *draft_value(struct arena *arena, struct job *job,
                         const struct instruction *instruction,
                         const struct path paths[MAX_OPERANDS])
{
    struct term *arguments[MAX_OPERANDS];
    add_sources(arena, job, instruction, paths, arguments);
    return compute(arena, job, instruction, arguments);
}

struct term *draft_root_value(struct arena *arena, struct job *job)
{
    return compute(arena, job, job->root, job->inputs);
}

void draft_replace(struct term *load, struct term *value, const struct instruction *instruction)
{
    load->kind = TERM_SAME;
    load->arguments[0] = value;
    load->job->record_words--;
    /* A partial write leaves its base's mark, which whatever reads the base must get. */
    if (buffer_is_covered(instruction->target, &instruction->view)) {
        load->access.buffer = NULL;
        load->job->load_count--;
    } else {
        instruction->target->tracking->mark_matters = true;
    }
}

struct output *draft_output(struct arena *arena, struct job *job,
                            const struct instruction *instruction, const struct view *view,
                            struct term *value)
{
    struct path path;
    rebase_plain(&path, view);
    const struct family *family = family_of(job->root);
    struct output *output = &job->outputs[job->output_count++];
    *output = (struct output){
        .instruction = instruction,
        .access = make_access(arena, job, instruction->target, &path),
        .value = value,
        .renewable = !instruction->creates && family->can_renew && family->can_renew(instruction),
    };
    job->record_words++;
    return output;
}
