/* ops/direct.c: launches a body that indexes its operands itself, once for each item. */
#include "ops/direct.h"

#include "ops/functions.h"
#include "ops/record.h"
#include "ops/render.h"
#include "proto/script.h"
#include "proto/util.h"

static const char direct_h[] = {
#embed "kernels/direct.h"
    , 0};

enum { HEAD_WORDS = 1 + sizeof(struct direct_plan) / sizeof(uint64_t), MOST_GROUPS_PER_UNIT = 16 };

/* A guess at what a body does for each item, and with each element. */
enum { ELEMENT_WORK = 4 };

/* What shapes the source besides the script. Words count from the first after the plan. */
struct form {
    uint16_t gpu, checked, room, count, words;
    struct parameter {
        uint8_t type, rank, is_scalar, written;
        uint16_t word; /* its value; or its address, then a length and a stride for each axis */
        uint16_t unit,
            as_long; /* a bit for each axis: its stride is 1; it is no shorter than the items */
        uint16_t lengths[MAX_RANK]; /* equal lengths share a word, so that one check can stand for
                                       both */
    } parameters[];
};

static size_t form_size(int count)
{
    return sizeof(struct form) + (size_t)count * sizeof(struct parameter);
}

/* An input of these is converted as it is read. An output has been staged. */
static bool is_converted(const struct parameter *parameter)
{
    return !parameter->written && (parameter->type == TYPE_BOOL || parameter->type == TYPE_F16);
}

static void write_pointer_type(FILE *out, const struct parameter *parameter)
{
    enum type type = parameter->type;
    (void)fprintf(out, "%s%s%s", parameter->written ? "" : "const ",
                  is_converted(parameter) ? "stored_" : "",
                  is_converted(parameter) ? type_info[type].code : render_user_type(type));
}

static void define_pointers(FILE *out, const struct form *form)
{
    for (int pass = 0; pass < 2; pass++) {
        (void)fputs(pass ? "\n#define STRIDE_ADDRESSES" : "\n#define STRIDE_POINTERS", out);
        for (int i = 0; i < form->count; i++) {
            if (form->parameters[i].is_scalar)
                continue;
            (void)fputs(pass ? " , AT_ADDRESS(" : " , GLOBAL ", out);
            write_pointer_type(out, &form->parameters[i]);
            if (pass)
                (void)fprintf(out, ", own.word[%d])", form->parameters[i].word);
            else
                (void)fprintf(out, " *__restrict__ stride_array%d", i);
        }
    }
    (void)fputs("\n", out);
}

/* For an array a, a(i, j) is an element and stride_at_a(i, j) its address. */
static void define_accessor(FILE *out, const struct form *form, int i,
                            const struct declaration *declared)
{
    const struct parameter *array = &form->parameters[i];
    char indices[MAX_RANK * sizeof ", stride_00"] = "";
    for (int k = 0, used = 0; k < array->rank; k++)
        used += sprintf(indices + used, "%sstride_%d", k ? ", " : "", k);
    (void)fprintf(
        out,
        "#define %.*s(%s) %s%s(*stride_at_%.*s(%s))\n#define stride_at_%.*s(%s) (stride_array%d",
        declared->length, declared->name, indices, is_converted(array) ? "load_" : "",
        is_converted(array) ? type_info[array->type].code : "", declared->length, declared->name,
        indices, declared->length, declared->name, indices, i);
    for (int k = 0; k < array->rank; k++) {
        if (form->checked)
            (void)fprintf(out, " + STRIDE_CHECKED((stride_%d), stride_job->word[%d], %d, %d)", k,
                          array->lengths[k], array->as_long >> k & 1, i * MAX_RANK + k);
        else
            (void)fprintf(out, " + (i64)((stride_%d) | 0)", k);
        if (!(array->unit >> k & 1))
            (void)fprintf(out, " * (i64)stride_job->word[%d]", array->word + 2 + 2 * k);
    }
    (void)fputs(")\n", out);
}

