/* supervisor/keys.h: the keys of remote clients, and the file in the state folder that holds them.
 */
#pragma once

#include "ir/orders.h"

enum { MAX_KEYS = 4096 };

struct key_entry {
    struct credential credential;
    int64_t expires; /* in seconds since 1970; 0 for never */
};

struct keys {
    char folder[FOLDER_SIZE], path[FOLDER_SIZE + 10];
    struct key_entry *list;
    int count, capacity;
};

/* *out is the caller's to free, even after a failure. No file is no key. */
int keys_load(const char *state, struct keys **out, struct error *err);
/* Accepts NULL. */
void keys_free(struct keys *keys);

/* NULL if there is none. */
const struct key_entry *keys_find(const struct keys *keys, const char *id);
/* That it exists and has not expired. */
int keys_check(const struct keys *keys, const char *id, struct error *err);
/* These change nothing unless the file has changed too. A new key is the last. */
int keys_add(struct keys *keys, const char *tenant, int64_t expires, struct error *err);
int keys_remove(struct keys *keys, const char *id, struct error *err);
