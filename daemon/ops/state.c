/* ops/state.c: writes the running state that reductions and built-in scans fold elements into. */
#include "ops/state.h"

static const char reduce_h[] = {
#embed "kernels/reduce.h"
    , 0};

static void define_extremes(FILE *out, enum type type)
{
    const struct type_info *info = &type_info[type];
    if (info->kind == KIND_COMPLEX)
        (void)fputs("#define LOWEST F(make)(-INFINITE, -INFINITE)\n"
                    "#define HIGHEST F(make)(INFINITE, INFINITE)\n",
                    out);
    else if (info->kind == KIND_REAL)
        (void)fputs("#define LOWEST (-INFINITE)\n#define HIGHEST INFINITE\n", out);
    else if (info->kind == KIND_SIGNED)
        (void)fputs("#define LOWEST ((T)((W)1 << (BITS - 1)))\n#define HIGHEST ((T)~LOWEST)\n",
                    out);
    else
        (void)fprintf(out, "#define LOWEST 0\n#define HIGHEST ((T)%d)\n",
                      type == TYPE_BOOL ? 1 : -1);
}

void state_define(FILE *out, int code, enum type type, bool compensates)
{
    render_type_macros(out, type);
    define_extremes(out, type);
    (void)fprintf(out,
                  "#define REDUCE_%s\n#define INEXACT %d\n#define COMPLEX %d\n#define ROUND %s\n"
                  "#define COMPENSATES (DOUBLE && %d)\n%s",
                  op_find(code)->name, type_is_inexact(type), type_info[type].kind == KIND_COMPLEX,
                  type == TYPE_F16 ? "round_half_f64" : "(R)", compensates, reduce_h);
}
