/* proto/quantity.c: sizes and times as people write them. */
#include "proto/quantity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct unit {
    const char *names; /* each between spaces */
    double factor;
};

/* The list ends with a unit that has no names. Returns a negative number if the text is wrong. */
static double parse(const char *text, const struct unit *units)
{
    char *end, word[16];
    double value = strtod(text, &end);
    if (end == text || (size_t)(end - text) != strspn(text, "0123456789."))
        return -1;
    end += strspn(end, " \t");
    if (strchr(end, ' ') || snprintf(word, sizeof word, " %s ", end) >= (int)sizeof word)
        return -1;
    for (; units->names; units++)
        if (strcasestr(units->names, word))
            return value * units->factor;
    return -1;
}

bool quantity_size(const char *text, uint64_t *bytes)
{
    static const struct unit units[] = {{"  B byte bytes ", 1},    {" K KB Ki KiB ", 0x1p10},
                                        {" M MB Mi MiB ", 0x1p20}, {" G GB Gi GiB ", 0x1p30},
                                        {" T TB Ti TiB ", 0x1p40}, {}};
    double value = parse(text, units);
    bool valid = value == 0 || (value >= 1 && value < 0x1p62);
    *bytes = valid ? (uint64_t)value : 0;
    return valid;
}

bool quantity_time(const char *text, double *seconds)
{
    static const struct unit units[] = {{"  s sec second seconds ", 1}, {" ms ", 1e-3},
                                        {" m min minute minutes ", 60}, {" h hour hours ", 3600},
                                        {" d day days ", 86400},        {}};
    *seconds = parse(text, units);
    return *seconds > 0 && *seconds < 1e10;
}

bool quantity_share(const char *text, double *share)
{
    *share = parse(text, (const struct unit[]){{" % ", 0.01}, {}});
    return *share > 0 && *share <= 1;
}

struct quantity_text quantity_size_text(uint64_t bytes)
{
    struct quantity_text out;
    int power = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
    if (power)
        (void)snprintf(out.text, sizeof out.text, "%.1f %ciB",
                       (double)bytes / (double)(UINT64_C(1) << 10 * power), " KMGTPE"[power]);
    else
        (void)snprintf(out.text, sizeof out.text, "%d B", (int)bytes);
    return out;
}
