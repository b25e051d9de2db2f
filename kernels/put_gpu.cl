/* kernels/put_gpu.cl: a body that scatters one element on a GPU. See daemon/ops/select.h. */

const i64 k = i / WIDTH, j = i - k * WIDTH, count = places_shape[0];
const u64 place = places(k, 0);
if (place >= (u64)target_shape[0])
    return;
#if ALONE
target(place, j) = COMBINED(target(place, j), updates(k, j));
#elif ATOMIC
atomic_sum(stride_at_target(place, j), updates(k, j));
#elif ASSIGNS
if (k + 1 == count || places(k + 1, 0) != place)
    target(place, j) = updates(k, j);
#else
if (k && places(k - 1, 0) == place)
    return;
/* With the run's end known, its loads need not wait for each other. */
i64 last = k, step = 1;
for (; last + step < count && places(last + step, 0) == place; step *= 2)
    last += step;
while (step /= 2)
    last += last + step < count && places(last + step, 0) == place ? step : 0;
target_type value = target(place, j);
#pragma unroll 8
for (i64 next = k; next <= last; next++)
    value = COMBINED(value, updates(next, j));
target(place, j) = value;
#endif
