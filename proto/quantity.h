/* proto/quantity.h: sizes and times as people write them. */
#pragma once

#include <stdint.h>

/* "512M", "8 GiB" or "1.5gb", in powers of 1024; a plain number is bytes. */
bool quantity_size(const char *text, uint64_t *bytes);
/* "500ms", "2 min", "12h" or "30 days"; a plain number is seconds. */
bool quantity_time(const char *text, double *seconds);
/* "50%", over 0 and up to 100. */
bool quantity_share(const char *text, double *share);

struct quantity_text {
    char text[16];
};
/* "1.5 GiB" */
struct quantity_text quantity_size_text(uint64_t bytes);
