/* supervisor/log.c: lines for standard error or the journal. */
#include "supervisor/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LINE_SIZE = 1200, PERIOD_SECONDS = 30, LINES_IN_A_PERIOD = 300 };

void log_line(int priority, const char *format, ...)
{
    char text[LINE_SIZE], line[4 * LINE_SIZE], *end = line;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (const unsigned char *c = (unsigned char *)text; *c; c++)
        end += sprintf(end, *c >= ' ' && *c <= '~' && *c != '\\' ? "%c" : "\\x%02x", *c);
    *end = 0;
    if (getenv("JOURNAL_STREAM"))
        (void)fprintf(stderr, "<%d>%s\n", priority, line);
    else
        (void)fprintf(stderr, "strided: %s\n", line);
}

bool log_allows(struct log_budget *budget)
{
    int64_t period = time(NULL) / PERIOD_SECONDS;
    if (period != budget->period)
        *budget = (struct log_budget){period};
    if (budget->lines == LINES_IN_A_PERIOD)
        log_line(LOG_WARNING, "more such lines are dropped, for up to %d s", PERIOD_SECONDS);
    budget->lines += budget->lines <= LINES_IN_A_PERIOD;
    return budget->lines <= LINES_IN_A_PERIOD;
}
