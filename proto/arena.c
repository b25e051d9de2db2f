/* proto/arena.c: memory that is freed all at once. */
#include "proto/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, FIRST_CHUNK = 2 << 10, LARGEST_CHUNK = 1 << 20 };

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    alignas(ALIGNMENT) char bytes[];
};

static void start_chunk(struct arena *arena, struct arena_chunk *chunk)
{
    arena->chunks = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (arena->cap && size > arena->cap - arena->size)
        return NULL;
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->chunks || padded > (size_t)(arena->end - arena->next)) {
        size_t room = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK;
        if (room > LARGEST_CHUNK)
            room = LARGEST_CHUNK;
        if (room < padded)
            room = padded;
        struct arena_chunk *chunk = malloc(sizeof *chunk + room);
        if (!chunk)
            return NULL;
        *chunk = (struct arena_chunk){.older = arena->chunks, .size = room};
        start_chunk(arena, chunk);
    }
    void *out = arena->next;
    arena->next += padded;
    arena->size += size;
    ASAN_UNPOISON_MEMORY_REGION(out, size);
    return out;
}

static void free_chunks(struct arena_chunk *chunk)
{
    while (chunk) {
        struct arena_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(struct arena *arena)
{
    if (!arena->chunks)
        return;
    free_chunks(arena->chunks->older);
    arena->chunks->older = NULL;
    arena->size = 0;
    start_chunk(arena, arena->chunks);
}

void arena_free(struct arena *arena)
{
    free_chunks(arena->chunks);
    *arena = (struct arena){.cap = arena->cap};
}
