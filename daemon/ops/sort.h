/* ops/sort.h: the passes of a stable radix sort, which session/procedures.c strings together.
 *
 * A pass counts the values of one digit in each chunk of the keys, sums those counts in the order
 * of (value, chunk), and moves each key to its place. Both launches have the operands (written,
 * written keys, sums, keys, positions), where one that is not needed is empty, and the parameters
 * (launch, shift, bits, chunk). Counting writes the counts, and moving writes the positions. */
#pragma once

#include <stdint.h>

enum { SORT_COUNT, SORT_MOVE };

struct sort_shape {
    int digit_bits;
    int64_t chunk;
};

struct sort_shape sort_shape(int64_t length, int bits, bool gpu, int units);
