/* fuzz/npy.c: a .npy header gives a dense view that can be written again, or a message. */
#include "proto/npy_header.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct npy_header header, again;
    struct error err;
    char written[1024];
    FILE *file = fmemopen((void *)data, size, "r"), *out = fmemopen(written, sizeof written, "w+");
    require(file && out);
    if (npy_header_read(file, &header, &err)) {
        require(*err.message);
    } else {
        require(!view_check(&header.view, view_count(&header.view), &err));
        npy_header_write(out, &header.view);
        require(ftell(out) == npy_header_size(&header.view) && !fseek(out, 0, SEEK_SET));
        require(!npy_header_read(out, &again, &err) && again.view.type == header.view.type &&
                view_same_shape(&again.view, &header.view));
    }
    (void)fclose(file);
    (void)fclose(out);
    return 0;
}
