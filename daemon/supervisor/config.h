/* supervisor/config.h: the configuration file, as docs/strided.conf.5.md describes it. */
#pragma once

#include <stdio.h>

#include "ir/orders.h"

enum { MAX_ADDRESSES = 16, ADDRESS_SIZE = 300 };

struct addresses {
    int count;
    char list[MAX_ADDRESSES][ADDRESS_SIZE];
};

/* What takes a restart to change. It has no padding, and unused bytes are 0. */
struct setup {
    struct addresses listen;
    char metrics[ADDRESS_SIZE]; /* or empty */
    char state[FOLDER_SIZE];
    char account[MAX_TENANT_NAME + 1]; /* of the gateway; or empty */
};

struct section {
    char tenant[MAX_TENANT_NAME + 1];
    int line;
    unsigned given; /* a bit for each setting */
    struct limits limits;
};

struct config {
    struct setup setup;
    struct limits defaults;
    struct section *sections;
    int section_count;
};

/* What holds without a file. A daemon that is shared leaves more to others. */
struct config config_default(bool shared);
/* Adds the file's settings. The config is the caller's to free, even after a failure. */
int config_read(struct config *config, FILE *file, const char *path, struct error *err);
/* Checks that each section names an account. */
int config_check_accounts(const struct config *config, const char *path, struct error *err);
/* As a file, with the defaults filled in. */
void config_print(const struct config *config, FILE *out);
void config_free(struct config *config);

/* "unix:PATH" or "tcp:HOST:PORT". */
int config_add_address(struct addresses *addresses, const char *text, struct error *err);
int config_parse_amount(const char *text, struct amount *out, struct error *err);
struct limits config_limits(const struct config *config, const struct account *account);
