/* fuzz/frames.c: any bytes as a client's stream. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    host_serve(data, size);
    return 0;
}
