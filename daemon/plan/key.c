/* plan/key.c: all that planning depends on in a window. */
#include "plan/key.h"

#include "proto/util.h"

enum { VIEW_WORDS = 2 + 2 * MAX_RANK, HEAD_WORDS = 4 + MAX_RANK + MAX_PROCEDURE_PARAMETERS };

static uint64_t *reserve(struct key *key, int64_t words)
{
    key->words = grow(key->words, key->size + (int)words, &key->capacity, sizeof *key->words);
    return key->words + key->size;
}

static const struct base *base_of(struct key *key, struct buffer *buffer, int64_t offset)
{
    if (!buffer->number) {
        key->bases = grow(key->bases, key->base_count, &key->base_capacity, sizeof *key->bases);
        key->bases[key->base_count] = (struct base){buffer, offset};
        buffer->number = ++key->base_count;
    }
    return &key->bases[buffer->number - 1];
}

static uint64_t *put_view(struct key *key, uint64_t *out, struct buffer *buffer,
                          const struct view *view)
{
    *out++ = (uint64_t)(view->offset - (buffer ? base_of(key, buffer, view->offset)->origin : 0));
    *out++ = view->type | (uint64_t)view->rank << 8 | (uint64_t)(buffer ? buffer->number : 0) << 32;
    for (int k = 0; k < view->rank; k++) {
        *out++ = (uint64_t)view->axes[k].length;
        *out++ = (uint64_t)view->axes[k].stride;
    }
    return out;
}

static uint64_t *put_source(struct key *key, uint64_t *out, struct source *source)
{
    *out++ = source->kind | (uint64_t)source->as << 8 | (uint64_t)source->view.type << 16;
    if (source->kind != SOURCE_SCALAR)
        return put_view(key, out, source->buffer, &source->view);
    key->scalars =
        grow(key->scalars, key->scalar_count, &key->scalar_capacity, sizeof *key->scalars);
    memcpy(key->scalars[key->scalar_count], source->bits, sizeof source->bits);
    source->number = ++key->scalar_count;
    return out;
}

static uint64_t *put_procedure(struct key *key, uint64_t *out, struct procedure *procedure)
{
    const char *text = procedure->script.name;
    size_t size = (size_t)((char *)procedure + procedure->size - text);
    *out++ = procedure->outputs | (uint64_t)procedure->count << 32 |
             (uint64_t)procedure->keeps_elements << 48;
    *out++ = size;
    out = mempcpy(out, procedure->parameters, sizeof procedure->parameters);
    out[size / sizeof *out] = 0;
    memcpy(out, text, size);
    out += size / sizeof *out + 1;
    for (int i = 0; i < procedure->count; i++)
        out = put_source(key, out, &procedure->operands[i]);
    return out;
}

static void put_instruction(struct key *key, struct instruction *instruction)
{
    struct procedure *procedure = instruction->procedure;
    /* A procedure's size allows for each of its operands to be a whole view. */
    uint64_t *out = reserve(key, HEAD_WORDS + (1 + MAX_OPERANDS) * (1 + VIEW_WORDS) +
                                     (procedure ? (int64_t)(procedure->size / sizeof *out) : 0));
    *out++ = instruction->family | (uint64_t)instruction->code << 8 |
             (uint64_t)instruction->creates << 24 | (uint64_t)instruction->rolls << 25 |
             (uint64_t)instruction->source_count << 26 | (uint64_t)instruction->reduced << 32;
    if (procedure) {
        key->size = (int)(put_procedure(key, out, procedure) - key->words);
        return;
    }
    *out++ = (uintptr_t)instruction->name;
    if (instruction->family == FAMILY_REDUCE)
        out = mempcpy(out, &instruction->correction, sizeof instruction->correction);
    out = put_view(key, out, instruction->target, &instruction->view);
    for (int k = 0; instruction->rolls && k < instruction->view.rank; k++)
        *out++ = (uint64_t)instruction->shift[k];
    for (int i = 0; i < instruction->source_count; i++)
        out = put_source(key, out, &instruction->sources[i]);
    key->size = (int)(out - key->words);
}

bool key_begin(struct key *key, struct window *window, int count, uint64_t setting)
{
    key->size = key->base_count = key->scalar_count = 0;
    memcpy(reserve(key, 2), (uint64_t[]){setting, (uint64_t)count}, 2 * sizeof *key->words);
    key->size = 2;
    for (int i = 0; i < count; i++) {
        if (window->instructions[i].failure)
            return false;
        put_instruction(key, &window->instructions[i]);
    }
    for (int i = window_frees_within(window, count); i--;)
        if (window->frees[i].buffer->number)
            key->bases[window->frees[i].buffer->number - 1].freed = true;
    uint64_t *out = reserve(key, key->base_count);
    for (const struct base *base = key->bases; base < key->bases + key->base_count; base++)
        *out++ =
            (uint64_t)base->buffer->count << 8 | (uint64_t)base->buffer->type << 1 | base->freed;
    key->size += key->base_count;
    return true;
}

void key_end(struct key *key)
{
    for (int i = 0; i < key->base_count; i++)
        key->bases[i].buffer->number = 0;
}

void key_destroy(struct key *key)
{
    free(key->words);
    free(key->bases);
    free(key->scalars);
}
