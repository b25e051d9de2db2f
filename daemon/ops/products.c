/* ops/products.c: sums of products, for convolutions and for the matrix products that no library
 * has. */
#include "ops/direct.h"
#include "proto/routine.h"
#include "proto/util.h"

static const char products[] = {
#embed "kernels/products.cl"
    , 0};

enum { CPU_LEAST_GROUP = 1 << 18 };

static void lower_products(struct job *job, const struct lowering *lowering)
{
    const struct source *given = job->root->procedure->operands;
    const struct view *result = &given->view;
    struct source operands[3];
    enum type type = result->type;
    int lanes = lowering->gpu_shape ? 1 : PRODUCT_LANES;
    int64_t width = matrix_columns(result).length;
    int64_t terms = max_i64(given[1].view.axes[2].length * given[1].view.axes[3].length, 1);
    char definitions[200];
    /* Unsigned sums wrap, and any narrower result wraps with them. */
    for (int i = 0; i < COUNT_OF(operands); i++)
        operands[i] = type_is_inexact(type) ? given[i] : direct_bits(given[i]);
    (void)snprintf(definitions, sizeof definitions,
                   "#define LANES %d\n#define SUM %s\n#define ADDED(sum, x, y) (%s)\n", lanes,
                   type_is_inexact(type) || type_info[type].size > 4 ? "result_type" : "u32",
                   type == TYPE_BOOL ? "sum | (x * y != 0)" : "sum + x * y");
    struct step *step =
        direct_launch(&(struct direct){.script = {.text = products, .parameters = "result, a, b"},
                                       .definitions = definitions,
                                       .operands = operands,
                                       .count = COUNT_OF(operands),
                                       .outputs = 1,
                                       .items = view_count(result) / width * ceil_div(width, lanes),
                                       .least_chunk = ceil_div(CPU_LEAST_GROUP, terms * lanes)},
                      job->root->name, lowering);
    step->work = view_count(result) * terms;
}

const struct family products_family = {.lower = lower_products};
