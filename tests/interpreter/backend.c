/* interpreter/backend.c: a back end that reads a launch's formula and job records as the kernels
 * do, on the host. A daemon linked with it compiles nothing, so tests can put thousands of programs
 * through the real planner, lowering, queue and pool.
 *
 * Bodies are the exception: see bodies.h. It visits jobs backwards and elements in a scattered
 * order, and fills new memory with noise, so that a plan which depends on either gives a wrong
 * answer. */
#include <unistd.h>

#include "backend/backend.h"
#include "backend/host.h"
#include "ops/record.h"
#include "tests/interpreter/bodies.h"
#include "tests/support/cumulate.h"
#include "tests/support/philox.h"

struct machine {
    const struct formula *formula;
    const void *plan;
    const int64_t *shape, *strides;
    const uint64_t *words;
    number values[MAX_NODES];
};

static void *at(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Where the formula fixes a stride, the kernel ignores the record's. */
static int64_t walk_offset(const struct machine *m, int walk, int64_t element, int inner, int outer)
{
    const struct formula *f = m->formula;
    const int64_t *strides = m->strides + (ptrdiff_t)walk * f->rank,
                  *wrap_at = strides + (ptrdiff_t)f->walks * f->rank;
    int64_t offset = 0;
    for (int k = f->rank - 1; k >= 0; k--) {
        int64_t index = element % m->shape[k];
        element /= m->shape[k];
        int fixed = k == f->rank - 1 ? inner : k == f->rank - 2 ? outer : ANY_STRIDE;
        offset += index * (fixed != ANY_STRIDE ? fixed : strides[k]);
        if (walk < f->wraps && index >= wrap_at[k])
            offset += wrap_at[f->wraps * f->rank + k];
    }
    return offset;
}

static int64_t node_offset(const struct machine *m, const struct node *node, int64_t element)
{
    const struct formula *f = m->formula;
    return walk_offset(m, node->walk, element, f->inner[node->walk],
                       f->row ? f->outer[node->walk] : ANY_STRIDE);
}

static uint64_t word_of(number value)
{
    return (uint64_t)(__int128)creall(value);
}

static void check(uint64_t *status, uint64_t value, uint64_t length)
{
    uint64_t sum = value + length;
    if (sum >= (length ? 2 * length : UINT64_C(1) << 63) && sum > *status)
        memcpy(status, (uint64_t[]){sum, length}, 2 * sizeof sum);
}

static number apply(int code, stride_type working, stride_type type, const number *operands)
{
    if (code == OP_BOUND)
        return creall(operands[0]) < 0 ? operands[0] + operands[1] : operands[0];
    if (code == CODE(PHILOX))
        return philox_reference(word_of(operands[0]), word_of(operands[1]), word_of(operands[2]));
    return code == CODE(ASTYPE) ? number_cast(operands[0], working, type)
                                : reference_apply(code, working, operands);
}

static void evaluate(struct machine *m, int64_t element)
{
    const struct formula *f = m->formula;
    for (int n = 0; n < f->node_count; n++) {
        const struct node *node = &f->nodes[n];
        stride_type type = node->type;
        number operands[MAX_OPERANDS] = {0}, *value = &m->values[n];
        for (int i = 0; i < node->argument_count; i++)
            operands[i] = m->values[node->arguments[i]];
        int64_t offset = node_offset(m, node, element);
        if (node->kind == NODE_LOAD) {
            *value = number_load(type, at(m->words[node->slot]), offset);
        } else if (node->kind == NODE_STORE) {
            number_store(type, at(m->words[node->slot]), offset, operands[0]);
        } else if (node->kind == NODE_INDEX) {
            *value = (long double)((int64_t)m->words[node->slot] + offset);
        } else if (node->kind == NODE_SCALAR) {
            *value = number_load(type, &m->words[f->operand_count + node->slot], 0);
        } else if (node->kind == NODE_GATHER) {
            uint64_t place = word_of(operands[0]), last = word_of(operands[1]);
            *value = number_load(type, at(m->words[node->slot]),
                                 offset + (int64_t)(place < last ? place : last));
        } else if (node->kind == NODE_CHECK) {
            check(at(m->words[f->operand_count + node->slot]), word_of(operands[0]),
                  word_of(operands[1]));
            *value = operands[0];
        } else if (node->kind == NODE_APPLY) {
            *value = apply(node->code, (stride_type)formula_working_type(f, node), type, operands);
        }
    }
}

static void run_map(struct machine *m)
{
    const int64_t prime = 1000000007;
    const struct map_plan *plan = m->plan;
    int64_t count = 1, unit = m->formula->carried;
    for (int k = 0; k < m->formula->rank; k++)
        count *= m->shape[k];
    for (int64_t i = 0; i < count; i++) {
        int64_t element = (i + 1) * prime % count,
                byte = unit * walk_offset(m, 0, element, 1, ANY_STRIDE);
        if (plan->carries)
            memcpy((char *)at(m->words[0]) + byte, (char *)at(m->words[1]) + byte, (size_t)unit);
        else
            evaluate(m, element);
    }
}

/* Of a reduction in two launches, the first does all the work. */
static void run_reduce(struct machine *m)
{
    const struct reduce_plan *plan = m->plan;
    const struct node *emit = &m->formula->nodes[m->formula->node_count - 1];
    stride_type result = m->formula->result_type;
    if (plan->combines) {
        memcpy(at(plan->result), at(plan->partials),
               (size_t)plan->outputs * stride_type_size(result));
        return;
    }
    number *values = must(calloc((size_t)plan->length, sizeof *values));
    double correction;
    memcpy(&correction, &plan->correction, sizeof correction);
    for (int64_t output = 0; output < plan->outputs; output++) {
        for (int64_t r = 0; r < plan->length; r++) {
            evaluate(m, plan->along ? output * plan->length + r : r * plan->outputs + output);
            values[emit->argument_count > 1 ? (int64_t)creall(m->values[emit->arguments[1]]) : r] =
                m->values[emit->arguments[0]];
        }
        number_store(
            result, at(plan->chunks > 1 ? plan->partials : plan->result), output,
            reference_reduce(m->formula->code, emit->type, values, plan->length, correction));
    }
    free(values);
}

/* A built-in scan. Of its launches, SCAN_RUN does all the work. */
static void run_scan(struct machine *m)
{
    const struct formula *f = m->formula;
    const struct lines_plan *plan = m->plan;
    const struct node *target = &f->nodes[f->node_count - 1], *last = target - 1;
    const char *definitions;
    record_script(target + 1, &definitions);
    bool along = strstr(definitions, "ALONG 1"), segmented = last->code;
    number *values = must(calloc(2 * (size_t)plan->length, sizeof *values)),
           *flags = values + plan->length;
    for (int64_t line = 0; plan->phase == SCAN_RUN && line < plan->lines; line++) {
        int64_t first = along ? line * plan->length : line, step = along ? 1 : plan->lines;
        for (int64_t r = 0; r < plan->length; r++) {
            evaluate(m, first + r * step);
            values[r] = m->values[last[-segmented].arguments[0]];
            flags[r] = segmented ? m->values[last->arguments[0]] : 0;
        }
        cumulate(f->code, target->type, values, flags, plan->length,
                 strstr(definitions, "EXCLUSIVE 1"));
        for (int64_t r = 0; r < plan->length; r++)
            number_store(target->type, at(m->words[target->slot]),
                         node_offset(m, target, first + r * step), values[r]);
    }
    free(values);
}

/* The one raw kernel that tests/programs runs. */
static int run_alternate(const struct launch *launch)
{
    const char *from = at(launch->table[0]);
    char *to = at(launch->table[RAW_WORDS]);
    size_t size = (uint32_t)launch->table[(ptrdiff_t)2 * RAW_WORDS];
    for (size_t i = 0; i < launch->raw->groups[0]; i++)
        memcpy(to + 2 * i * size, from + 2 * i * size, size);
    return 0;
}

static int launch(struct driver *driver, struct kernel *kernel, const struct launch *launch,
                  const struct memory *const *memories, int count, struct error *err)
{
    const struct formula *f = launch->recipe.bytes;
    if (kernel && *(struct kernel **)kernel)
        return bodies_launch(*(struct kernel **)kernel, launch, err);
    if (launch->raw)
        return run_alternate(launch);
    if (launch->first_group)
        return 0; /* the first slice has done it all */
    struct machine m = {.formula = f};
    for (int i = launch->record_count - 1; i >= 0; i--) {
        const int64_t *record =
            (const int64_t *)launch->table + (ptrdiff_t)i * launch->record_words;
        m.plan = record + 1;
        m.words =
            (const uint64_t *)record + launch->record_words - f->operand_count - f->scalar_words;
        m.strides = (const int64_t *)m.words - (ptrdiff_t)(f->walks + 2 * f->wraps) * f->rank;
        m.shape = m.strides - (ptrdiff_t)3 * f->rank;
        (f->code >= CODE(CUMULATIVE_SUM) ? run_scan : f->code ? run_reduce : run_map)(&m);
    }
    return 0;
}

static int call(struct driver *driver, const struct launch *launch,
                const struct memory *const *memories, struct workspace *workspace,
                struct error *err)
{
    void *room;
    if (host_prepare(launch->routine, workspace, &room, err))
        return err->status;
    host_run(launch->routine, launch->table + 1, room, 1);
    return 0;
}

static int copy(struct driver *driver, const struct memory *memory, const struct rows *rows,
                struct error *err)
{
    for (size_t row = 0; row < rows->rows; row++) {
        char *device = at(memory->address + rows->offset + row * rows->pitch),
             *host = (char *)rows->host + row * rows->width;
        memcpy(rows->to_device ? device : host, rows->to_device ? host : device, rows->width);
    }
    return 0;
}

static int allocate(struct driver *driver, struct memory *memory, struct error *err)
{
    memory->address = (uintptr_t)memset(must(malloc(memory->size)), 0x5b, memory->size);
    return 0;
}

static void release(struct driver *driver, const struct memory *memory)
{
    free(at(memory->address));
}

static int list(struct device_info *out, int capacity, struct error *problem)
{
    *out = (struct device_info){
        .name = "interpreter", .units = 2, .memory = 1 << 30, .largest_block = 1 << 30};
    return 1;
}

static int open_device(int ordinal, struct driver **out, struct error *err)
{
    *out = must(malloc(1));
    return 0;
}

static void close_device(struct driver *driver)
{
    free(driver);
}

/* A kernel points to that of its body, or to NULL. */
static int compile(struct driver *driver, const char *source, const char *entry, int threads,
                   struct kernel **out, struct error *err)
{
    struct kernel *body;
    if (bodies_compile(source, threads, &body, err))
        return err->status;
    *out = memcpy(must(malloc(sizeof(void *))), &body, sizeof(void *));
    return 0;
}

static void unload(struct driver *driver, struct kernel *kernel)
{
    if (*(struct kernel **)kernel)
        bodies_unload(*(struct kernel **)kernel);
    free(kernel);
}

/* Once the file that this variable names exists, the device has failed. */
static int check_health(struct error *err)
{
    const char *path = getenv("STRIDE_TEST_BREAKS_WITH");
    return path && !access(path, F_OK) ? fail(err, ERR(DEVICE), "it has been broken") : 0;
}

static int send_signal(struct driver *driver, struct signal *signal, struct error *err)
{
    signal->done(signal, check_health(err));
    return 0;
}

static int finish(struct driver *driver, struct error *err)
{
    return check_health(err);
}

static int list_none(struct device_info *out, int capacity, struct error *problem)
{
    error_set(problem, ERR(DEVICE), "this daemon has only the interpreter");
    return 0;
}

const struct backend cuda_backend = {.name = "cuda", .list = list_none};
const struct backend opencl_backend = {.name = "opencl",
                                       .list = list,
                                       .open = open_device,
                                       .close = close_device,
                                       .allocate = allocate,
                                       .release = release,
                                       .compile = compile,
                                       .unload = unload,
                                       .launch = launch,
                                       .call = call,
                                       .copy = copy,
                                       .signal = send_signal,
                                       .finish = finish};
