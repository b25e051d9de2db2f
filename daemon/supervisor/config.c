/* supervisor/config.c: the configuration file. */
#include "supervisor/config.h"

#include <ctype.h>
#include <ini.h>

#include "ir/account.h"
#include "ir/board.h"
#include "ir/host.h"
#include "proto/quantity.h"
#include "proto/util.h"
#include "supervisor/accounts.h"

enum { LINE_SIZE = 1024, MAX_SECTIONS = 10000 };

static int expected(const char *what, const char *text, struct error *err)
{
    return fail(err, ERR(VALUE), "it takes %s, not \"%.100s\"", what, text);
}

int config_parse_amount(const char *text, struct amount *out, struct error *err)
{
    *out = (struct amount){};
    return (quantity_size(text, &out->bytes) && out->bytes) || quantity_share(text, &out->share)
               ? 0
               : expected("a size such as 512M or 8 GiB, or a share such as 50%", text, err);
}

int config_add_address(struct addresses *addresses, const char *text, struct error *err)
{
    bool tcp = !strncasecmp(text, "tcp:", strlen("tcp:")),
         local = !strncasecmp(text, "unix:", strlen("unix:"));
    char url[ADDRESS_SIZE] = "";
    if (addresses->count == MAX_ADDRESSES)
        return fail(err, ERR(RANGE), "at most %d addresses can be served", MAX_ADDRESSES);
    if (!tcp && !local)
        return fail(err, ERR(VALUE), "\"%.200s\" is not of the form unix:PATH or tcp:HOST:PORT",
                    text);
    (void)snprintf(url, sizeof url, "%s%s", tcp ? "tcp" : "unix", strchr(text, ':'));
    int rc = tcp ? address_parse_endpoint(strchr(text, ':') + 1, &(struct endpoint){}, err)
                 : address_parse(url, &(struct sockaddr_un){}, err);
    if (!rc)
        memcpy(addresses->list[addresses->count++], url, sizeof url);
    return rc;
}

static int parse_address(const char *text, void *out, struct error *err)
{
    return config_add_address(out, text, err);
}

static int copy_text(const char *text, char *out, size_t size, struct error *err)
{
    if (strlen(text) >= size)
        return fail(err, ERR(RANGE), "it is over the limit of %zu bytes", size - 1);
    stpncpy(out, text, size);
    return 0;
}

static int parse_endpoint(const char *text, void *out, struct error *err)
{
    int rc = address_parse_endpoint(text, &(struct endpoint){}, err);
    return rc ? rc : copy_text(text, out, ADDRESS_SIZE, err);
}

static int parse_folder(const char *text, void *out, struct error *err)
{
    return *text == '/' ? copy_text(text, out, FOLDER_SIZE, err)
                        : expected("an absolute path", text, err);
}

static int parse_account(const char *text, void *out, struct error *err)
{
    struct account account;
    int rc = accounts_find(text, &account, err);
    if (!rc && !account.uid)
        return expected("an account other than root", text, err);
    return rc ? rc : copy_text(text, out, MAX_TENANT_NAME + 1, err);
}

static int parse_switch(const char *text, void *out, struct error *err)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (int i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(text, words[i])) {
            *(bool *)out = i % 2;
            return 0;
        }
    return expected("yes or no", text, err);
}

static int parse_sessions(const char *text, void *out, struct error *err)
{
    char *end;
    long count = strtol(text, &end, 10);
    *(int *)out = (int)count;
    return *end || count < 1 || count > MAX_SEATS
               ? fail(err, ERR(RANGE), "it takes a number from 1 to %d, not \"%.100s\"", MAX_SEATS,
                      text)
               : 0;
}

static int parse_devices(const char *text, void *out, struct error *err)
{
    static const char separators[] = ", \t";
    char list[2 * LINE_SIZE] = " ", backend[7], ordinal[3];
    if (!strcasecmp(text, "all"))
        return copy_text("", out, sizeof(struct limits){}.devices, err);
    const char *rest = text;
    do {
        int length = 0;
        (void)sscanf(rest, "%6[A-Za-z]:%2[0-9]%n", backend, ordinal, &length);
        if (!length || !strchr(separators, rest[length]) ||
            (strcasecmp(backend, "cuda") != 0 && strcasecmp(backend, "opencl") != 0))
            return expected("devices such as cuda:0, cuda:1, or all", text, err);
        (void)sprintf(strchr(list, 0), "%s:%ld ", tolower(*backend) == 'c' ? "cuda" : "opencl",
                      strtol(ordinal, NULL, 10));
        rest += length;
        rest += strspn(rest, separators);
    } while (*rest);
    return copy_text(list, out, sizeof(struct limits){}.devices, err);
}

static int parse_amount(const char *text, void *out, struct error *err)
{
    return config_parse_amount(text, out, err);
}

static int parse_size(const char *text, void *out, struct error *err)
{
    return quantity_size(text, out) ? 0 : expected("a size such as 512M or 8 GiB", text, err);
}

static int parse_time(const char *text, void *out, struct error *err)
{
    return quantity_time(text, out) ? 0 : expected("a time such as 30s, 5 min or 2h", text, err);
}

