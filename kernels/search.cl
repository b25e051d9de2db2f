/* kernels/search.cl: a body that finds the places of LANES values among keys that are sorted with
 * NaN last. The searches take their steps together, so that their loads overlap. */

const i64 first = i * LANES, last = values_shape[0] - 1;
values_type wanted[LANES];
PLACE places[LANES];
EACH_OF (n, LANES) {
    wanted[n] = values(LESSER(first + n, last));
    places[n] = 0;
}
for (PLACE left = keys_shape[0]; left;) {
    const PLACE middle = (left - 1) / 2, step = left / 2 + (left == 1);
    SCALAR_LOOP
    for (int n = 0; n < LANES; n++) {
        const keys_type key = keys(places[n] + middle);
        places[n] += (RIGHT ? key <= wanted[n] : key < wanted[n]) ? step : 0;
    }
    left -= step;
}
for (int n = 0; n < LANES && first + n <= last; n++) {
    if (UNLIKELY(wanted[n] != wanted[n]))
        for (PLACE end = keys_shape[0]; places[n] < end;) {
            const PLACE middle = places[n] + (end - places[n]) / 2;
            if (RIGHT || keys(middle) == keys(middle))
                places[n] = middle + 1;
            else
                end = middle;
        }
    result(first + n) = places[n];
}
