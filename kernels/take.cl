/* kernels/take.cl: a body that takes one of the values. */

const u64 index = indices(i);
if (index < (u64)values_shape[0])
    taken(i) = values(index);
else
    STRIDE_FAULT(i, 0, index);
