/* kernels/map_gpu.cl: element-wise work on a GPU. A group takes MOST_LANES elements for each
 * thread. */

KERNEL(GROUP_THREADS)
{
    FIND_JOB();
    CARRY_IF_ASKED();
    const index_t first = (index_t)group * (GROUP_THREADS * MOST_LANES);
    const index_t count = (index_t)job->plan.count;
    struct lanes at;
#if PACK
    if (count - first >= GROUP_THREADS * PACK && packs_are_aligned(job)) {
        place_pack(job, &at, first + THREAD_ID * PACK);
        evaluate(job, &at, 0);
        return;
    }
#endif
    ROLLED_LOOP
    for (int done = 0; done < MOST_LANES; done += LANES) {
        EACH_OF (l, LANES) {
            const index_t element = first + (done + l) * GROUP_THREADS + THREAD_ID;
            place_element(job, &at, l, element, element < count);
        }
        evaluate(job, &at, 0);
    }
}
