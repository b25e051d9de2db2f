/* fuzz/config.c: a configuration gives limits that make sense, or a message with its line. */
#include "supervisor/config.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct config config = config_default(true);
    struct error err;
    char printed[4096];
    FILE *file = fmemopen((void *)data, size, "r"), *out = fmemopen(printed, sizeof printed, "w");
    require(file && out);
    if (config_read(&config, file, "f", &err)) {
        require(!strncmp(err.message, "f:", 2) && strtol(err.message + 2, NULL, 10) > 0);
    } else {
        struct limits limits = config_limits(&config, &(struct account){7, 7, "alice"});
        require(limits.sessions > 0 && limits.launch_time > 0 && limits.host_memory.share <= 1);
        config_print(&config, out);
    }
    config_free(&config);
    (void)fclose(file);
    (void)fclose(out);
    return 0;
}
