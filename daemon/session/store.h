/* session/store.h: a tenant's kept arrays on disk, as NAME.npy in C order. These block, so they are
 * for any thread but the loop's. The names have been checked. */
#pragma once

#include "ir/batch.h"
#include "proto/replacement.h"

enum { MAX_KEPT_ARRAYS = 4096, MAX_LISTED = 256 };

/* Reserves the room within the limit, and writes the header. replacement_end discards the file. */
int store_begin(const char *folder, const char *name, const struct view *view, uint64_t limit,
                struct replacement *out, struct error *err);
/* Ends the replacement, whose data has been written, and fills in the edition. */
int store_commit(struct replacement *replacement, struct edition *edition, struct error *err);
/* Fills in the entry that has the name. *file is then at the data, and the caller's to close. */
int store_open(const char *folder, struct kept_entry *entry, FILE **file, struct error *err);
int store_remove(const char *folder, const char *name, struct error *err);
/* The first MAX_LISTED whose names sort after the given one. */
int store_list(const char *path, const char *after, struct kept_entry *out, int *count,
               struct error *err);
