/* backend/nvrtc.c: NVIDIA's run-time compiler. */
#include "backend/nvrtc.h"

#include <dlfcn.h>

#include "backend/cuda_api.h"
#include "backend/libraries.h"
#include "ir/host.h"
#include "proto/util.h"

#define OPTIONS "--fmad=false", "--disable-warnings"

static struct nvrtc_api api;

int nvrtc_load(int newest_major, struct error *err)
{
    if (newest_major < OLDEST_CUDA)
        return fail(err, ERR(DEVICE),
                    "the NVIDIA driver is for CUDA %d. Install one for CUDA %d or later",
                    newest_major, OLDEST_CUDA);
    void *library = NULL;
    for (int major = newest_major; !library && major >= OLDEST_CUDA; major--)
        library = library_open_cuda("nvrtc", major);
    if (!library)
        return fail(err, ERR(DEVICE),
                    "NVRTC (libnvrtc.so.%d) was not found. Install NVIDIA's cuda-nvrtc package, or "
                    "name its folder in LD_LIBRARY_PATH or its toolkit in CUDA_HOME",
                    newest_major);
    const char *missing = NULL;
    NVRTC_FUNCTIONS(CUDA_RESOLVE)
    return missing ? fail(err, ERR(DEVICE), "NVRTC lacks %s. Install a newer one", missing) : 0;
}

int nvrtc_choose_architecture(int device, int *out, struct error *err)
{
    int count = 0, major = 0, minor = 0;
    api.nvrtcGetNumSupportedArchs(&count);
    int *known = must(calloc((size_t)count + 1, sizeof *known));
    api.nvrtcGetSupportedArchs(known);
    /* A cubin runs on later devices of its own major version only. */
    *out = 0;
    for (int i = 0; i < count; i++)
        if (known[i] / 10 == device / 10 && known[i] <= device && known[i] > *out)
            *out = known[i];
    bool too_old = device < known[0];
    free(known);
    if (*out)
        return 0;
    api.nvrtcVersion(&major, &minor);
    return fail(err, ERR(DEVICE), "NVRTC %d.%d cannot compile for sm_%d. Install %s NVRTC", major,
                minor, device, too_old ? "an older" : "a newer");
}

void nvrtc_describe(char *out, size_t size)
{
    const char *options[] = {OPTIONS};
    int major = 0, minor = 0;
    api.nvrtcVersion(&major, &minor);
    (void)snprintf(out, size, "%d.%d", major, minor);
    for (int i = 0; i < COUNT_OF(options); i++)
        (void)snprintf(strchr(out, 0), size - strlen(out), " %s", options[i]);
}

static int compile_error(nvrtcProgram program, nvrtcResult code, struct error *err)
{
    size_t size = 0;
    api.nvrtcGetProgramLogSize(program, &size);
    char *log = must(calloc(size + 1, 1));
    api.nvrtcGetProgramLog(program, log);
    int rc = code == NVRTC_REFUSED
                 ? fail(err, ERR(COMPILE), "NVRTC refused it:\n%s", log)
                 : fail(err, ERR(DEVICE), "NVRTC failed with error %u: %s", code, log);
    free(log);
    return rc;
}

int nvrtc_compile(const char *source, const char *entry, int architecture, struct cubin *out,
                  struct error *err)
{
    char target[40];
    (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    const char *options[] = {target, OPTIONS};
    nvrtcProgram program;
    nvrtcResult code = api.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (code)
        return fail(err, ERR(DEVICE), "nvrtcCreateProgram failed with error %u", code);

    size_t size = 0;
    const char *symbol = "run";
    if (entry)
        code = api.nvrtcAddNameExpression(program, entry);
    if (!code)
        code = api.nvrtcCompileProgram(program, COUNT_OF(options), options);
    if (!code && entry)
        code = api.nvrtcGetLoweredName(program, entry, &symbol);
    if (!code)
        code = api.nvrtcGetCUBINSize(program, &size);
    out->image = must(malloc(size + strlen(symbol) + 1));
    out->symbol = memcpy(out->image + size, symbol, strlen(symbol) + 1);
    if (!code)
        code = api.nvrtcGetCUBIN(program, out->image);
    int rc = code ? compile_error(program, code, err) : 0;
    api.nvrtcDestroyProgram(&program);
    if (rc)
        free(out->image);
    return rc;
}
