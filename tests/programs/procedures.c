/* programs/procedures.c: scans, tridiagonal systems, users' kernels and sparse matrices in random
 * programs. */
#include <stdio.h>

#include "proto/types.h"
#include "tests/programs/program.h"
#include "tests/support/cumulate.h"

enum { MOST_ROWS = 5, MOST_ENTRIES = 3 * MOST_ROWS }; /* of a sparse matrix */

static number line[3][MAX_COUNT];

/* Where element r of a line is, counted in C order. */
static int64_t place(const stride_list *shape, int axis, int64_t which, int64_t r)
{
    int64_t inner = 1;
    for (int k = axis + 1; k < shape->count; k++)
        inner *= shape->values[k];
    return (which / inner * shape->values[axis] + r) * inner + which % inner;
}

static void get_line(const struct model *x, const stride_list *shape, int axis, int64_t which,
                     stride_type type, number *out)
{
    for (int64_t r = 0; r < shape->values[axis]; r++)
        out[r] =
            number_cast(model_broadcast(x, shape, place(shape, axis, which, r)), x->type, type);
}

static void put_line(const struct model *x, int axis, int64_t which, const number *values)
{
    for (int64_t r = 0; r < x->shape.values[axis]; r++)
        *x->elements[place(&x->shape, axis, which, r)] = values[r];
}

/* NaN if any element is. */
static long double total_size(const struct model *x)
{
    long double size = 0;
    for (int64_t i = 0; i < x->count; i++)
        size += cabsl(*x->elements[i]);
    return size;
}

static struct value cumulated(struct program *p, const struct value *x, int axis)
{
    const stride_list *shape = &x->model.shape;
    stride_type type = x->model.type;
    long double size = total_size(&x->model);
    int code = CODE(CUMULATIVE_SUM) + (int)pick(p, 4);
    /* Where the order of a sum or a product decides more than its rounding, take one that is tame.
     */
    if (is_inexact(type) && (code == CODE(CUMULATIVE_PROD) || is_complex(type)))
        code = CODE(CUMULATIVE_SUM);
    if (!(size < 1e4) && is_inexact(type))
        return view_any(p, x);
    bool segmented = !pick(p, 3), exclusive = !pick(p, 3);
    struct value flags = value_partner(p, shape, false), out;
    IN_BOTH (s)
        out.arrays[s] = cumulations[code - CODE(CUMULATIVE_SUM)](
            x->arrays[s], axis,
            &(stride_scan_options){exclusive,
                                   .flags = segmented ? flags.arrays[s] : (stride_array){0}});
    type = code <= CODE(CUMULATIVE_PROD) ? reduction_type(CODE(SUM), type) : type;
    value_describe(p, &out, type, shape);
    for (int64_t which = 0; which * shape->values[axis] < x->model.count; which++) {
        get_line(&x->model, shape, axis, which, type, line[0]);
        get_line(&flags.model, shape, axis, which, STRIDE_BOOL, line[1]);
        cumulate(code, type, line[0], segmented ? line[1] : NULL, shape->values[axis], exclusive);
        put_line(&out.model, axis, which, line[0]);
    }
    if (is_inexact(type))
        require(p, model_compare(&out.model, out.arrays[UNFUSED], 8, size));
    return out;
}

static struct value folded(struct program *p, const struct value *x, int axis)
{
    const stride_list *shape = &x->model.shape;
    stride_type type = x->model.type;
    struct value out;
    IN_BOTH (s)
        out.arrays[s] = stride_scan(x->arrays[s], &(stride_operator){"b - a"}, axis, NULL);
    value_describe(p, &out, type, shape);
    for (int64_t which = 0; which * shape->values[axis] < x->model.count; which++) {
        get_line(&x->model, shape, axis, which, type, line[0]);
        for (int64_t r = 1; r < shape->values[axis]; r++)
            line[0][r] = reference_apply(type == STRIDE_BOOL ? CODE(BITWISE_XOR) : CODE(SUBTRACT),
                                         type, (number[]){line[0][r], line[0][r - 1]});
        put_line(&out.model, axis, which, line[0]);
    }
    return out;
}

