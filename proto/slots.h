/* proto/slots.h: the memory that a local client shares with the daemon, as stride.proto describes.
 */
#pragma once

#include <stdint.h>

enum { SLOT_BYTES = 1 << 20, SLOT_COUNT = 64 };

/* A new descriptor, or -1. */
int slots_create(void);
/* NULL unless the descriptor is memory that nobody can take away. Accepts -1. */
char *slots_map(int fd);
/* Accepts NULL. */
void slots_unmap(char *slots);

static inline char *slots_at(char *slots, uint32_t slot)
{
    return slots + (uint64_t)(slot - 1) * SLOT_BYTES;
}

static inline uint64_t slot_bit(uint32_t slot)
{
    return UINT64_C(1) << (slot - 1);
}
