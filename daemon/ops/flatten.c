/* ops/flatten.c: turns a job's expressions into a formula's nodes and a step's uses. */
#include "ops/flatten.h"

#include <inttypes.h>

void flatten_begin(struct flat *flat, const struct job *job, struct batch *batch, int extra_uses)
{
    memset(&flat->formula, 0, offsetof(struct formula, nodes));
    flat->batch = batch;
    flat->step = batch_add_step(batch, STEP_LAUNCH, job->root->name,
                                job->load_count + job->output_count + extra_uses);
}

static int add_node(struct flat *flat, const struct node *node, use_set sources)
{
    for (int i = 0; i < node->argument_count; i++)
        sources |= flat->sources[node->arguments[i]];
    flat->formula.nodes[flat->formula.node_count] = *node;
    flat->sources[flat->formula.node_count] = sources;
    return flat->formula.node_count++;
}

/* For the node that is added next. */
static uint16_t add_operand(struct flat *flat, const struct access *access, int use)
{
    flat->operands[flat->formula.operand_count] =
        (struct operand){*access, flat->formula.node_count, use};
    return flat->formula.operand_count++;
}

static int input_use(struct step *step, struct buffer *buffer, enum use_kind kind)
{
    for (int i = 0; i < step->use_count; i++)
        if (step->uses[i].buffer == buffer && step->uses[i].kind == kind)
            return i;
    return step_add_use(step, buffer, kind, false);
}

static int flatten_same(struct flat *flat, struct term *term)
{
    int node = flatten_term(flat, term->arguments[0]);
    if (!term->access.buffer)
        return node;
    /* A node of its own, or the value's other users would get this mark too. */
    struct node copy = {.kind = NODE_APPLY,
                        .type = (uint8_t)term->type,
                        .code = OP(ASTYPE),
                        .argument_count = 1,
                        .arguments = {(uint16_t)node}};
    return add_node(flat, &copy, use_bit(input_use(flat->step, term->access.buffer, USE_MARK)));
}

/* For the status of these two, see report_check in kernels/launch.h. */
static int explain_power(void *, const int64_t *status, struct error *err)
{
    return fail(err, ERR(VALUE), "integers cannot be raised to the negative power %" PRId64,
                *status);
}

static int explain_index(void *axis, const int64_t *status, struct error *err)
{
    return fail(err, ERR(INDEX), "%" PRId64 " is out of bounds for axis %u with size %" PRId64,
                (int64_t)((uint64_t)status[0] - (uint64_t)status[1]), *(uint32_t *)axis, status[1]);
}

/* Returns the use of its status. */
static int add_check(struct flat *flat, const struct instruction *checked, const struct node *node)
{
    uint32_t *axis = ARENA_NEW(&flat->batch->arena, uint32_t);
    *axis = checked->reduced;
    flat->scalars[flat->formula.scalar_words++] = NULL;
    return batch_add_check(flat->batch, flat->step,
                           (struct check){checked->code == OP(POW) ? explain_power : explain_index,
                                          axis, .name = checked->name,
                                          .sources = flat->sources[*node->arguments]})
        ->use;
}

static int flatten_new(struct flat *flat, struct term *term)
{
    struct node node = {.type = (uint8_t)term->type,
                        .code = (uint8_t)term->code,
                        .argument_count = (uint8_t)term->argument_count};
    use_set sources = 0;
    for (int i = 0; i < term->argument_count; i++)
        node.arguments[i] = (uint16_t)flatten_term(flat, term->arguments[i]);
    switch (term->kind) {
    case TERM_SAME:
        return flatten_same(flat, term);
    case TERM_TARGET:
        unreachable();
    case TERM_CHECK:
        node.kind = NODE_CHECK;
        node.slot = flat->formula.scalar_words;
        sources = use_bit(add_check(flat, term->checked, &node));
        break;
    case TERM_GATHER:
    case TERM_LOAD: {
        int use = input_use(flat->step, term->access.buffer, USE_READ);
        node.kind = term->kind == TERM_LOAD ? NODE_LOAD : NODE_GATHER;
        node.slot = add_operand(flat, &term->access, use);
        sources = use_bit(use);
        break;
    }
    case TERM_INDEX:
        node.kind = NODE_INDEX;
        node.slot = add_operand(flat, &term->access, -1);
        break;
    case TERM_SCALAR:
        node.kind = NODE_SCALAR;
        node.slot = flat->formula.scalar_words;
        flat->scalars[node.slot] = term->scalar;
        flat->formula.scalar_words += 1 + (term->type == TYPE_C128);
        break;
    case TERM_APPLY:
        node.kind = NODE_APPLY;
        break;
    }
    return add_node(flat, &node, sources);
}

int flatten_term(struct flat *flat, struct term *term)
{
    if (term->number < 0)
        term->number = flatten_new(flat, term);
    return term->number;
}

struct node *flatten_write(struct flat *flat, enum node_kind kind, const struct access *access,
                           const struct view *view, use_set sources)
{
    int use = step_add_use(flat->step, access->buffer, USE_WRITE,
                           buffer_is_covered(access->buffer, view));
    flat->step->uses[use].sources = sources;
    struct node node = {.kind = (uint8_t)kind,
                        .type = (uint8_t)access->buffer->type,
                        .slot = add_operand(flat, access, use)};
    return &flat->formula.nodes[add_node(flat, &node, 0)];
}

void flatten_outputs(struct flat *flat, const struct job *job)
{
    for (int i = job->output_count - 1; i >= 0; i--)
        flatten_term(flat, job->outputs[i].value);
    for (const struct output *output = job->outputs; output < job->outputs + job->output_count;
         output++) {
        int value = output->value->number;
        struct node *store = flatten_write(flat, NODE_STORE, &output->access,
                                           &output->instruction->view, flat->sources[value]);
        store->arguments[store->argument_count++] = (uint16_t)value;
    }
}

struct node *flatten_statement(struct flat *flat, enum node_kind kind, int first, int second)
{
    struct node node = {.kind = (uint8_t)kind,
                        .type = flat->formula.nodes[first].type,
                        .argument_count = second < 0 ? 1 : 2,
                        .arguments = {(uint16_t)first, (uint16_t)(second < 0 ? 0 : second)}};
    return &flat->formula.nodes[add_node(flat, &node, 0)];
}