/* The diagonal is large enough that elimination needs no pivoting. */
static struct value solved(struct program *p, const struct value *d, int axis)
{
    const stride_list *shape = &d->model.shape;
    struct value a = value_partner(p, shape, true), c = value_partner(p, shape, true), out;
    long double size = total_size(&d->model),
                diagonal = floorl(1 + total_size(&a.model) + total_size(&c.model));
    if (!(size + diagonal < 1e7))
        return view_any(p, d);
    IN_BOTH (s)
        out.arrays[s] = stride_solve_tridiagonal(
            a.arrays[s],
            stride_broadcast_to(
                stride_full(p->sessions[s], STRIDE_F32, STRIDE_SHAPE(), 2 * diagonal), *shape),
            c.arrays[s], d->arrays[s], axis);
    stride_type type =
        promoted(promoted(promoted(a.model.type, STRIDE_F32), c.model.type), d->model.type);
    value_describe(p, &out, type, shape);
    number *x = line[0], *below = line[1], *above = line[2];
    for (int64_t which = 0, depth = shape->values[axis]; which * depth < d->model.count; which++) {
        get_line(&d->model, shape, axis, which, type, x);
        get_line(&a.model, shape, axis, which, type, below);
        get_line(&c.model, shape, axis, which, type, above);
        for (int64_t r = 0; r < depth; r++) {
            number pivot = 2 * diagonal - (r ? below[r] * above[r - 1] : 0);
            x[r] = (x[r] - (r ? below[r] * x[r - 1] : 0)) / pivot;
            above[r] /= pivot;
        }
        for (int64_t r = depth - 2; r >= 0; r--)
            x[r] -= above[r] * x[r + 1];
        put_line(&out.model, axis, which, x);
    }
    require(p, model_compare(&out.model, out.arrays[UNFUSED], 8, size / diagonal));
    return out;
}

/* A vector with these elements: backwards, with a gap between them, and not at its base's start. */
static stride_array upload_awkwardly(stride_session *s, const int64_t *values, int64_t count)
{
    int64_t spread[2 * MOST_ENTRIES] = {0};
    for (int64_t k = 0; k < count; k++)
        spread[2 * (count - k) - 1] = values[k];
    return stride_at(stride_upload(s, spread, STRIDE_I64, STRIDE_SHAPE(2 * count)), "::-2");
}

/* Multiplies x by a matrix whose values are a view of another array. */
static struct value multiplied(struct program *p, const struct value *x)
{
    stride_list shape = x->model.shape;
    int64_t rows = 1 + pick(p, MOST_ROWS), columns = shape.values[0],
            width = x->model.count / columns;
    int64_t indptr[MOST_ROWS + 1] = {0}, row[MOST_ENTRIES] = {0}, col[MOST_ENTRIES] = {0};
    for (int64_t r = 0; r < rows; r++) {
        indptr[r + 1] = indptr[r] + pick(p, 4);
        for (int64_t k = indptr[r]; k < indptr[r + 1]; k++) {
            row[k] = r;
            col[k] = pick(p, columns);
        }
    }
    struct value data = value_partner(p, &(stride_list){1, {indptr[rows]}}, true), out;
    stride_type type = promoted(data.model.type, x->model.type);
    long double size = total_size(&data.model) * total_size(&x->model);
    if (is_inexact(type) && !(size < (type == STRIDE_F16 ? 1e4 : 1e30)))
        return view_any(p, x);
    /* COO adds its duplicates in its own type, which could wrap or round. */
    bool listed = data.model.type == type && !pick(p, 4);
    IN_BOTH (s) {
        stride_array indices = upload_awkwardly(p->sessions[s], col, indptr[rows]);
        stride_sparse m =
            listed ? stride_coo_matrix(data.arrays[s],
                                       upload_awkwardly(p->sessions[s], row, indptr[rows]), indices,
                                       rows, columns)
                   : stride_csr_matrix(data.arrays[s], indices,
                                       upload_awkwardly(p->sessions[s], indptr, rows + 1), rows,
                                       columns);
        out.arrays[s] = stride_sparse_matmul(m, x->arrays[s]);
    }
    shape.values[0] = rows;
    value_describe(p, &out, type, &shape);
    for (int64_t i = 0; i < indptr[rows] * width; i++) {
        int64_t k = i / width;
        number *sum = out.model.elements[row[k] * width + i % width];
        number factors[] = {
            number_cast(*data.model.elements[k], data.model.type, type),
            number_cast(*x->model.elements[col[k] * width + i % width], x->model.type, type)};
        *sum = reference_apply(CODE(ADD), type,
                               (number[]){*sum, reference_apply(CODE(MULTIPLY), type, factors)});
    }
    if (is_inexact(type))
        require(p, model_compare(&out.model, out.arrays[UNFUSED], 8, size));
    return out;
}

