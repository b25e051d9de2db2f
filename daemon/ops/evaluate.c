/* ops/evaluate.c: writes evaluate(), the generated function that kernels/job.h declares.
 *
 * The function is a series of loops over the lanes. On a GPU the first loads and the second does
 * the rest. On a CPU a loop ends wherever a staged function is due. A value that outlives its loop
 * is kept in an array. */
#include "ops/evaluate.h"

#include "ops/functions.h"
#include "ops/render.h"
#include "proto/util.h"

struct placing {
    int loop;     /* that computes it; a staged function runs just before this loop */
    bool kept;    /* in an array */
    bool steady;  /* all lanes have one value */
    bool hoisted; /* out of the loops */
    int declared; /* one more than the last loop that has it in a variable */
};

struct writer {
    FILE *out;
    const struct formula *formula;
    struct placing *places;
    int last_loop;
};

static bool is_staged(const struct writer *writer, int n)
{
    return functions_is_staged(writer->formula, &writer->formula->nodes[n]);
}

/* Loading again costs less than keeping. */
static bool is_repeated(const struct writer *writer, int n)
{
    enum node_kind kind = writer->formula->nodes[n].kind;
    return writer->places[n].hoisted || kind == NODE_INDEX ||
           (kind == NODE_LOAD && !writer->formula->gpu);
}

static bool reads_memory(const struct node *node)
{
    return node->kind == NODE_LOAD || node->kind == NODE_GATHER;
}

/* A CPU that gathers whole rows finds each one's place once, and then loads it as vectors. */
static void hoist_nodes(const struct writer *writer)
{
    const struct formula *formula = writer->formula;
    struct placing *places = writer->places;
    bool in_rows = !formula->gpu && !formula->row && !formula->stacks && !formula->tile;
    for (int n = 0; n < formula->node_count; n++) {
        const struct node *node = &formula->nodes[n];
        bool walks = reads_memory(node) || node->kind == NODE_INDEX;
        places[n].hoisted = node->kind == NODE_SCALAR;
        places[n].steady =
            in_rows && !is_staged(writer, n) && !(walks && formula->inner[node->walk]);
        for (int i = 0; i < node->argument_count; i++)
            places[n].steady &= places[node->arguments[i]].steady;
    }
    for (int n = formula->node_count - 1; n >= 0; n--) {
        const struct node *node = &formula->nodes[n];
        for (int i = 0; i < node->argument_count; i++)
            if (places[n].hoisted || node->kind == NODE_GATHER)
                places[node->arguments[i]].hoisted |= places[node->arguments[i]].steady;
    }
}

/* A staged function runs as early as it can, and any other node as late. */
static void place_nodes(struct writer *writer)
{
    const struct formula *formula = writer->formula;
    struct placing *places = writer->places;
    hoist_nodes(writer);
    writer->last_loop = formula->gpu;
    for (int n = 0; n < formula->node_count; n++) {
        for (int i = 0; i < formula->nodes[n].argument_count; i++)
            places[n].loop =
                (int)max_i64(places[n].loop, places[formula->nodes[n].arguments[i]].loop);
        places[n].loop += is_staged(writer, n);
        writer->last_loop = (int)max_i64(writer->last_loop, places[n].loop);
    }
    for (int n = 0; n < formula->node_count; n++)
        if (!is_staged(writer, n) && !(formula->gpu && reads_memory(&formula->nodes[n])))
            places[n].loop = writer->last_loop;

    for (int pass = 0; pass < 2; pass++)
        for (int n = formula->node_count - 1; n >= 0; n--)
            for (int i = 0; i < formula->nodes[n].argument_count; i++) {
                int argument = formula->nodes[n].arguments[i],
                    due = places[n].loop - is_staged(writer, n);
                if (!pass)
                    places[argument].loop = (int)min_i64(places[argument].loop, due);
                else if (is_staged(writer, n) || is_staged(writer, argument) ||
                         (places[argument].loop < due && !is_repeated(writer, argument)))
                    places[argument].kept = true;
            }
}

