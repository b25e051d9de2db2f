/* kernels/map.h: what the element-wise skeletons share. */

/* When an output moves to new memory, extra jobs carry over the elements that it does not cover.
 * Their rows are contiguous. */
#ifdef CARRIED
DEVICE void carry(JOB job, i64 group)
{
    GLOBAL CARRIED *to = AT_ADDRESS(CARRIED, job->word[0]);
    GLOBAL const CARRIED *from = AT_ADDRESS(CARRIED, job->word[1]);
    const i64 end = LESSER((group + 1) * job->plan.chunk, job->plan.count);
    for (i64 element = group * job->plan.chunk + THREAD_ID; element < end;) {
        index_t index[RANK];
        split_element(job, (index_t)element, index);
        i64 offset = index[RANK - 1];
        UNROLL
        for (int k = 0; k < RANK - 1; k++)
            offset += index[k] * job->stride[0][k];
        const i64 run = LESSER(end - element, job->shape[RANK - 1] - index[RANK - 1]);
        i64 done = 0;
        for (; done < run; done += THREADS)
            to[offset + done] = from[offset + done];
        element += done;
    }
}

#define CARRY_IF_ASKED()     \
    if (job->plan.carries) { \
        carry(job, group);   \
        return;              \
    }
#else
#define CARRY_IF_ASKED()
#endif

/* A tile spans the last two axes. Sets index to its corner. */
#ifdef TILE
DEVICE void find_tile(JOB job, index_t tile, index_t *index)
{
    UNROLL
    for (int k = RANK - 1; k >= 0; k--) {
        const index_t side = k < RANK - 2 ? 1 : TILE;
        const index_t tiles = ((index_t)job->shape[k] + side - 1) / side;
        index[k] = (k ? tile % tiles : tile) * side;
        tile /= tiles;
    }
}
#endif
