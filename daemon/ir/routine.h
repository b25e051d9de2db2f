/* ir/routine.h: a call to a library, as stride.proto defines MATMUL to SVD. */
#pragma once

#include "proto/routine.h"

/* A launch's record has an address for each operand, and one for an int32 for each matrix that is
 * factored: 0, or LAPACK's `info`. */
enum { ROUTINE_INFO = MAX_ROUTINE_OPERANDS, ROUTINE_ADDRESSES };

/* A matrix whose rows, or columns if it is turned, are dense and `leading` elements apart. */
struct factor {
    bool turned;
    int64_t leading;
};

/* An axis of a batch of products. The steps are the operands', in elements. */
struct repeat {
    int64_t count, steps[3];
};

/* All that a library's plan depends on, without padding. The arrays are dense. */
struct transform {
    int64_t type; /* of the signal, which may be real */
    int64_t inverse, batches, rank, lengths[MAX_FFT_RANK];
};

struct routine {
    int code;
    enum type type; /* of the first operand */
    bool gpu_shape;

    /* MATMUL: (m, k) by (k, n). The product is not turned. */
    int64_t m, n, k;
    struct factor factors[3];
    struct repeat inner, outer[MAX_RANK];
    int outer_rank;

    struct transform transform;

    /* The factorings: `batches` of m by n, each dense and stored by columns. k is the columns of
     * the right-hand sides, of Q, of U or of the eigenvectors, or 0 if those are left out. */
    int64_t batches;
    int64_t bytes[MAX_ROUTINE_OPERANDS]; /* of each operand, for one matrix */
};

/* Sets the addresses of the nth inner batch of products. False if there is none. */
static inline bool routine_find_products(const struct routine *routine, const uint64_t *addresses,
                                         int64_t n, uint64_t out[3])
{
    memcpy(out, addresses, 3 * sizeof *out);
    for (const struct repeat *axis = routine->outer; axis < routine->outer + routine->outer_rank;
         n /= axis++->count)
        for (int i = 0; i < 3; i++)
            out[i] += (uint64_t)(n % axis->count * axis->steps[i] * type_info[routine->type].size);
    return !n;
}

static inline void *memory_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Sets the pointers for the nth matrix of a factoring. */
static inline void routine_find_matrix(const struct routine *routine, const uint64_t *addresses,
                                       int64_t n, void *out[ROUTINE_ADDRESSES])
{
    for (int i = 0; i < ROUTINE_ADDRESSES; i++)
        out[i] = memory_pointer(addresses[i] + (uint64_t)n * (i == ROUTINE_INFO
                                                                  ? sizeof(int32_t)
                                                                  : (size_t)routine->bytes[i]));
}
