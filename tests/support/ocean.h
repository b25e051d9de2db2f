/* support/ocean.h: an ocean modeller's systems: a, b, c and d, cut from one random array. */
#pragma once

#include "tests/support/fixture.h"
#include "tests/support/number.h"

enum { OCEAN_SYSTEMS = 64800, OCEAN_DEPTH = 120, OCEAN_PART = OCEAN_SYSTEMS * OCEAN_DEPTH };

/* Returns the elements, with room for a fifth part. The caller frees them. */
static inline double *ocean_upload(stride_session *s, stride_array parts[4])
{
    double *all = malloc(sizeof *all * 5 * OCEAN_PART);
    uint64_t seed = 64800;
    cr_assert(all);
    for (int i = 0; i < 4 * OCEAN_PART; i++)
        all[i] = 2 * random_real(&seed) - 1;
    stride_array whole =
        stride_upload(s, all, STRIDE_F64, STRIDE_SHAPE(4, OCEAN_SYSTEMS, OCEAN_DEPTH));
    for (int k = 0; k < 4; k++)
        parts[k] = stride_at(whole, "%d", k);
    return all;
}
