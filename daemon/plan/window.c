/* plan/window.c: the instructions that wait to be fused, and where to cut them. */
#include "plan/window.h"

#include <limits.h>

struct instruction *window_add(struct window *window)
{
    window->instructions =
        grow(window->instructions, window->count, &window->capacity, sizeof(struct instruction));
    return memset(&window->instructions[window->count++], 0, offsetof(struct instruction, view));
}

static const char *append_text(char **room, const char *text)
{
    const char *start = *room;
    *room = stpcpy(*room, text) + 1;
    return start;
}

struct instruction *window_add_procedure(struct window *window, int operands,
                                         const struct script *script)
{
    static const struct script none = {"", "", ""};
    script = script ? script : &none;
    size_t head = sizeof(struct procedure) + (size_t)operands * sizeof(struct source);
    size_t size =
        head + strlen(script->name) + strlen(script->text) + strlen(script->parameters) + 3;
    struct procedure *procedure = must(malloc(size));
    char *room = (char *)procedure + head;
    *procedure = (struct procedure){.size = size, .count = operands};
    procedure->script.name = append_text(&room, script->name);
    procedure->script.text = append_text(&room, script->text);
    procedure->script.parameters = append_text(&room, script->parameters);
    window->procedure_bytes += size;

    struct instruction *instruction = window_add(window);
    instruction->procedure = procedure;
    return instruction;
}

void window_add_free(struct window *window, struct buffer *buffer)
{
    window->frees =
        grow(window->frees, window->free_count, &window->free_capacity, sizeof(struct window_free));
    window->frees[window->free_count++] = (struct window_free){buffer, window->count};
}

int window_choose_cut(const struct window *window)
{
    int best = window->count, fewest = INT_MAX, live = 0, next_free = 0;
    for (int cut = 1; cut <= window->count; cut++) {
        live += window->instructions[cut - 1].creates;
        for (; next_free < window->free_count && window->frees[next_free].after <= cut; next_free++)
            live--;
        if (cut >= window->count / 2 && live <= fewest) {
            fewest = live;
            best = cut;
        }
    }
    return best;
}

int window_frees_within(const struct window *window, int count)
{
    int frees = window->free_count;
    while (frees && window->frees[frees - 1].after > count)
        frees--;
    return frees;
}

void window_remove(struct window *window, int count)
{
    int frees = window_frees_within(window, count);
    window->free_count -= frees;
    for (int i = 0; i < window->free_count; i++) {
        window->frees[i] = window->frees[frees + i];
        window->frees[i].after -= count;
    }
    for (int i = 0; i < count; i++) {
        struct procedure *procedure = window->instructions[i].procedure;
        failure_drop(window->instructions[i].failure);
        window->procedure_bytes -= procedure ? procedure->size : 0;
        free(procedure);
    }
    window->count -= count;
    if (window->count)
        memmove(window->instructions, window->instructions + count,
                (size_t)window->count * sizeof(struct instruction));
}

void window_destroy(struct window *window)
{
    free(window->instructions);
    free(window->frees);
    *window = (struct window){0};
}
