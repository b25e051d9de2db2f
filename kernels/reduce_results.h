/* kernels/reduce_results.h: where a reduction leaves its results. */

DEVICE GLOBAL struct state *partial(JOB job, i64 chunk, i64 output)
{
    return AT_ADDRESS(struct state, job->plan.partials) + chunk * job->plan.outputs + output;
}

/* Writes an output's result or, if other chunks have yet to join it, its state. */
DEVICE void deliver(JOB job, i64 chunk, i64 output, struct state s)
{
    if (job->plan.chunks > 1)
        *partial(job, chunk, output) = s;
    else
        AT_ADDRESS(STORED_RESULT, job->plan.result)[output] = STORE_RESULT(finish(s, job));
}
