/* supervisor/log.h: lines for standard error or the journal. Whatever is in them stays text, on one
 * line. */
#pragma once

#include <stdint.h>
#include <syslog.h>

/* The priority is one of syslog's. */
[[gnu::format(printf, 2, 3)]] void log_line(int priority, const char *format, ...);

/* Bounds the lines that others can cause. All zeros is a fresh one. */
struct log_budget {
    int64_t period;
    int lines;
};

/* Whether another line may be written now. */
bool log_allows(struct log_budget *budget);
