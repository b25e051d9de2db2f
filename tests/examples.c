/* tests/examples.c: the examples that take no input. */
#include "tests/support/process.h"

Test(examples, thomas_agrees_with_the_built_in_solver)
{
    struct outcome outcome = process_run(WORDS("bin/thomas"), NULL);
    const char *figure = strrchr(outcome.text, ' ');
    cr_assert(!outcome.status && strstr(outcome.text, "at most"), "%s", outcome.text);
    cr_expect(strtod(figure, NULL) < 1e-15, "%s", outcome.text);
}

Test(examples, rainfall_prints_its_three_scans)
{
    expect_outcome(process_run(WORDS("bin/rainfall"), NULL), 0,
                   "this week    8 8 8 0 4 6 6 22 22 22\n"
                   "dry days     0 1 2 3 0 0 1 0 1 2\n"
                   "in the soil  8 4 2 1 4.5 4.25 2.125 17.0625 8.53125 4.26562\n");
}

Test(examples, mixing_conserves_warmth)
{
    expect_outcome(process_run(WORDS("bin/mixing"), NULL), 0, "The mean is still 2.000000.");
}

/* The continuous problem's solution is 0.0736714 there. */
Test(examples, poisson_converges_to_the_known_value)
{
    expect_outcome(process_run(WORDS("bin/poisson"), NULL), 0, "The centre is at 0.07367.");
}
