/* kernels/tile_cpu.cl: element-wise work on a CPU, where the TILED operands lie across the rows of
 * the output. Each tile of them is read in its own order and turned round in the cache. */

/* Not a power of two, so that a column does not fall in one cache set. */
#define PITCH (TILE + 16)
/* The hardware cannot foresee runs as short as a tile's, so they are fetched ahead. */
#define COLUMNS_AHEAD 8

#define DECLARE_TILE(type, slot, walk) stored_##type tile##slot[TILE * PITCH] ALIGNED(64);
struct context {
    TILED(DECLARE_TILE)
};

#define FROM_TILE(slot, l) (context->tile##slot[at->before + (l)])

#define FILL_TILE(type, slot, walk)                                                              \
    {                                                                                            \
        GLOBAL const stored_##type *from = OPERAND(type, slot) + walk_offset(job, walk, corner); \
        const i64 down = job->stride[walk][RANK - 2], across = job->stride[walk][RANK - 1];      \
        for (i64 column = 0; column < columns; column++) {                                       \
            for (i64 row = 0; row <= TILE; row += CACHE_LINE / sizeof *from)                     \
                prefetch_line(from + row * down + (column + COLUMNS_AHEAD) * across);            \
            SCALAR_LOOP                                                                          \
            for (i64 row = 0; row < rows; row++)                                                 \
                context.tile##slot[row * PITCH + column] = from[row * down + column * across];   \
        }                                                                                        \
    }

KERNEL(1)
{
    FIND_JOB();
    CARRY_IF_ASKED();
    struct context context;
    const i64 end = LESSER((group + 1) * job->plan.chunk, job->plan.count);
    for (i64 tile = group * job->plan.chunk; tile < end; tile++) {
        i64 corner[RANK];
        find_tile(job, tile, corner);
        const i64 rows = LESSER(TILE, job->shape[RANK - 2] - corner[RANK - 2]);
        const i64 columns = LESSER(TILE, job->shape[RANK - 1] - corner[RANK - 1]);
        TILED(FILL_TILE)
        for (i64 row = 0; row < rows; row++, corner[RANK - 2]++) {
            struct lanes at;
            place_lanes(job, &at, corner, columns);
            at.before = row * PITCH;
            evaluate(job, &at, &context);
        }
    }
}
