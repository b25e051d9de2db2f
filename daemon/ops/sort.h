/* ops/sort.h: the launches of a stable sort of each row, which session/sorting.c strings together.
 *
 * Short rows take one launch, with the operands (result, keys). Longer ones take a pass for each
 * digit. A pass counts the digit's values in each chunk, sums those counts in the order of (value,
 * chunk), and moves each key to its place. A CPU makes all passes at once if a row is one chunk. */
#pragma once

#include "ir/batch.h"

enum sort_launch { SORT_SHORT, SORT_COUNT, SORT_MOVE, SORT_WHOLE };

enum sort_parameter {
    SORT_LAUNCH,
    SORT_DESCENDS,
    SORT_PASS,
    SORT_PASSES,
    SORT_CHUNK,
    SORT_PARAMETERS
};

/* Matrices with dense rows, or empty where they are not needed. A pass writes the even arrays if an
 * even number of passes follow it, but the last writes its positions to the order. */
enum sort_operand {
    SORT_EVEN_KEYS,
    SORT_ODD_KEYS,
    SORT_EVEN_POSITIONS,
    SORT_ODD_POSITIONS,
    SORT_ORDER,
    SORT_TALLIES, /* the counts, or their sums */
    SORT_KEYS,
    SORT_LEAST,
    SORT_GREATEST,
    SORT_OPERANDS
};

/* The outputs of a launch that moves keys. */
enum { SORT_MOVED = (1 << SORT_TALLIES) - 1 };

static inline int sort_short_length(bool gpu)
{
    return gpu ? SORT_SHORT_GPU : SORT_SHORT_CPU;
}

int64_t sort_chunk(const struct view *keys, bool gpu, int units);
