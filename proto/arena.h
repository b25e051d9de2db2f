/* proto/arena.h: memory that is freed all at once. */
#pragma once

#include <stddef.h>

/* All zeros is an empty arena without a cap. */
struct arena {
    size_t cap;  /* on size; 0 for none */
    size_t size; /* bytes handed out */
    struct arena_chunk *chunks;
    char *next, *end;
};

/* Uninitialised and 16-byte aligned. NULL past the cap, or when the host has no memory. */
void *arena_alloc(struct arena *arena, size_t size);
/* Frees the contents, and keeps some memory for the next use. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
