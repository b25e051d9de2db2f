/* proto/npy_header.c: the header of a .npy file, as numpy.lib.format describes it. */
#include "proto/npy_header.h"

#include <errno.h>
#include <stdlib.h>

#include "proto/util.h"

enum { MAGIC_SIZE = 6, MAX_HEADER = 1 << 20, ALIGNMENT = 64 };
/* Of the headers that we write. */
enum { PREFIX_SIZE = MAGIC_SIZE + 4, MAX_DICTIONARY = 512 };

static const char magic[] = "\x93NUMPY";
/* By enum kind. */
static const char kind_letters[] = "buifc";

static int name_other_format(const char *start, struct error *err)
{
    static const struct {
        const char *magic, *what;
    } formats[] = {
        {"PK", "a zip archive, such as .npz; unzip it to get its .npy files"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\x89HDF", "an HDF5 file"},
        {"CDF", "a NetCDF file"},
        {"MATLAB", "a MATLAB file"},
        {"\x89PNG", "a PNG picture"},
        {"\x80", "a Python pickle"},
        {"versio", "text, perhaps a Git LFS pointer"},
    };
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (!strncmp(start, formats[i].magic, strlen(formats[i].magic)))
            return fail(err, ERR(FILE), "not a .npy file: it is %s", formats[i].what);
    return fail(err, ERR(FILE),
                "not a .npy file: it does not start with \\x93NUMPY. numpy.save writes one");
}

static int read_exactly(FILE *file, void *out, size_t size, struct error *err)
{
    if (fread(out, 1, size, file) == size)
        return 0;
    return fail(err, ERR(FILE), "%s",
                ferror(file) ? strerror(errno) : "the file ends within its header");
}

static int read_length(FILE *file, uint32_t *length, struct error *err)
{
    char start[MAGIC_SIZE + 1] = "";
    unsigned char version[2];
    if (!fread(start, 1, MAGIC_SIZE, file))
        return fail(err, ERR(FILE), "%s", ferror(file) ? strerror(errno) : "the file is empty");
    if (strcmp(start, magic) != 0)
        return name_other_format(start, err);
    if (read_exactly(file, version, sizeof version, err))
        return err->status;
    if (version[0] < 1 || version[0] > 3 || version[1])
        return fail(err, ERR(FILE), "its format is version %d.%d; 1.0, 2.0 and 3.0 can be read",
                    version[0], version[1]);
    *length = 0;
    if (read_exactly(file, length, version[0] == 1 ? sizeof(uint16_t) : sizeof(uint32_t), err))
        return err->status;
    if (*length > MAX_HEADER)
        return fail(err, ERR(FILE), "its header of %u bytes is over the limit of %d", *length,
                    MAX_HEADER);
    return 0;
}

/* The header is a Python dictionary. */
struct parser {
    const char *at;
    char descr[32];
    int fortran, rank; /* -1 until they are met */
    int64_t shape[MAX_RANK];
    bool structured;
};

static bool take(struct parser *parser, const char *word)
{
    parser->at += strspn(parser->at, " \t\r\n");
    bool matches = !strncmp(parser->at, word, strlen(word));
    parser->at += matches ? strlen(word) : 0;
    return matches;
}

static bool take_string(struct parser *parser, char *out, size_t room)
{
    /* Python 2 marked Unicode strings. */
    take(parser, "u");
    const char *end =
        take(parser, "'") || take(parser, "\"") ? strchr(parser->at, parser->at[-1]) : NULL;
    if (!end)
        return false;
    (void)snprintf(out, room, "%.*s", (int)(end - parser->at), parser->at);
    parser->at = end + 1;
    return true;
}

static bool take_shape(struct parser *parser)
{
    if (!take(parser, "("))
        return false;
    for (parser->rank = 0; !take(parser, ")");) {
        char *end;
        int64_t length = strtoll(parser->at, &end, 10);
        if (end == parser->at)
            return false;
        /* Python 2 wrote long integers with an L. */
        parser->at = end + (*end == 'L');
        if (parser->rank++ < MAX_RANK)
            parser->shape[parser->rank - 1] = length;
        if (!take(parser, ","))
            return take(parser, ")");
    }
    return true;
}

static bool take_entry(struct parser *parser)
{
    char key[32];
    if (!take_string(parser, key, sizeof key) || !take(parser, ":"))
        return false;
    if (!strcmp(key, "descr")) {
        parser->structured = take(parser, "[") || take(parser, "(");
        return !parser->structured && take_string(parser, parser->descr, sizeof parser->descr);
    }
    if (!strcmp(key, "fortran_order")) {
        parser->fortran = take(parser, "True");
        return parser->fortran || take(parser, "False");
    }
    return !strcmp(key, "shape") && take_shape(parser);
}

static bool take_dictionary(struct parser *parser)
{
    if (!take(parser, "{"))
        return false;
    while (!take(parser, "}")) {
        if (!take_entry(parser))
            return false;
        if (!take(parser, ","))
            return take(parser, "}");
    }
    return true;
}

static const char *name_other_kind(char letter)
{
    switch (letter) {
    case 'O':
        return "pickled Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or durations";
    case 'f':
    case 'c':
        return "extended-precision numbers";
    default:
        return "elements of an unknown type";
    }
}

static int parse_type(const char *descr, enum type *type, bool *big_endian, struct error *err)
{
    const char *letter = descr + (*descr && strchr("<>|=", *descr));
    const char *kind = *letter ? strchr(kind_letters, *letter) : NULL;
    char *end = NULL;
    long size = kind ? strtol(letter + 1, &end, 10) : 0;
    *big_endian = *descr == '>';
    *type = kind && !*end
                ? type_find((enum kind)(kind - kind_letters), (int)clamp_i64(size, 0, INT8_MAX))
                : TYPE_COUNT;
    if (*type == TYPE_COUNT)
        return fail(err, ERR(FILE),
                    "it holds %s ('%s'); convert it to a plain numeric type with astype",
                    name_other_kind(*letter), descr);
    return 0;
}

static int parse(const char *text, struct npy_header *out, struct error *err)
{
    struct parser parser = {.at = text, .fortran = -1, .rank = -1};
    bool understood = take_dictionary(&parser);
    if (parser.structured)
        return fail(err, ERR(FILE), "it holds a structured array; save each field by itself");
    if (!understood)
        return fail(err, ERR(FILE), "its header makes no sense from character %d",
                    (int)(parser.at - text) + 1);
    if (!*parser.descr || parser.fortran < 0 || parser.rank < 0)
        return fail(err, ERR(FILE), "its header lacks '%s'",
                    !*parser.descr    ? "descr"
                    : parser.rank < 0 ? "shape"
                                      : "fortran_order");

    enum type type;
    if (parse_type(parser.descr, &type, &out->big_endian, err) ||
        view_make(&out->view, type, parser.rank, parser.shape, err))
        return err->status;
    int reversed[MAX_RANK];
    for (int k = 0; k < parser.rank; k++)
        reversed[k] = parser.rank - 1 - k;
    view_pack(&out->view, parser.fortran ? reversed : NULL);
    return 0;
}

int npy_header_read(FILE *file, struct npy_header *out, struct error *err)
{
    uint32_t length = 0;
    if (read_length(file, &length, err))
        return err->status;
    char *text = calloc((size_t)length + 1, 1);
    if (!text)
        return fail(err, ERR(MEMORY), "no host memory for a header of %u bytes", length);
    int rc = read_exactly(file, text, length, err);
    if (!rc)
        rc = parse(text, out, err);
    free(text);
    return rc;
}

/* Returns the size of the header that holds the dictionary. A shape of at most 2^48 elements is
 * never too long for view_shape_text. */
static int describe(const struct view *view, char text[MAX_DICTIONARY])
{
    const struct type_info *type = &type_info[view->type];
    int used =
        snprintf(text, MAX_DICTIONARY, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                 type->size > 1 ? '<' : '|', kind_letters[type->kind], type->size,
                 view_shape_text(view).text);
    return (int)round_up(PREFIX_SIZE + used + 1, ALIGNMENT);
}

int npy_header_size(const struct view *view)
{
    char text[MAX_DICTIONARY];
    return describe(view, text);
}

void npy_header_write(FILE *file, const struct view *view)
{
    char text[MAX_DICTIONARY];
    int length = describe(view, text) - PREFIX_SIZE;
    (void)fprintf(file, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xff, length >> 8, length - 1,
                  text);
}
