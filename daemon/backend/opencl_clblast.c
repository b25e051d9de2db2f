/* backend/opencl_clblast.c: matrix products on an OpenCL GPU. */
#include "backend/opencl_routines.h"

#include <clblast_c.h>

static struct library clblast = {"libclblast.so.1", "libclblast1"};

#define FUNCTION(name) ((typeof(&(name)))library_function(&clblast, #name))
#define TURN(i) (factors[i].turned ? CLBlastTransposeYes : CLBlastTransposeNo)
#define SIZES                                                                        \
    CLBlastLayoutRowMajor, TURN(1), TURN(2), (size_t)routine->m, (size_t)routine->n, \
        (size_t)routine->k
#define MATRIX(i) places[i].buffer, (at[i] - places[i].start) / size, (size_t)factors[i].leading
#define STEPPED(i) MATRIX(i), (size_t)routine->inner.steps[i]
/* Only the plain form has a fast way for large matrices in every release. */
#define GEMM(letter, one, zero)                                                                    \
    (routine->inner.count == 1 ? FUNCTION(CLBlast##letter##gemm)(SIZES, one, MATRIX(1), MATRIX(2), \
                                                                 zero, MATRIX(0), queue, NULL)     \
                               : FUNCTION(CLBlast##letter##gemmStridedBatched)(                    \
                                     SIZES, one, STEPPED(1), STEPPED(2), zero, STEPPED(0),         \
                                     (size_t)routine->inner.count, queue, NULL))

static CLBlastStatusCode multiply(cl_command_queue *queue, const struct routine *routine,
                                  const uint64_t *at, const struct opencl_place *places)
{
    const struct factor *factors = routine->factors;
    size_t size = (size_t)type_info[routine->type].size;
    switch (routine->type) {
    case TYPE_F32:
        return GEMM(S, 1, 0);
    case TYPE_F64:
        return GEMM(D, 1, 0);
    case TYPE_C64:
        return GEMM(C, (cl_float2){{1}}, (cl_float2){});
    default:
        return GEMM(Z, (cl_double2){{1}}, (cl_double2){});
    }
}

int clblast_multiply(struct opencl_routines *routines, const struct routine *routine,
                     const uint64_t *addresses, const struct opencl_place *places,
                     struct error *err)
{
    uint64_t at[3];
    if (library_load(&clblast, err))
        return err->status;
    for (int64_t n = 0; routine_find_products(routine, addresses, n, at); n++) {
        CLBlastStatusCode code = multiply(&routines->queue, routine, at, places);
        if (code)
            return fail(err, ERR(DEVICE), "CLBlast failed with error %d", code);
    }
    return 0;
}
