/* ops/functions.c: writes the function behind each operation and cast of a formula. */
#include "ops/functions.h"

#include "ops/render.h"

static const char integer_h[] = {
#embed "kernels/integer.h"
    , 0};
static const char real_h[] = {
#embed "kernels/real.h"
    , 0};
static const char complex_h[] = {
#embed "kernels/complex.h"
    , 0};
static const char analytic_h[] = {
#embed "kernels/analytic.h"
    , 0};
static const char philox_h[] = {
#embed "kernels/philox.h"
    , 0};
static const char vector_math_h[] = {
#embed "kernels/vector_math.h"
    , 0};

static enum type argument_type(const struct formula *formula, const struct node *node, int i)
{
    return formula->nodes[node->arguments[i]].type;
}

bool functions_is_staged(const struct formula *formula, const struct node *node)
{
    return !formula->gpu && node->kind == NODE_APPLY && op_find(node->code)->staged &&
           type_info[node->type].kind == KIND_REAL;
}

void functions_name(FILE *out, const struct formula *formula, const struct node *node)
{
    (void)fprintf(out, "%s_as_%s_of", op_find(node->code)->name, type_info[node->type].code);
    for (int i = 0; i < node->argument_count; i++)
        (void)fprintf(out, "_%s", type_info[argument_type(formula, node, i)].code);
}

static void write_saturation(FILE *out, const char *from, enum type to)
{
    const char *code = type_info[to].code;
    int bits = 8 * type_info[to].size;
    if (type_info[to].kind == KIND_UNSIGNED)
        (void)fprintf(out, "%s >= 0x1p%df ? (%s)-1 : %s > 0 ? (%s)%s : 0", from, bits, code, from,
                      code, from);
    else
        (void)fprintf(out,
                      "%s >= 0x1p%df ? (%s)((u64)-1 >> %d) : %s >= -0x1p%df ? (%s)%s : %s < 0 ? "
                      "(%s)((u64)1 << %d) : 0",
                      from, bits - 1, code, 65 - bits, from, bits - 1, code, from, from, code,
                      bits - 1);
}

static void write_cast(FILE *out, enum type from, enum type to)
{
    bool from_complex = type_info[from].kind == KIND_COMPLEX;
    const char *real = from_complex ? "a.re" : "a", *imaginary = from_complex ? "a.im" : "0";
    const char *code = type_info[to].code, *part = type_info[type_component(to)].code;
    if (from == to)
        (void)fputs("a", out);
    else if (to == TYPE_BOOL)
        (void)fprintf(out, "%s != 0 || %s != 0", real, imaginary);
    else if (type_info[to].kind == KIND_COMPLEX)
        (void)fprintf(out, "make_%s((%s)%s, (%s)%s)", code, part, real, part, imaginary);
    else if (to == TYPE_F16)
        (void)fprintf(
            out, type_component(from) == TYPE_F64 ? "round_half_f64(%s)" : "round_half((f32)%s)",
            real);
    else if (type_is_integer(to) && type_is_inexact(from))
        write_saturation(out, real, to);
    else
        (void)fprintf(out, "(%s)%s", code, real);
}

static void define_staged(FILE *out, const struct formula *formula, const struct node *node)
{
    (void)fputs("OUT_OF_LINE void ", out);
    functions_name(out, formula, node);
    (void)fprintf(out, "(T *first, T *second, T *out, i64 count)\n{\n    STAGE(%s, %s, %s);\n}\n",
                  node->type == TYPE_F64 ? "f64" : "f32",
                  op_expression(op_find(node->code), node->type),
                  node->type == TYPE_F16 ? "round_half" : "(T)");
}

