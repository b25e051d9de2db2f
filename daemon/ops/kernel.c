/* ops/kernel.c: users' kernels, in our dialect or raw. */
#include <inttypes.h>

#include "ops/direct.h"
#include "ops/fault.h"
#include "ops/record.h"
#include "proto/script.h"
#include "proto/util.h"

/* Elements of the operands that are worth a CPU's group. */
enum { CPU_LEAST_GROUP = 1 << 12 };

/* What a message about a bad index needs, once the procedure has gone. */
struct operands {
    const char *declarations;
    int count;
    struct view views[];
};

static int explain_index(void *context, const int64_t *status, struct error *err)
{
    const struct operands *operands = context;
    struct fault fault = fault_read(status);
    struct declarations declared;
    int i = fault.cause / MAX_RANK;
    if (i >= operands->count || script_declarations(operands->declarations, &declared, err))
        return fail(err, ERR(DEVICE), "a kernel has written outside its operands");
    return fail(err, ERR(INDEX),
                "index %" PRId64
                " is out of bounds for axis %d of %.*s, of shape %s, at i = %" PRId64,
                fault.value, fault.cause % MAX_RANK, declared.list[i].length, declared.list[i].name,
                view_shape_text(&operands->views[i]).text, fault.item);
}

static void launch_body(struct direct *direct, const int64_t *parameters, const char *name,
                        const struct lowering *lowering)
{
    struct batch *batch = lowering->batch;
    struct operands *operands = must(
        arena_alloc(&batch->arena, sizeof *operands + (size_t)direct->count * sizeof(struct view)));
    int64_t elements = 0;
    *operands = (struct operands){batch_keep_text(batch, direct->script.parameters), direct->count};
    for (int i = 0; i < direct->count; i++) {
        operands->views[i].rank = 0;
        if (direct->operands[i].kind != SOURCE_SCALAR)
            view_copy(&operands->views[i], &direct->operands[i].view);
        elements += view_count(&operands->views[i]);
    }
    direct->items = parameters[0];
    direct->checked = !parameters[1];
    direct->least_chunk = ceil_div(CPU_LEAST_GROUP, max_i64(elements / direct->items, 1));
    direct->explain = direct->checked ? explain_index : NULL;
    direct->context = operands;
    direct_launch(direct, name, lowering);
}

static char *render_raw(const void *recipe)
{
    struct script script = record_script(recipe, &(const char *){NULL});
    char *source;
    return must(asprintf(&source, "#line 1 \"%s\"\n%s\n", script.name, script.text) < 0 ? NULL
                                                                                        : source);
}

static void launch_raw(const struct direct *direct, const int64_t *geometry, const char *name,
                       struct batch *batch)
{
    struct step *step = batch_add_step(batch, STEP_LAUNCH, name, direct->count);
    struct launch *launch = &step->launch;
    struct raw *raw = ARENA_NEW(&batch->arena, struct raw);
    struct declarations declared;
    struct error err;
    int uses[MAX_ARGUMENTS];
    must(script_declarations(direct->script.parameters, &declared, &err) ? NULL : &declared);
    direct_add_uses(step, direct, uses);
    for (int k = 0; k < 3; k++) {
        raw->groups[k] = (uint32_t)geometry[k];
        raw->threads[k] = (uint32_t)geometry[3 + k];
    }
    raw->count = direct->count;
    launch->raw = raw;
    launch->table = ARENA_ARRAY(&batch->arena, uint64_t, RAW_WORDS * raw->count);
    launch->patches = ARENA_ARRAY(&batch->arena, struct patch, raw->count);
    launch->scalars = ARENA_ARRAY(&batch->arena, struct scalar_word, RAW_WORDS * raw->count);
    for (int i = 0; i < raw->count; i++) {
        const struct source *operand = &direct->operands[i];
        uint64_t *words = launch->table + (ptrdiff_t)RAW_WORDS * i;
        int size = type_info[operand->view.type].size;
        if (operand->kind == SOURCE_SCALAR) {
            raw->arguments[i] = (struct raw_argument){
                declared.list[i].role == ROLE_LOCAL ? RAW_LOCAL : RAW_VALUE, (uint32_t)size};
            record_scalar(launch, words, operand);
        } else {
            raw->arguments[i] = (struct raw_argument){RAW_ADDRESS, sizeof *words};
            *words = 0;
            if (uses[i] >= 0)
                record_address(&(struct record){.launch = launch}, words, uses[i],
                               operand->view.offset * size);
        }
    }
    launch->recipe = (struct recipe){.bytes = "", .render = render_raw};
    record_append_script(&launch->recipe, &batch->arena,
                         &(struct script){direct->script.name, direct->script.text, ""}, NULL);
}

static void lower_kernel(struct job *job, const struct lowering *lowering)
{
    const struct procedure *procedure = job->root->procedure;
    const char *name = batch_keep_text(lowering->batch, job->root->name);
    struct direct direct = {.script = procedure->script,
                            .operands = procedure->operands,
                            .count = procedure->count,
                            .outputs = procedure->outputs,
                            .keeps_elements = true};
    if (job->root->code == OP(RAW_KERNEL))
        launch_raw(&direct, procedure->parameters, name, lowering->batch);
    else
        launch_body(&direct, procedure->parameters, name, lowering);
}

const struct family kernel_family = {.can_fail = true, .lower = lower_kernel};
