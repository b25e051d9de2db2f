/* ops/record.c: writes job records, as kernels/job.h declares them. */
#include "ops/record.h"

#include "proto/util.h"

/* The addresses in a record besides its operands'. */
enum { PLAN_ADDRESSES = 2 };

static int stride_words(const struct formula *formula)
{
    return (formula->walks + 2 * formula->wraps) * formula->rank;
}

void record_begin(struct launch *launch, struct arena *arena, struct formula *formula,
                  char *(*render)(const void *formula), size_t plan_size, int max_records)
{
    size_t size = formula_size(formula);
    launch->record_words = 1 + (int)(plan_size / sizeof(uint64_t)) + 3 * formula->rank +
                           stride_words(formula) + formula->operand_count + formula->scalar_words;
    formula->record_words = (uint16_t)launch->record_words;
    launch->recipe = (struct recipe){memcpy(ARENA_ARRAY(arena, char, size), formula, size), size,
                                     render, formula->gpu ? GROUP_THREADS : 1};
    launch->table = ARENA_ARRAY(arena, uint64_t, max_records * launch->record_words);
    launch->patches =
        ARENA_ARRAY(arena, struct patch,
                    formula->operand_count + formula->scalar_words + max_records * PLAN_ADDRESSES);
    launch->scalars = ARENA_ARRAY(arena, struct scalar_word, formula->scalar_words);
}

void record_append_script(struct recipe *recipe, struct arena *arena, const struct script *script,
                          const char *definitions)
{
    const char *texts[] = {script->name, script->text, script->parameters,
                           definitions ? definitions : ""};
    size_t size = recipe->size;
    for (int i = 0; i < COUNT_OF(texts); i++)
        size += strlen(texts[i]) + 1;
    char *bytes = ARENA_ARRAY(arena, char, size),
         *end = mempcpy(bytes, recipe->bytes, recipe->size);
    for (int i = 0; i < COUNT_OF(texts); i++)
        end = stpcpy(end, texts[i]) + 1;
    recipe->bytes = bytes;
    recipe->size = size;
}

struct script record_script(const void *appended, const char **definitions)
{
    struct script script = {.name = appended};
    script.text = strchr(script.name, 0) + 1;
    script.parameters = strchr(script.text, 0) + 1;
    *definitions = strchr(script.parameters, 0) + 1;
    return script;
}

/* n / length is (high word of n * magic, plus n) >> shift, for any n below half the word's range
 * (Granlund and Montgomery, "Division by invariant integers using multiplication"). */
static uint64_t division_magic(int64_t length, bool wide)
{
    uint64_t excess = (UINT64_C(1) << ceil_log2(length)) - (uint64_t)length;
    return (uint64_t)(((unsigned __int128)excess << (wide ? 64 : 32)) / (uint64_t)length) + 1;
}

struct record record_add(struct launch *launch, const void *plan, size_t plan_size,
                         const struct view *shape, int64_t groups)
{
    const struct formula *formula = launch->recipe.bytes;
    ptrdiff_t rank = formula->rank, missing = rank - shape->rank;
    uint64_t *words = launch->table + (ptrdiff_t)launch->record_count * launch->record_words;
    memset(words, 0, (size_t)launch->record_words * sizeof *words);
    words[0] = (uint64_t)(launch_groups(launch, launch->record_count++) + groups);

    struct record record = {.launch = launch, .formula = formula};
    record.plan = memcpy(words + 1, plan, plan_size);
    record.shape = (uint64_t *)((char *)record.plan + plan_size);
    record.strides = record.shape + 3 * rank;
    record.words = record.strides + stride_words(formula);
    for (ptrdiff_t k = 0; k < rank; k++) {
        int64_t length = k < missing ? 1 : shape->axes[k - missing].length;
        record.shape[k] = (uint64_t)length;
        record.shape[rank + k] = k ? division_magic(length, formula->wide) : 0;
        record.shape[2 * rank + k] = (uint64_t)ceil_log2(length);
    }
    return record;
}

void record_address(const struct record *record, uint64_t *word, int use, int64_t byte)
{
    struct launch *launch = record->launch;
    *word = (uint64_t)byte;
    launch->patches[launch->patch_count++] = (struct patch){(int)(word - launch->table), use};
}

int record_scalar(struct launch *launch, uint64_t *word, const struct source *scalar)
{
    int count = 1 + (scalar->view.type == TYPE_C128);
    for (int part = 0; part < count; part++) {
        word[part] = scalar->bits[part];
        if (scalar->number)
            launch->scalars[launch->scalar_count++] =
                (struct scalar_word){(int)(word + part - launch->table), scalar->number, part};
    }
    return count;
}

/* Returns the walk's offset. */
static int64_t fill_walk(const struct record *record, const struct space *space, int walk)
{
    const struct formula *formula = record->formula;
    ptrdiff_t rank = formula->rank;
    int64_t *strides = (int64_t *)record->strides + walk * rank;
    int64_t offset = space->views[walk].offset;
    for (int k = 0; k < rank; k++) {
        strides[k] = space->views[walk].axes[k].stride;
        if (walk >= formula->wraps)
            continue;
        int64_t *at = &strides[formula->walks * rank + k];
        offset += space_wrap(space, walk, k, at, at + formula->wraps * rank);
    }
    return offset;
}

void record_fill(const struct record *record, const struct flat *flat, const struct space *space)
{
    const struct formula *formula = record->formula;
    int64_t offsets[MAX_WALKS] = {0};
    flat->step->work = view_count(space_shape(space)) * formula_cost(formula) *
                       min_i64(formula_widest(formula), 4) / 4;
    for (int walk = 0; walk < space->walk_count; walk++)
        offsets[walk] = fill_walk(record, space, walk);
    for (int slot = 0; slot < formula->operand_count; slot++) {
        const struct operand *operand = &flat->operands[slot];
        int64_t element = operand->access.offset + offsets[operand->access.walk->number];
        if (operand->use < 0)
            record->words[slot] = (uint64_t)element;
        else
            record_address(record, &record->words[slot], operand->use,
                           element * type_info[operand->access.buffer->type].size);
    }
    const struct check *check = flat->step->checks;
    for (int word = 0; word < formula->scalar_words;) {
        uint64_t *place = record->words + formula->operand_count + word;
        if (flat->scalars[word]) {
            word += record_scalar(record->launch, place, flat->scalars[word]);
            continue;
        }
        record_address(record, place, check->use, check->offset);
        check = check->next;
        word++;
    }
}

/* PoCL's threads each take the groups that are left over the number of threads, rounded up. */
int64_t record_cpu_groups(int64_t worthwhile, int units, int most_per_unit)
{
    int64_t each = min_i64(worthwhile / units, most_per_unit);
    return each ? each * units : max_i64(worthwhile, 1);
}

int record_gpu_lanes(const struct formula *formula)
{
    enum { MOST_LANES = 8, BYTES_IN_FLIGHT = 32, MOST_UNROLLED_NODES = 256 };
    int bytes = formula_loaded_bytes(formula), lanes = MOST_LANES;
    while (lanes > 1 && (lanes / 2 * bytes >= BYTES_IN_FLIGHT ||
                         lanes * formula->node_count > MOST_UNROLLED_NODES))
        lanes /= 2;
    return lanes;
}
