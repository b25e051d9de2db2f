/* ir/account.h: the accounts that the supervisor's children run as, and their folders. */
#pragma once

#include <limits.h>

#include "ir/orders.h"

struct path_text {
    char text[FOLDER_SIZE + 40];
};

/* $STATE_DIRECTORY, else root's or the user's usual place. */
struct path_text account_default_state(void);
struct path_text account_kept_folder(const char *state, uid_t uid);
/* Makes the missing folders of a path. The last gets the mode, and others may pass the rest. */
int account_make_folder(const char *path, mode_t mode, struct error *err);
/* For a child of the supervisor: waits for ORDER_SETUP, and becomes its account for good, with no
 * capability. *fd is the order's, or -1. Ends the process if it cannot. */
void account_await(struct order *setup, int *fd);
