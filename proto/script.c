/* proto/script.c: a user's text: its limits, and the declarations of a kernel's parameters. */
#include "proto/script.h"

enum { MAX_NAME = 200, MAX_TEXT = 192 << 10, MAX_PARAMETERS_TEXT = 4 << 10, MAX_WORDS = 3 };

static const char spaces[] = " \t\r\n";
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

struct word {
    const char *start;
    int length;
};

bool script_is_name(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || strchr("\"\\\x7f", name[i]))
            return false;
    return length && length <= MAX_NAME;
}

int script_check(const struct script *script, struct error *err)
{
    if (!script || !script->text[strspn(script->text, spaces)])
        return fail(err, ERR(VALUE), "the source text is empty");
    if (!script_is_name(script->name))
        return fail(err, ERR(VALUE),
                    "a name has 1 to %d bytes, and no quotes, backslashes or control bytes",
                    MAX_NAME);
    if (strlen(script->text) > MAX_TEXT)
        return fail(err, ERR(RANGE), "%zu bytes of source are over the limit of %d",
                    strlen(script->text), MAX_TEXT);
    if (strlen(script->parameters) > MAX_PARAMETERS_TEXT)
        return fail(err, ERR(RANGE), "%zu bytes of declarations are over the limit of %d",
                    strlen(script->parameters), MAX_PARAMETERS_TEXT);
    return 0;
}

static bool is_word(struct word word, const char *text)
{
    return strlen(text) == (size_t)word.length && !memcmp(word.start, text, (size_t)word.length);
}

static enum role role_named(struct word word)
{
    return is_word(word, "in")      ? ROLE_IN
           : is_word(word, "out")   ? ROLE_OUT
           : is_word(word, "local") ? ROLE_LOCAL
                                    : ROLE_SCALAR;
}

static enum type type_named(struct word word)
{
    int type = 0;
    while (type < TYPE_COUNT && !is_word(word, type_info[type].code) &&
           !is_word(word, type_info[type].name))
        type++;
    return (enum type)type;
}

/* Takes the words up to the next comma or the end. False if anything else is there. */
static bool take_words(const char **text, struct word *words, int *count)
{
    for (*count = 0;; ++*count) {
        *text += strspn(*text, spaces);
        int length = (int)strspn(*text, letters);
        if (!length || *count == MAX_WORDS || (**text >= '0' && **text <= '9'))
            return *count && (!**text || **text == ',');
        words[*count] = (struct word){*text, length};
        *text += length;
    }
}

static int declare(struct declarations *all, const struct word *words, int count, struct error *err)
{
    struct word name = words[--count];
    struct declaration *next = &all->list[all->count];
    *next = (struct declaration){count ? role_named(words[0]) : ROLE_SCALAR, TYPE_COUNT, name.start,
                                 name.length};
    for (int i = next->role != ROLE_SCALAR; i < count; i++) {
        next->type = type_named(words[i]);
        if (next->type == TYPE_COUNT || i + 1 < count)
            return fail(err, ERR(VALUE),
                        "\"%.*s\" is out of place before %.*s: write [in|out] [TYPE] NAME",
                        words[i].length, words[i].start, name.length, name.start);
    }
    for (const struct declaration *other = all->list; other < next; other++)
        if (other->length == name.length && !memcmp(other->name, name.start, (size_t)name.length))
            return fail(err, ERR(VALUE), "%.*s is declared twice", name.length, name.start);
    all->outputs |= (uint32_t)(next->role == ROLE_OUT) << all->count++;
    return 0;
}

int script_declarations(const char *text, struct declarations *out, struct error *err)
{
    out->count = 0;
    out->outputs = 0;
    do {
        struct word words[MAX_WORDS];
        int count;
        if (out->count == MAX_ARGUMENTS)
            return fail(err, ERR(RANGE), "a kernel has at most %d parameters", MAX_ARGUMENTS);
        if (!take_words(&text, words, &count))
            return fail(err, ERR(VALUE),
                        "parameter %d is not of the form [in|out] [TYPE] NAME, where NAME is an "
                        "identifier",
                        out->count + 1);
        if (declare(out, words, count, err))
            return err->status;
    } while (*text++);
    return 0;
}
