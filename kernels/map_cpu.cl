/* kernels/map_cpu.cl: element-wise work on a CPU. A group takes one contiguous range. */

KERNEL(1)
{
    FIND_JOB();
    CARRY_IF_ASKED();
    const i64 first = group * job->plan.chunk;
    evaluate_range(job, first, LESSER(job->plan.chunk, job->plan.count - first), 0);
#ifdef STREAM_SLOT
    stream_fence();
#endif
}