static void define_plain(FILE *out, const struct formula *formula, const struct node *node)
{
    const struct op_info *op = op_find(node->code);
    enum type first = argument_type(formula, node, 0), type = formula_working_type(formula, node);
    (void)fprintf(out, "DEVICE %s ", type_info[node->type].code);
    functions_name(out, formula, node);
    for (int i = 0; i < node->argument_count; i++)
        (void)fprintf(out, "%s%s %c", i ? ", " : "(",
                      type_info[argument_type(formula, node, i)].code, 'a' + i);
    (void)fputs(")\n{\n", out);

    /* C compares int64 with uint64 as uint64, so a negative side is settled first. */
    if (op->promotion == PROMOTE_COMPARE && first != type)
        (void)fprintf(out, "    if (%c < 0)\n        a = %d, b = %d;\n",
                      first == TYPE_I64 ? 'a' : 'b', first == TYPE_U64, first == TYPE_I64);
    (void)fputs("    return ", out);
    if (node->code == OP(ASTYPE))
        write_cast(out, type, node->type);
    else
        (void)fprintf(out, node->type == TYPE_F16 ? "round_half(%s)" : "%s",
                      op_expression(op, type));
    (void)fputs(";\n}\n", out);
}

static bool is_first_of_its_kind(const struct formula *formula, const struct node *node)
{
    for (const struct node *earlier = formula->nodes; earlier < node; earlier++)
        if (earlier->kind == NODE_APPLY && earlier->code == node->code &&
            earlier->type == node->type &&
            argument_type(formula, earlier, 0) == argument_type(formula, node, 0) &&
            formula_working_type(formula, earlier) == formula_working_type(formula, node))
            return false;
    return true;
}

void functions_define_helpers(FILE *out, enum type type)
{
    render_type_macros(out, type);
    if (type != TYPE_BOOL)
        (void)fputs(type_is_integer(type)               ? integer_h
                    : type_info[type].kind == KIND_REAL ? real_h
                                                        : complex_h,
                    out);
}

static void define_for_type(FILE *out, const struct formula *formula, enum type type, bool analytic)
{
    functions_define_helpers(out, type);
    if (analytic && type == TYPE_C128)
        (void)fputs(analytic_h, out);
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++)
        if (node->kind == NODE_APPLY && formula_working_type(formula, node) == type &&
            is_first_of_its_kind(formula, node))
            (functions_is_staged(formula, node) ? define_staged : define_plain)(out, formula, node);
}

void functions_define(FILE *out, const struct formula *formula)
{
    bool used[TYPE_COUNT] = {false}, analytic = false, staged = false, random = false;
    bool divisor_varies = false;
    for (const struct node *node = formula->nodes; node < formula->nodes + formula->node_count;
         node++) {
        if (node->kind != NODE_APPLY && node->kind != NODE_EMIT && node->kind != NODE_GIVE)
            continue;
        enum type type =
            node->kind == NODE_APPLY ? formula_working_type(formula, node) : node->type;
        used[type] = true;
        used[TYPE_C128] |= formula->scanned && type == TYPE_C64;
        staged |= functions_is_staged(formula, node);
        divisor_varies |= node->kind == NODE_APPLY &&
                          (node->code == OP(FLOOR_DIVIDE) || node->code == OP(REMAINDER)) &&
                          formula->nodes[node->arguments[1]].kind != NODE_SCALAR;
        random |= node->kind == NODE_APPLY && node->code == OP(PHILOX);
        analytic |= node->kind == NODE_APPLY && type_info[type].kind == KIND_COMPLEX &&
                    op_find(node->code)->cost >= COST_DIVIDE;
    }
    used[TYPE_C128] |= analytic;
    (void)fprintf(out, "#define DIVISOR_VARIES %d\n", divisor_varies);
    if (random)
        (void)fputs(philox_h, out);
    if (staged)
        (void)fputs(vector_math_h, out);
    /* complex128 comes first, since the analytic functions of both complex types build on it. */
    for (int type = TYPE_COUNT - 1; type >= 0; type--)
        if (used[type])
            define_for_type(out, formula, (enum type)type, analytic);
}
