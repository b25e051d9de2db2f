/* lib/outbox.c: gathers operations and frees into Operations messages. */
#include "lib/outbox.h"

#include <stdlib.h>

#include "lib/wire.h"
#include "proto/layout.h"

enum {
    /* Even the largest operations then fit in one message. One with a script goes alone. */
    MAX_OPERATIONS = 128,
    MAX_FREES = 1024,
    /* Each operand has its own number in a set, so that one cannot evict another's layout. The
       later operands of a procedure have one number each. */
    LAYOUT_WAYS = 4,
    LAYOUT_SET_BITS = 8,
};

struct entry {
    Stride__Operation message;
    uint64_t operands[3 * MAX_ARGUMENTS], scalars[2 * MAX_ARGUMENTS];
    int64_t parameters[MAX_RANK];
    Stride__Layout *layouts[MAX_ARGUMENTS];
};

struct known_layout {
    bool defined;
    struct view view;
};

struct outbox {
    int count, free_count;
    Stride__Operation *list[MAX_OPERATIONS];
    struct entry entries[MAX_OPERATIONS];
    uint32_t frees[MAX_FREES];
    struct arena arena; /* for what few operations have */
    struct known_layout layouts[(LAYOUT_WAYS << LAYOUT_SET_BITS) + MAX_ARGUMENTS];
};

struct outbox *outbox_new(void)
{
    return calloc(1, sizeof(struct outbox));
}

void outbox_free(struct outbox *outbox)
{
    if (outbox)
        arena_free(&outbox->arena);
    free(outbox);
}

void outbox_pack(stride_session *session, bool flush)
{
    struct outbox *outbox = session->outbox;
    if (!outbox->count && !flush)
        return;
    Stride__Operations operations = STRIDE__OPERATIONS__INIT;
    Stride__Request request = STRIDE__REQUEST__INIT;
    operations.n_list = (size_t)outbox->count;
    operations.list = outbox->list;
    operations.flush = flush;
    request.kind_case = STRIDE__REQUEST__KIND_OPERATIONS;
    request.operations = &operations;
    wire_put(session, &request, NULL);
    outbox->count = outbox->free_count = 0;
    arena_reset(&outbox->arena);
}

static struct entry *add_entry(stride_session *session, int code)
{
    struct outbox *outbox = session->outbox;
    if (outbox->count == MAX_OPERATIONS)
        outbox_pack(session, false);
    struct entry *entry = &outbox->entries[outbox->count];
    Stride__Operation *message = outbox->list[outbox->count++] = &entry->message;
    *message = (Stride__Operation)STRIDE__OPERATION__INIT;
    message->code = (Stride__Opcode)code;
    message->operands = entry->operands;
    message->scalars = entry->scalars;
    message->parameters = entry->parameters;
    message->layouts = entry->layouts;
    message->frees = outbox->frees + outbox->free_count;
    return entry;
}

static uint32_t layout_set(const struct view *view)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (view->type + 1) * golden;
    for (int k = 0; k < view->rank; k++)
        hash = ((hash + (uint64_t)view->axes[k].length) * golden + (uint64_t)view->axes[k].stride) *
               golden;
    return (uint32_t)(hash >> (64 - LAYOUT_SET_BITS));
}

/* Defines the layout with this operation, unless the daemon has it. */
static uint32_t layout_number(stride_session *session, struct entry *entry, const struct view *view,
                              int operand)
{
    uint32_t number =
        (operand < LAYOUT_WAYS ? layout_set(view) : 1 << LAYOUT_SET_BITS) * LAYOUT_WAYS +
        (uint32_t)operand;
    struct known_layout *known = &session->outbox->layouts[number];
    if (known->defined && known->view.type == view->type && known->view.rank == view->rank &&
        !memcmp(known->view.axes, view->axes, (size_t)view->rank * sizeof view->axes[0]))
        return number;
    struct layout_message *message =
        session_needs(session, arena_alloc(&session->outbox->arena, sizeof *message));
    if (message)
        entry->layouts[entry->message.n_layouts++] = layout_pack(message, view, number);
    known->defined = true;
    view_copy(&known->view, view);
    return number;
}

static void add_operand(struct entry *entry, uint64_t handle, uint64_t offset, uint64_t layout)
{
    uint64_t *words = entry->operands + entry->message.n_operands;
    words[0] = handle;
    words[1] = offset;
    words[2] = layout;
    entry->message.n_operands += 3;
}

void outbox_call(stride_session *session, const struct call *call, uint32_t result)
{
    if (call->script)
        outbox_pack(session, false);
    struct entry *entry = add_entry(session, call->code);
    Stride__Operation *message = &entry->message;
    message->result = result;
    message->outputs = call->outputs;
    message->type = (Stride__Type)call->type;
    for (; message->n_parameters < call->parameter_count; message->n_parameters++)
        entry->parameters[message->n_parameters] = call->parameters[message->n_parameters];
    for (int i = 0; i < call->argument_count; i++) {
        const struct argument *argument = &call->arguments[i];
        if (!argument->is_scalar) {
            add_operand(entry, argument->base, (uint64_t)argument->view.offset,
                        layout_number(session, entry, &argument->view, i));
            continue;
        }
        add_operand(entry, 0, 0, argument->scalar.type);
        for (int word = 0; word <= (argument->scalar.type == TYPE_C128); word++)
            entry->scalars[message->n_scalars++] = argument->scalar.bits[word];
    }
    if (!call->script)
        return;
    Stride__Script script = STRIDE__SCRIPT__INIT;
    script.name = (char *)call->script->name;
    script.text = (char *)call->script->text;
    script.parameters = (char *)call->script->parameters;
    message->script = &script;
    outbox_pack(session, false);
    message->script = NULL;
}

void outbox_fail(stride_session *session, uint32_t base, const struct error *error)
{
    Stride__Error message = STRIDE__ERROR__INIT;
    message.status = (Stride__Status)error->status;
    message.message = (char *)error->message;
    struct entry *entry = add_entry(session, OP(FAIL));
    entry->message.error = &message;
    if (base)
        add_operand(entry, base, 0, 0);
    outbox_pack(session, false);
    entry->message.error = NULL;
}

void outbox_release(stride_session *session, uint32_t base)
{
    struct outbox *outbox = session->outbox;
    if (outbox->free_count == MAX_FREES)
        outbox_pack(session, false);
    if (!outbox->count)
        add_entry(session, OP(NOTHING));
    outbox->frees[outbox->free_count++] = base;
    outbox->list[outbox->count - 1]->n_frees++;
}
