/* cuda/compile.h: puts generated kernels through NVRTC, which needs no GPU. */
#pragma once

/* Compiles every source in the folder, and prints what happened. True if all compiled, or if the
 * machine has no NVRTC. */
bool compile_with_nvrtc(const char *folder);