static void write_fetch(const struct writer *writer, int n)
{
    const struct formula *formula = writer->formula;
    const struct node *node = &formula->nodes[n];
    int stride = abs((formula->row ? formula->outer : formula->inner)[node->walk]);
    if (formula->pack)
        (void)fprintf(writer->out, "    LOAD_PACK(p%d, %d);\n", n, node->walk);
    else if (!formula->gpu && stride && stride != ANY_STRIDE)
        (void)fprintf(writer->out, "    FETCH_AHEAD(p%d, %d, %d);\n", n, node->walk,
                      (int)max_i64(CACHE_LINE / (stride * type_info[node->type].size), 1));
}

static void write_value(const struct writer *writer, int n)
{
    const struct node *node = &writer->formula->nodes[n];
    const char *type = type_info[node->type].code;
    FILE *out = writer->out;
    if (node->kind == NODE_INDEX) {
        (void)fprintf(out, "p%d + OFFSET(%d, l)", n, node->walk);
    } else if (node->route == ROUTE_TILE) {
        (void)fprintf(out, "load_%s(FROM_TILE(%d, l))", type, node->slot);
    } else if (node->kind == NODE_LOAD) {
        (void)fprintf(out, "load_%s(ELEMENT(p%d, %d, l))", type, n, node->walk);
    } else if (node->kind == NODE_GATHER) {
        (void)fprintf(out, "load_%s(ELEMENT((p%d + LESSER((u64)v%d, (u64)v%d)), %d, l))", type, n,
                      node->arguments[0], node->arguments[1], node->walk);
    } else if (node->kind == NODE_CHECK) {
        (void)fprintf(out, "note_worst(&worst%d, LIVE(l), v%d, bias%d)", n, node->arguments[0], n);
    } else if (node->kind == NODE_SCALAR) {
        render_scalar(out, node->type, "job", writer->formula->operand_count + node->slot);
    } else {
        functions_name(out, writer->formula, node);
        for (int i = 0; i < node->argument_count; i++)
            (void)fprintf(out, "%sv%d", i ? ", " : "(", node->arguments[i]);
        (void)fputs(")", out);
    }
}

/* What the loops need from the record is read first: for all that the compiler knows, a store
 * could change it. */
static void write_declarations(const struct writer *writer, int n)
{
    const struct node *node = &writer->formula->nodes[n];
    const char *type = type_info[node->type].code;
    FILE *out = writer->out;
    if (node->kind == NODE_CHECK) {
        (void)fprintf(out,
                      node->argument_count > 1 ? "    u64 worst%d = 0, bias%d = v%d;\n"
                                               : "    u64 worst%d = 0, bias%d = 0;\n",
                      n, n, node->arguments[1]);
    } else if (node->kind == NODE_INDEX) {
        (void)fprintf(out, "    const i64 p%d = (i64)job->word[%d];\n", n, node->slot);
    } else if (node->kind == NODE_STORE || (reads_memory(node) && node->route != ROUTE_TILE)) {
        (void)fprintf(out, "    GLOBAL stored_%s *const p%d = OPERAND(%s, %d);\n", type, n, type,
                      node->slot);
        if (node->route == ROUTE_STREAM)
            (void)fprintf(out, "    KEEP(stored_%s, kept%d);\n", type, n);
        else if (node->kind != NODE_GATHER)
            write_fetch(writer, n);
    }
    if (writer->places[n].hoisted) {
        (void)fprintf(out, "    const %s v%d = ", type, n);
        write_value(writer, n);
        (void)fputs(";\n", out);
    }
    if (writer->places[n].kept)
        (void)fprintf(out, "    KEEP(%s, kept%d);\n", type, n);
}

