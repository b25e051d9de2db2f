/* ops/render.c: a formula as source in the kernel dialect. */
#include "ops/render.h"

#include <limits.h>

#include "ops/evaluate.h"
#include "ops/functions.h"
#include "ops/packs.h"
#include "proto/util.h"

static const char prelude[] = {
#embed "kernels/dialect_cuda.h" suffix(, )
#embed "kernels/dialect_opencl.h" suffix(, )
#embed "kernels/common.h" suffix(, )
#embed "kernels/contract.h" suffix(, )
#embed "kernels/launch.h" suffix(, )
    0};
static const char user_h[] = {
#embed "kernels/user.h"
    , 0};
static const char job_h[] = {
#embed "kernels/job.h"
    , 0};
static const char lanes_cpu_h[] = {
#embed "kernels/lanes_cpu.h"
    , 0};
static const char lanes_gpu_h[] = {
#embed "kernels/lanes_gpu.h"
    , 0};

enum { CPU_FETCH_AHEAD = 960 /* elements */ };

void render_type_macros(FILE *out, enum type type)
{
    const struct type_info *info = &type_info[type];
    (void)fprintf(out,
                  "\n#undef T\n#undef F\n#undef R\n#undef W\n#undef BITS\n#undef DOUBLE\n"
                  "#define T %s\n#define F(name) name##_%s\n#define R %s\n#define W u%d\n"
                  "#define BITS %d\n#define DOUBLE %d\n",
                  info->code, info->code, type_info[type_component(type)].code,
                  info->size < 8 ? 32 : 64, 8 * info->size, type_component(type) == TYPE_F64);
}

void render_scalar(FILE *out, enum type type, const char *job, int word)
{
    if (type == TYPE_C128)
        (void)fprintf(out, "make_c128(bits_to_f64(%s->word[%d]), bits_to_f64(%s->word[%d]))", job,
                      word, job, word + 1);
    else if (type == TYPE_C64)
        (void)fprintf(
            out, "make_c64(bits_to_f32((u32)%s->word[%d]), bits_to_f32((u32)(%s->word[%d] >> 32)))",
            job, word, job, word);
    else if (type == TYPE_F64)
        (void)fprintf(out, "bits_to_f64(%s->word[%d])", job, word);
    else if (type == TYPE_F32)
        (void)fprintf(out, "bits_to_f32((u32)%s->word[%d])", job, word);
    else
        (void)fprintf(out, "load_%s((stored_%s)%s->word[%d])", type_info[type].code,
                      type_info[type].code, job, word);
}

void render_listed(FILE *out, const struct node *node)
{
    (void)fprintf(out, " X(%s, %d, %d)", type_info[node->type].code, node->slot, node->walk);
}

void render_user_header(FILE *out, bool has_complex)
{
    (void)fprintf(out, "%s%s", has_complex ? "#define STRIDE_COMPLEX\n" : "", user_h);
}

const char *render_user_type(enum type type)
{
    return type == TYPE_BOOL ? "bool" : type_info[type].code;
}

const char *render_user_cast(enum type type)
{
    return type == TYPE_C64 ? "stride_from_c64" : type == TYPE_C128 ? "stride_from_c128" : "";
}

/* Elements of the widest type in a CPU's vector. */
static int full_width(const struct formula *formula)
{
    return CPU_VECTOR_BYTES / formula_widest(formula);
}

/* LLVM turns to gathers, which are slow, if a vector's elements lie in many cache lines. */
static int vector_width(const struct formula *formula)
{
    bool spread = formula->row > 3 || formula->length > 3;
    for (int walk = 0; walk < formula->walks; walk++)
        spread |= formula->inner[walk] != ANY_STRIDE && formula->inner[walk] > 3;
    return (int)min_i64(full_width(formula) / (spread ? 2 : 1),
                        formula->width ? formula->width : INT_MAX);
}

/* The first store that is streamed, or NULL. */
static const struct node *find_stream(const struct formula *formula)
{
    for (int n = 0; n < formula->node_count; n++)
        if (formula->nodes[n].route == ROUTE_STREAM)
            return &formula->nodes[n];
    return NULL;
}

/* Kept arrays should stay in the first cache, and fetching ahead works best in
 * short bursts. A plain map has neither, and has no limit. A tile's row must fit. */
static int cpu_lanes(const struct formula *formula)
{
    int staged = 0;
    for (int n = 0; n < formula->node_count; n++)
        staged += functions_is_staged(formula, &formula->nodes[n]);
    if (staged)
        return staged <= 8 ? 256 : 64;
    if (find_stream(formula))
        return 16 * full_width(formula);
    return formula->fetches ? (int)max_i64(64, 4 * full_width(formula)) : formula->tile;
}

static void define_strides(FILE *out, const char *name, const int8_t *strides, int walks, int axis)
{
    (void)fprintf(out, "#define %s(walk) (", name);
    for (int walk = 0; walk < walks; walk++)
        if (strides[walk] != ANY_STRIDE)
            (void)fprintf(out, "(walk) == %d ? %d : ", walk, strides[walk]);
    (void)fprintf(out, "(index_t)job->stride[walk][%d])\n", axis);
}

FILE *render_open(struct rendering *rendering, int record_words)
{
    rendering->out = must(open_memstream(&rendering->text, &rendering->size));
    (void)fprintf(rendering->out, "#define RECORD_WORDS %d\n%s", record_words, prelude);
    return rendering->out;
}

FILE *render_begin(struct rendering *rendering, const struct formula *formula, const char *plan)
{
    FILE *out = render_open(rendering, formula->record_words);
    rendering->formula = formula;
    (void)fprintf(out,
                  "#define PLAN %s\n#define RANK %d\n#define WALKS %d\n#define WRAPS %d\n"
                  "#define WORDS %d\n#define WIDE %d\n#define index_t %s\n#define LANES %d\n"
                  "#define THREADS %s\n#define VECTOR_WIDTH %d\n#define ROW %d\n"
                  "#define AHEAD %d\n#define STACK %d\n#define PACK %d\n",
                  plan, formula->rank, formula->walks, formula->wraps,
                  formula->operand_count + formula->scalar_words, formula->wide,
                  formula->wide ? "i64" : "i32", formula->gpu ? formula->lanes : cpu_lanes(formula),
                  formula->gpu ? "GROUP_THREADS" : "1", vector_width(formula), formula->row,
                  formula->tile ? formula->tile : CPU_FETCH_AHEAD, formula->stacks, formula->pack);
    const struct node *stream = find_stream(formula);
    if (stream)
        (void)fprintf(out,
                      "#define STREAM_SLOT %d\n#define STREAM_WALK %d\n#define STREAM_SIZE %d\n",
                      stream->slot, stream->walk, type_info[stream->type].size);
    define_strides(out, "INNER_STRIDE", formula->inner, formula->walks, formula->rank - 1);
    if (formula->row)
        define_strides(out, "ROW_STRIDE", formula->outer, formula->walks, formula->rank - 2);
    (void)fprintf(out, "%s%s", job_h, formula->gpu ? lanes_gpu_h : lanes_cpu_h);
    packs_define(out, formula);
    functions_define(out, formula);
    return out;
}

void render_evaluate(const struct rendering *rendering)
{
    evaluate_define(rendering->out, rendering->formula);
}

char *render_end(struct rendering *rendering)
{
    return must(fclose(rendering->out) ? NULL : rendering->text);
}
