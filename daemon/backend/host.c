/* backend/host.c: library calls on memory that the host can reach, and products through BLAS. */
#include "backend/host.h"

#include "proto/operations.h"

/* Fortran's interface, which has one form for all types. */
typedef void gemm(const char *, const char *, const int *m, const int *n, const int *k,
                  const void *alpha, const void *a, const int *, const void *b, const int *,
                  const void *beta, void *c, const int *, size_t, size_t);
typedef void gemv(const char *, const int *m, const int *n, const void *alpha, const void *a,
                  const int *, const void *x, const int *, const void *beta, void *y, const int *,
                  size_t);

static struct library blas = {"libblas.so.3", "libopenblas0-pthread"};

#define INT(value) (&(int){(int)(value)})

/* BLAS stores by columns, so it makes the product's transpose from the factors' in reverse. */
static void multiply(const struct routine *routine, void *function, void *c, void *a, void *b)
{
    const struct factor *product = routine->factors, *left = product + 1, *right = product + 2;
    const void *one = library_number(routine->type, true),
               *zero = library_number(routine->type, false);
    const int *m = INT(routine->m), *n = INT(routine->n), *k = INT(routine->k);
    if (*n == 1)
        ((gemv *)function)(left->turned ? "N" : "T", left->turned ? m : k, left->turned ? k : m,
                           one, a, INT(left->leading), b, INT(right->turned ? 1 : right->leading),
                           zero, c, INT(product->leading), 1);
    else if (*m == 1)
        ((gemv *)function)(right->turned ? "T" : "N", right->turned ? k : n, right->turned ? n : k,
                           one, b, INT(right->leading), a, INT(left->turned ? left->leading : 1),
                           zero, c, INT(1), 1);
    else
        ((gemm *)function)(right->turned ? "T" : "N", left->turned ? "T" : "N", n, m, k, one, b,
                           INT(right->leading), a, INT(left->leading), zero, c,
                           INT(product->leading), 1, 1);
}

static void multiply_all(const struct routine *routine, const uint64_t *addresses)
{
    void *function = library_function(&blas, "%cgem%c_", library_letter(routine->type),
                                      routine->m == 1 || routine->n == 1 ? 'v' : 'm');
    uint64_t at[3];
    for (int64_t outer = 0; routine_find_products(routine, addresses, outer, at); outer++)
        for (int64_t inner = 0; inner < routine->inner.count; inner++) {
            multiply(routine, function, memory_pointer(at[0]), memory_pointer(at[1]),
                     memory_pointer(at[2]));
            for (int i = 0; i < 3; i++)
                at[i] += (uint64_t)(routine->inner.steps[i] * type_info[routine->type].size);
        }
}

int host_prepare(const struct routine *routine, struct workspace *workspace, void **room,
                 struct error *err)
{
    *room = NULL;
    return routine->code == OP(MATMUL) ? library_load(&blas, err)
           : routine->code == OP(FFT)  ? host_fftw_prepare(routine->type, err)
                                       : host_lapack_prepare(routine, workspace, room, err);
}

void host_run(const struct routine *routine, const uint64_t *addresses, void *room, int threads)
{
    if (routine->code == OP(MATMUL))
        multiply_all(routine, addresses);
    if (routine->code == OP(FFT))
        host_fftw_run(&routine->transform, memory_pointer(addresses[0]),
                      memory_pointer(addresses[1]), threads);
    for (int64_t n = 0; n < routine->batches; n++) {
        void *operands[ROUTINE_ADDRESSES];
        routine_find_matrix(routine, addresses, n, operands);
        *(int32_t *)operands[ROUTINE_INFO] = host_lapack_run(routine, operands, room);
    }
}