/* Gives the loop a variable with the node's value. */
static void declare(const struct writer *writer, int n, int loop)
{
    const struct node *node = &writer->formula->nodes[n];
    struct placing *place = &writer->places[n];
    if (place->hoisted || place->declared > loop)
        return;
    place->declared = loop + 1;
    (void)fprintf(writer->out, "        const %s v%d = ", type_info[node->type].code, n);
    if (is_staged(writer, n) || (place->kept && place->loop < loop))
        (void)fprintf(writer->out, "kept%d[l]", n);
    else
        write_value(writer, n);
    (void)fputs(";\n", writer->out);
}

static void write_node(const struct writer *writer, int n, int loop)
{
    const struct node *node = &writer->formula->nodes[n];
    int value = node->arguments[0];
    FILE *out = writer->out;
    if (node->route == ROUTE_STREAM) {
        (void)fprintf(out, "        kept%d[l] = store_%s(v%d);\n", n, type_info[node->type].code,
                      value);
    } else if (node->kind == NODE_STORE) {
        (void)fprintf(out,
                      "        if (LIVE(l))\n            ELEMENT(p%d, %d, l) = store_%s(v%d);\n", n,
                      node->walk, type_info[node->type].code, value);
    } else if (node->kind == NODE_EMIT) {
        (void)fprintf(out,
                      node->argument_count > 1 ? "        EMIT(l, v%d, v%d);\n"
                                               : "        EMIT(l, v%d, COUNTED(l));\n",
                      value, node->arguments[1]);
    } else if (node->kind == NODE_GIVE) {
        (void)fprintf(out, "        GIVE(l, x%d, v%d);\n", node->code, value);
    } else if (node->kind < NODE_STORE && (writer->places[n].kept || !is_repeated(writer, n))) {
        declare(writer, n, loop);
        if (writer->places[n].kept)
            (void)fprintf(out, "        kept%d[l] = v%d;\n", n, n);
    }
}

static void write_loop(const struct writer *writer, int loop)
{
    const struct formula *formula = writer->formula;
    for (int n = 0; n < formula->node_count; n++) {
        const struct node *node = &formula->nodes[n];
        if (writer->places[n].loop != loop || !is_staged(writer, n))
            continue;
        (void)fputs("    ", writer->out);
        functions_name(writer->out, formula, node);
        (void)fprintf(writer->out, "(kept%d, kept%d, kept%d, at->count);\n", node->arguments[0],
                      node->arguments[node->argument_count - 1], n);
    }

    /* Statements wait for a second pass, so that every load comes before any store. */
    (void)fputs("    EACH_LANE (l) {\n", writer->out);
    for (int pass = 0; pass < 2; pass++)
        for (int n = 0; n < formula->node_count; n++) {
            const struct node *node = &formula->nodes[n];
            if (writer->places[n].loop != loop || is_staged(writer, n))
                continue;
            for (int i = 0; i < node->argument_count; i++)
                declare(writer, node->arguments[i], loop);
            if ((node->kind >= NODE_STORE) == pass)
                write_node(writer, n, loop);
        }
    (void)fputs("    }\n", writer->out);
}

void evaluate_define(FILE *out, const struct formula *formula)
{
    struct writer writer = {out, formula, must(calloc(formula->node_count, sizeof(struct placing))),
                            0};
    place_nodes(&writer);
    (void)fputs(
        "\nDEVICE void evaluate(JOB job, const struct lanes *at, struct context *context)\n{\n"
        "    const i64 l = 0, row = 0, column = 0; /* for what is hoisted */\n",
        out);
    for (int n = 0; n < formula->node_count; n++)
        write_declarations(&writer, n);
    for (int loop = 0; loop <= writer.last_loop; loop++)
        write_loop(&writer, loop);
    for (int n = 0; n < formula->node_count; n++)
        if (formula->nodes[n].route == ROUTE_STREAM)
            (void)fprintf(out, "    STREAM(p%d, %d, kept%d);\n", n, formula->nodes[n].walk, n);
        else if (formula->nodes[n].kind == NODE_CHECK)
            (void)fprintf(out, "    report_check(job->word[%d], worst%d, bias%d);\n",
                          formula->operand_count + formula->nodes[n].slot, n, n);
    (void)fputs("}\n", out);
    free(writer.places);
}