/* Declares a scalar, or an array's shape. */
static void declare(FILE *out, const struct parameter *parameter,
                    const struct declaration *declared)
{
    const char *type = render_user_type(parameter->type);
    (void)fprintf(out, "    typedef %s %.*s_type;\n", type, declared->length, declared->name);
    if (parameter->is_scalar) {
        (void)fprintf(out, "    const %s %.*s = %s(", type, declared->length, declared->name,
                      render_user_cast(parameter->type));
        render_scalar(out, parameter->type, "stride_job", parameter->word);
        (void)fputs(");\n", out);
        return;
    }
    for (int k = 0; k < parameter->rank; k++) {
        if (!k)
            (void)fprintf(out, "    const i64 %.*s_shape[] = {", declared->length, declared->name);
        (void)fprintf(out, "(i64)stride_job->word[%d]%s", parameter->lengths[k],
                      k + 1 < parameter->rank ? ", " : "};\n");
    }
}

static char *render_direct(const void *recipe)
{
    const struct form *form = recipe;
    const char *definitions;
    struct script script =
        record_script((const char *)recipe + form_size(form->count), &definitions);
    struct rendering rendering;
    struct declarations declared;
    struct error err;
    bool has_complex = false;
    must(script_declarations(script.parameters, &declared, &err) ? NULL : &declared);
    FILE *out = render_open(&rendering, HEAD_WORDS + form->words);
    for (int i = 0; i < form->count; i++)
        has_complex |= type_info[form->parameters[i].type].kind == KIND_COMPLEX;
    if (has_complex)
        functions_define_helpers(out, TYPE_C128);
    render_user_header(out, has_complex);
    define_pointers(out, form);
    (void)fprintf(out,
                  "#define STRIDE_THREADS %d\n#define STRIDE_ROOM %d\n%s\n"
                  "DEVICE void stride_body(const struct job *stride_job, const i64 i, LOCAL u64 "
                  "*stride_room STRIDE_POINTERS)\n"
                  "{\n    const i64 stride_item = i;\n",
                  form->gpu ? GROUP_THREADS : 1, form->room, direct_h);
    for (int i = 0; i < form->count; i++)
        declare(out, &form->parameters[i], &declared.list[i]);
    for (int i = 0; i < form->count; i++)
        if (!form->parameters[i].is_scalar)
            define_accessor(out, form, i, &declared.list[i]);
    (void)fprintf(out, "%s    {\n#line 1 \"%s\"\n%s\n}}\n", definitions, script.name, script.text);
    return render_end(&rendering);
}

struct source direct_scratch(struct batch *batch, enum type type, int64_t rows, int64_t columns)
{
    return (struct source){
        .as = type,
        .buffer = batch_add_scratch(batch, type, rows * columns),
        .view = {.type = type, .rank = 2, .axes = {{rows, columns}, {columns, 1}}}};
}

void direct_add_uses(struct step *step, const struct direct *direct, int *uses)
{
    use_set sources = 0;
    step->work = ELEMENT_WORK * direct->items;
    for (int i = 0; i < direct->count; i++) {
        const struct source *operand = &direct->operands[i];
        bool written = direct->outputs >> i & 1;
        uses[i] = !operand->buffer
                      ? -1
                      : step_add_use(step, operand->buffer, written ? USE_WRITE : USE_READ,
                                     written && !direct->keeps_elements &&
                                         buffer_is_covered(operand->buffer, &operand->view));
        step->work += operand->buffer ? ELEMENT_WORK * view_count(&operand->view) : 0;
        if (uses[i] >= 0 && (!written || direct->keeps_elements))
            sources |= use_bit(uses[i]);
    }
    for (int use = 0; use < step->use_count; use++)
        step->uses[use].sources = sources;
}

/* The first word that holds this length, given that the array's own does. */
static uint16_t find_length(const struct form *form, const uint64_t *words, uint16_t own)
{
    for (const struct parameter *other = form->parameters;; other++)
        for (int k = 0; k < other->rank; k++)
            if (words[other->word + 1 + 2 * k] == words[own])
                return (uint16_t)(other->word + 1 + 2 * k);
}

