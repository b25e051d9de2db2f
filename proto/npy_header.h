/* proto/npy_header.h: the header of a .npy file, as numpy.lib.format describes it. */
#pragma once

#include <stdio.h>

#include "proto/view.h"

struct npy_header {
    struct view view; /* of the file's data, in C or Fortran order */
    bool big_endian;
};

/* Leaves the file at its data. */
int npy_header_read(FILE *file, struct npy_header *out, struct error *err);
/* For little-endian data in C order. Errors stay with the stream. */
void npy_header_write(FILE *file, const struct view *view);
/* The bytes that npy_header_write writes. */
int npy_header_size(const struct view *view);