struct setting {
    const char *name;
    int (*parse)(const char *text, void *out, struct error *err);
    size_t offset, size;
};

#define SETTING(type, name, parse) \
    {#name, parse, offsetof(struct type, name), sizeof(struct type){}.name}

/* Each ends with a setting that has no name. */
static const struct setting daemon_settings[] = {SETTING(setup, listen, parse_address),
                                                 SETTING(setup, metrics, parse_endpoint),
                                                 SETTING(setup, state, parse_folder),
                                                 SETTING(setup, account, parse_account),
                                                 {}};
static const struct setting tenant_settings[] = {SETTING(limits, allowed, parse_switch),
                                                 SETTING(limits, devices, parse_devices),
                                                 SETTING(limits, device_memory, parse_amount),
                                                 SETTING(limits, host_memory, parse_amount),
                                                 SETTING(limits, kept, parse_size),
                                                 SETTING(limits, sessions, parse_sessions),
                                                 SETTING(limits, launch_time, parse_time),
                                                 SETTING(limits, idle_time, parse_time),
                                                 SETTING(limits, kernels, parse_switch),
                                                 {}};

static void print_value(FILE *out, const struct setting *setting, const void *value)
{
    const struct amount *amount = value;
    if (setting->parse == parse_switch)
        (void)fputs(*(const bool *)value ? "yes" : "no", out);
    else if (setting->parse == parse_sessions)
        (void)fprintf(out, "%d", *(const int *)value);
    else if (setting->parse == parse_time)
        (void)fprintf(out, "%g s", *(const double *)value);
    else if (setting->parse == parse_size)
        (void)fputs(quantity_size_text(*(const uint64_t *)value).text, out);
    else if (setting->parse == parse_amount && amount->bytes)
        (void)fputs(quantity_size_text(amount->bytes).text, out);
    else if (setting->parse == parse_amount)
        (void)fprintf(out, "%g%%", 100 * amount->share);
    else if (setting->parse == parse_devices)
        (void)fputs(*(const char *)value ? (const char *)value + 1 : "all", out);
    else
        (void)fputs(value, out);
}

static bool is_unset(const struct setting *setting, const void *value)
{
    const struct amount *amount = value;
    if (setting->parse == parse_amount)
        return !amount->bytes && !amount->share;
    return setting->parse == parse_address ||
           ((setting->parse == parse_endpoint || setting->parse == parse_account) &&
            !*(const char *)value);
}

static void print_settings(FILE *out, const struct setting *settings, const void *values,
                           unsigned shown)
{
    for (; settings->name; settings++, shown >>= 1)
        if (shown & 1 && !is_unset(settings, (const char *)values + settings->offset)) {
            (void)fprintf(out, "%s = ", settings->name);
            print_value(out, settings, (const char *)values + settings->offset);
            (void)fputc('\n', out);
        }
}

void config_print(const struct config *config, FILE *out)
{
    const struct setup *setup = &config->setup;
    (void)fputs("[daemon]\n", out);
    for (int i = 0; i < setup->listen.count; i++)
        (void)fprintf(out, "listen = %s\n", setup->listen.list[i]);
    print_settings(out, daemon_settings, setup, ~0U);
    (void)fputs("\n[tenants]\n", out);
    print_settings(out, tenant_settings, &config->defaults, ~0U);
    for (int i = 0; i < config->section_count; i++) {
        (void)fprintf(out, "\n[tenant %s]\n", config->sections[i].tenant);
        print_settings(out, tenant_settings, &config->sections[i].limits,
                       config->sections[i].given);
    }
}

struct config config_default(bool shared)
{
    struct config config = {.defaults = {.allowed = true,
                                         .kernels = true,
                                         .sessions = 2048,
                                         .device_memory.share = shared ? 0.5 : 0,
                                         .host_memory.share = shared ? 0.25 : 1,
                                         .kept = UINT64_C(16) << 30,
                                         .launch_time = 120,
                                         .idle_time = 60}};
    (void)snprintf(config.setup.state, FOLDER_SIZE, "%.*s", FOLDER_SIZE - 1,
                   account_default_state().text);
    return config;
}

struct reading {
    struct config *config;
    FILE *file;
    int line, section_line, section_capacity;
    unsigned daemon_given, defaults_given;
    struct error error; /* of the line at which reading stopped */
};

static char *read_line(char *line, int size, void *argument)
{
    struct reading *reading = argument;
    if (reading->error.status || !fgets(memset(line, '\n', (size_t)size), size, reading->file))
        return NULL;
    reading->line++;
    const char *end = memrchr(line, 0, (size_t)size);
    if (end != strchr(line, 0) || (end[-1] != '\n' && !feof(reading->file)))
        error_set(&reading->error, ERR(VALUE),
                  "the line has over %d bytes, or the file is not saved as UTF-8", size - 2);
    else if (strchr(line, '\r') && strchr(line, '\r')[1] > '\r')
        error_set(&reading->error, ERR(VALUE), "lines must end with LF or CRLF");
    if (line[strspn(line, " \t\xef\xbb\xbf")] == '[')
        reading->section_line = reading->line;
    return reading->error.status ? NULL : line;
}

static struct section *find_section(struct reading *reading, const char *tenant)
{
    struct config *config = reading->config;
    for (int i = config->section_count; i--;)
        if (!strcmp(config->sections[i].tenant, tenant))
            return &config->sections[i];
    config->sections = grow(config->sections, config->section_count, &reading->section_capacity,
                            sizeof *config->sections);
    struct section *section = &config->sections[config->section_count++];
    *section = (struct section){.line = reading->section_line};
    stpcpy(section->tenant, tenant);
    return section;
}

static int apply(const struct setting *settings, void *out, unsigned *given, const char *name,
                 const char *value, struct error *err)
{
    char known[200] = "";
    for (const struct setting *setting = settings; setting->name; setting++) {
        unsigned bit = setting->parse == parse_address ? 0 : 1U << (setting - settings);
        (void)sprintf(strchr(known, 0), "%s%s", *known ? ", " : "", setting->name);
        if (strcasecmp(setting->name, name) != 0)
            continue;
        if (*given & bit)
            return fail(err, ERR(VALUE), "%s is set a second time", setting->name);
        *given |= bit;
        return setting->parse(value, (char *)out + setting->offset, err)
                   ? error_prefix(err, setting->name)
                   : 0;
    }
    return fail(err, ERR(VALUE), "\"%.100s\" is no setting of this section, which has %s", name,
                known);
}

static int take_setting(struct reading *reading, const char *heading, const char *name,
                        const char *value, struct error *err)
{
    struct config *config = reading->config;
    char kind[10], tenant[MAX_TENANT_NAME + 1], extra;
    int words = sscanf(heading, "%9s %63s %c", kind, tenant, &extra);
    if (words == 1 && !strcasecmp(kind, "daemon"))
        return apply(daemon_settings, &config->setup, &reading->daemon_given, name, value, err);
    if (words == 1 && !strcasecmp(kind, "tenants"))
        return apply(tenant_settings, &config->defaults, &reading->defaults_given, name, value,
                     err);
    if (words != 2 || strcasecmp(kind, "tenant") != 0)
        return fail(err, ERR(VALUE),
                    "a setting must be under [daemon], [tenants] or [tenant NAME], and this is "
                    "under %s%s%s",
                    *heading ? "[" : "none", heading, *heading ? "]" : "");
    if (config->section_count == MAX_SECTIONS)
        return fail(err, ERR(RANGE), "there are over %d sections", MAX_SECTIONS - 1);
    struct section *section = find_section(reading, tenant);
    return apply(tenant_settings, &section->limits, &section->given, name, value, err);
}

static int on_setting(void *argument, const char *heading, const char *given_name,
                      const char *given_value)
{
    struct reading *reading = argument;
    char name[LINE_SIZE], value[LINE_SIZE];
    int length = (int)strlen(given_value);
    int quoted =
        length > 1 && strchr("\"'", *given_value) && given_value[length - 1] == *given_value;
    (void)snprintf(name, sizeof name, "%s", given_name);
    (void)snprintf(value, sizeof value, "%.*s", length - 2 * quoted, given_value + quoted);
    for (char *c = name; (c = strpbrk(c, "- "));)
        *c = '_';
    return !take_setting(reading, heading, name, value, &reading->error);
}

int config_read(struct config *config, FILE *file, const char *path, struct error *err)
{
    struct reading reading = {config, file};
    /* These are variables in Debian's inih. An indented line is a setting like any other. */
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = ";#";
    ini_max_line = LINE_SIZE;
    int line = ini_parse_stream(read_line, &reading, on_setting, &reading);
    if (ferror(file))
        return fail(err, ERR(FILE), "%s: %m", path);
    if (line && (line < reading.line || !reading.error.status))
        return fail(err, ERR(VALUE), "%s:%d: the line is neither [SECTION] nor NAME = VALUE", path,
                    line);
    return reading.error.status
               ? fail(err, ERR(VALUE), "%s:%d: %s", path, reading.line, reading.error.message)
               : 0;
}

int config_check_accounts(const struct config *config, const char *path, struct error *err)
{
    struct error cause;
    for (int i = 0; i < config->section_count; i++)
        if (accounts_find(config->sections[i].tenant, &(struct account){}, &cause))
            return fail(err, ERR(VALUE), "%s:%d: %s", path, config->sections[i].line,
                        cause.message);
    return 0;
}

void config_free(struct config *config)
{
    free(config->sections);
}

struct limits config_limits(const struct config *config, const struct account *account)
{
    struct limits limits = config->defaults;
    char number[16];
    (void)snprintf(number, sizeof number, "%u", account->uid);
    for (int i = 0; i < config->section_count; i++) {
        const struct section *section = &config->sections[i];
        if (strcmp(section->tenant, account->name) != 0 && strcmp(section->tenant, number) != 0)
            continue;
        for (const struct setting *setting = tenant_settings; setting->name; setting++)
            if (section->given >> (setting - tenant_settings) & 1)
                memcpy((char *)&limits + setting->offset,
                       (const char *)&section->limits + setting->offset, setting->size);
    }
    return limits;
}
