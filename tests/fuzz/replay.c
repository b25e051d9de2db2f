/* fuzz/replay.c: stands in for libFuzzer in `make test`. Runs a target on each line of a file of
 * seeds, and on seeded changes to it. A line is text, with \xNN for any byte. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

enum { CHANGES = 150 };

static size_t unescape(char *line)
{
    size_t size = 0;
    for (const char *c = line; *c && *c != '\n'; c++)
        if (c[0] == '\\' && c[1] == 'x' && c[2] && c[3]) {
            line[size++] = (char)strtoul((char[]){c[2], c[3], 0}, NULL, 16);
            c += 3;
        } else {
            line[size++] = *c;
        }
    return size;
}

static void run_changed(const char *seed, size_t size, int round)
{
    static unsigned short state[3] = {1};
    size_t kept = round % 8 == 7 ? (size_t)nrand48(state) % size + 1 : size;
    uint8_t *data = malloc(kept);
    require(data);
    memcpy(data, seed, kept);
    for (int i = round ? 1 + round % 3 : 0; i--;)
        data[(size_t)nrand48(state) % kept] += (uint8_t)(round % 2 ? nrand48(state) : 1);
    LLVMFuzzerTestOneInput(data, kept);
    free(data);
}

/* With a folder as well, it only writes the seeds there, for libFuzzer. */
int main(int argc, char **argv)
{
    char line[4096], path[4096];
    int count = 0;
    FILE *seeds = argc > 1 ? fopen(argv[1], "re") : NULL;
    if (!seeds)
        errx(EXIT_FAILURE, "usage: %s SEEDS [FOLDER]", argv[0]);
    for (; fgets(line, sizeof line, seeds); count++) {
        size_t size = unescape(line);
        (void)snprintf(path, sizeof path, "%s/seed-%d", argv[argc - 1], count);
        FILE *out = argc > 2 ? fopen(path, "we") : NULL;
        if (out)
            require(fwrite(line, 1, size, out) == size && !fclose(out));
        for (int round = 0; argc == 2 && size && round <= CHANGES; round++)
            run_changed(line, size, round);
    }
    (void)fclose(seeds);
    return !count;
}
