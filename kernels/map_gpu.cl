/* kernels/map_gpu.cl: element-wise work on a GPU. A group takes LANES elements for each thread. */

KERNEL(GROUP_THREADS)
{
    FIND_JOB();
    CARRY_IF_ASKED();
    const index_t first = (index_t)group * (GROUP_THREADS * LANES) + THREAD_ID;
    struct lanes at;
    EACH_LANE (l) {
        const index_t element = first + l * GROUP_THREADS;
        place_element(job, &at, l, element, element < (index_t)job->plan.count);
    }
    evaluate(job, &at, 0);
}