static void add_parameter(struct form *form, const struct direct *direct, struct launch *launch)
{
    uint64_t *words = launch->table + HEAD_WORDS;
    const struct source *operand = &direct->operands[form->count];
    const struct view *view = &operand->view;
    struct parameter *parameter = &form->parameters[form->count];
    *parameter = (struct parameter){.type = (uint8_t)view->type,
                                    .is_scalar = operand->kind == SOURCE_SCALAR,
                                    .written = direct->outputs >> form->count & 1,
                                    .word = form->words};
    form->count++;
    if (parameter->is_scalar) {
        form->words += (uint16_t)record_scalar(launch, words + form->words, operand);
        return;
    }
    parameter->rank = (uint8_t)view->rank;
    words[form->words++] =
        operand->buffer ? (uint64_t)(view->offset * type_info[view->type].size) : 0;
    for (int k = 0; k < view->rank; k++) {
        const struct axis *axis = &view->axes[k];
        uint16_t length = form->words;
        words[form->words++] = (uint64_t)axis->length;
        words[form->words++] = (uint64_t)axis->stride;
        parameter->lengths[k] = direct->checked ? find_length(form, words, length) : length;
        parameter->unit |=
            (uint16_t)((axis->stride == 1 || (axis->length == 1 && k == view->rank - 1)) << k);
        parameter->as_long |= (uint16_t)((direct->checked && axis->length >= direct->items) << k);
    }
}

struct step *direct_launch(const struct direct *direct, const char *name,
                           const struct lowering *lowering)
{
    struct arena *arena = &lowering->batch->arena;
    struct step *step = batch_add_step(lowering->batch, STEP_LAUNCH, name, direct->count + 1);
    struct launch *launch = &step->launch;
    struct form *form = (struct form *)ARENA_ARRAY(arena, char, form_size(direct->count));
    int uses[MAX_ARGUMENTS] = {}, most_words = HEAD_WORDS;
    *form = (struct form){lowering->gpu_shape, direct->checked, (uint16_t)direct->room};
    direct_add_uses(step, direct, uses);
    for (int i = 0; i < direct->count; i++)
        most_words +=
            2 + 2 * (direct->operands[i].kind == SOURCE_SCALAR ? 0 : direct->operands[i].view.rank);
    launch->table = ARENA_ARRAY(arena, uint64_t, most_words);
    launch->patches = ARENA_ARRAY(arena, struct patch, direct->count + 1);
    launch->scalars = ARENA_ARRAY(arena, struct scalar_word, 2 * direct->count);
    for (int i = 0; i < direct->count; i++) {
        if (uses[i] >= 0)
            launch->patches[launch->patch_count++] =
                (struct patch){HEAD_WORDS + form->words, uses[i]};
        add_parameter(form, direct, launch);
    }

    struct direct_plan *plan = (struct direct_plan *)(launch->table + 1);
    int64_t groups = record_cpu_groups(direct->items / direct->least_chunk, lowering->device->units,
                                       MOST_GROUPS_PER_UNIT);
    *plan = (struct direct_plan){direct->items,
                                 form->gpu ? GROUP_THREADS : ceil_div(direct->items, groups)};
    launch->table[0] = (uint64_t)ceil_div(plan->items, plan->chunk);
    if (direct->explain) {
        const struct check *check = batch_add_check(
            lowering->batch, step, (struct check){direct->explain, direct->context});
        record_address(&(struct record){.launch = launch}, &plan->status, check->use,
                       check->offset);
    }
    launch->record_count = 1;
    launch->record_words = HEAD_WORDS + form->words;
    launch->recipe =
        (struct recipe){form, form_size(form->count), render_direct, form->gpu ? GROUP_THREADS : 1};
    struct script script = direct->script;
    script.name = script.name ? script.name : "body";
    record_append_script(&launch->recipe, arena, &script, direct->definitions);
    return step;
}
