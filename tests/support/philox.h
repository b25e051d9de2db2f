/* support/philox.h: PHILOX of stride.proto, from Random123's own generator. */
#pragma once

#include <Random123/philox.h>

static inline uint64_t philox_reference(uint64_t counter, uint64_t key, uint64_t bound)
{
    philox4x32_ctr_t words =
        philox4x32(((philox4x32_ctr_t){{(uint32_t)counter, (uint32_t)(counter >> 32)}}),
                   ((philox4x32_key_t){{(uint32_t)key, (uint32_t)(key >> 32)}}));
    unsigned __int128 low = (uint64_t)words.v[1] << 32 | words.v[0],
                      high = (uint64_t)words.v[3] << 32 | words.v[2];
    return (uint64_t)(bound ? (high * bound + (low * bound >> 64)) >> 64 : high);
}