struct value procedure_compute(struct program *p, const struct value *x)
{
    int rank = x->model.shape.count, axis = rank ? (int)pick(p, rank) : 0;
    int64_t choice = p->procedures == INTERPRETED_PROCEDURES ? 0 : pick(p, 4);
    if (!rank)
        return view_any(p, x);
    if (choice == 3 && rank <= 2 && x->model.count)
        return multiplied(p, x);
    return (choice == 1 ? folded : choice == 2 ? solved : cumulated)(p, x, axis);
}

/* Copies every other element, counted in C order. tests/interpreter knows this one. */
static const char alternate[] =
    "#ifdef __OPENCL_VERSION__\n"
    "kernel void alternate(global const char *a, global char *x, int size)\n"
    "{ const int i = get_group_id(0);\n"
    "#else\n"
    "__global__ void alternate(const char *a, char *x, int size)\n"
    "{ const int i = blockIdx.x;\n"
    "#endif\n"
    "  for (int k = 2 * i * size; k < (2 * i + 1) * size; k++) x[k] = a[k]; }";

static void run_alternate(struct program *p, const struct value *target, const struct value *source)
{
    const struct model *x = &target->model;
    const char *type = type_info[x->type].code;
    char parameters[80], indices[100] = "", body[600] = "i64 rest = 2 * i;\n";
    (void)snprintf(parameters, sizeof parameters, "in %s a, out %s x, i32 size", type, type);
    for (int k = x->shape.count - 1; k >= 0; k--)
        (void)snprintf(strchr(body, 0), 90,
                       "const i64 j%d = rest %% x_shape[%d]; rest /= x_shape[%d];\n", k, k, k);
    for (int k = 0; k < x->shape.count; k++)
        (void)snprintf(strchr(indices, 0), 16, "%sj%d", k ? ", " : "", k);
    (void)snprintf(strchr(body, 0), 220, "x(%s) = a(%s);", indices, indices);
    bool raw = p->procedures == INTERPRETED_PROCEDURES || !pick(p, 3);
    IN_BOTH (s) {
        const stride_operand operands[] = {stride_from_array(source->arrays[s]),
                                           stride_from_array(target->arrays[s]),
                                           stride_from_uint(stride_type_size(x->type))};
        if (raw)
            stride_run_raw(&(stride_raw_kernel){"alternate", parameters, alternate, alternate},
                           STRIDE_LIST((x->count + 1) / 2), STRIDE_LIST(1), operands,
                           LENGTH(operands));
        else
            stride_run(&(stride_kernel){"alternate", parameters, body}, (x->count + 1) / 2,
                       operands, LENGTH(operands));
    }
}

bool procedure_assign(struct program *p, const struct value *target, const struct value *source)
{
    const struct model *x = &target->model;
    if (source->model.type != x->type)
        return false;
    struct value wide;
    IN_BOTH (s)
        wide.arrays[s] = stride_broadcast_to(source->arrays[s], x->shape);
    run_alternate(p, target, &wide);
    for (int64_t i = 0; i < x->count; i += 2)
        line[0][i] = model_broadcast(&source->model, &x->shape, i);
    for (int64_t i = 0; i < x->count; i += 2)
        *x->elements[i] = line[0][i];
    return true;
}
