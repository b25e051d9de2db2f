/* backend/host.h: library calls on memory that the host can reach: BLAS, LAPACK and FFTW. */
#pragma once

#include "backend/libraries.h"

/* Loads what the routine needs, and sets *room to its workspace, or to NULL. */
int host_prepare(const struct routine *routine, struct workspace *workspace, void **room,
                 struct error *err);
/* Any thread, once it is prepared. A transform may use so many threads. */
void host_run(const struct routine *routine, const uint64_t *addresses, void *room, int threads);

int host_lapack_prepare(const struct routine *routine, struct workspace *workspace, void **room,
                        struct error *err);
/* One matrix. Returns LAPACK's `info`. */
int host_lapack_run(const struct routine *routine, void *const *operands, void *room);
int host_fftw_prepare(enum type type, struct error *err);
void host_fftw_run(const struct transform *transform, void *out, void *in, int threads);
