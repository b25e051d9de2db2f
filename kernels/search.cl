/* kernels/search.cl: a body that finds the places of LANES values among sorted keys. The searches
 * take their steps together, so that their loads overlap. */

const i64 first = i * LANES, last = values_shape[0] - 1;
grade wanted[LANES];
i64 places[LANES];
EACH_OF (n, LANES) {
    wanted[n] = GRADE(values(LESSER(first + n, last)), 0);
    places[n] = 0;
}
for (i64 left = keys_shape[0]; left;) {
    const i64 step = (left + 1) / 2;
    EACH_OF (n, LANES) {
        const keys_type key = keys(places[n] + step - 1);
        const grade met = GRADE(key, 0);
        places[n] +=
            ((met < wanted[n]) | (counts_equal & (met == wanted[n]))) * (left - step + (left == 1));
    }
    left = left == 1 ? 0 : step;
}
EACH_OF (n, LANES)
    if (first + n <= last)
        result(first + n) = places[n];
