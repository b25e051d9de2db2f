/* kernels/tile_gpu.cl: element-wise work on a GPU, where the TILED operands lie across the rows of
 * the output. Each tile of them is read in its own order and turned round in shared memory. */

/* Odd, so that a column falls in different banks. */
#define PITCH (TILE + 1)
#define ROWS_AT_ONCE (GROUP_THREADS / TILE)

#define TILE_POINTER(type, slot, walk) LOCAL const stored_##type *tile##slot;
struct context {
    TILED(TILE_POINTER)
    int position;
};

#define FROM_TILE(slot, l) (context->tile##slot[context->position + (l) * ROWS_AT_ONCE])

/* Sets index to a place in the tile, or to the nearest one in the array; true if they agree. */
DEVICE bool find_in_tile(JOB job, const index_t *corner, int row, int column, index_t *index)
{
    const index_t rows = (index_t)job->shape[RANK - 2] - corner[RANK - 2];
    const index_t columns = (index_t)job->shape[RANK - 1] - corner[RANK - 1];
    UNROLL
    for (int k = 0; k < RANK; k++)
        index[k] = corner[k];
    index[RANK - 2] += LESSER(row, rows - 1);
    index[RANK - 1] += LESSER(column, columns - 1);
    return row < rows && column < columns;
}

#define DECLARE_TILE(type, slot, walk) SHARED stored_##type tile##slot[TILE * PITCH];

#define FILL_TILE(type, slot, walk)                                                             \
    context.tile##slot = tile##slot;                                                            \
    UNROLL                                                                                      \
    for (int pass = 0; pass < TILE / ROWS_AT_ONCE; pass++) {                                    \
        const int column = slow + pass * ROWS_AT_ONCE;                                          \
        find_in_tile(job, corner, fast, column, index);                                         \
        tile##slot[column * PITCH + fast] = OPERAND(type, slot)[walk_offset(job, walk, index)]; \
    }

KERNEL(GROUP_THREADS)
{
    TILED(DECLARE_TILE)
    FIND_JOB();
    CARRY_IF_ASKED();
    const int fast = THREAD_ID % TILE, slow = THREAD_ID / TILE;
    struct context context;
    index_t corner[RANK], index[RANK];
    find_tile(job, (index_t)group, corner);
    TILED(FILL_TILE)
    BARRIER();

    for (int pass = 0; pass < TILE / ROWS_AT_ONCE; pass += LANES) {
        const int row = slow + pass * ROWS_AT_ONCE;
        struct lanes at;
        EACH_LANE (l) {
            const bool live = find_in_tile(job, corner, row + l * ROWS_AT_ONCE, fast, index);
            place_lane(job, &at, l, index, live);
        }
        context.position = fast * PITCH + row;
        evaluate(job, &at, &context);
    }
}
