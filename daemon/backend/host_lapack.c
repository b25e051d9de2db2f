/* backend/host_lapack.c: factorings through LAPACKE, whose functions differ between types only in
 * what their pointers point to. */
#include <math.h>

#include "backend/host.h"
#include "proto/util.h"

enum {
    BY_COLUMNS = 102,
    NOT_FINITE = 1,
    /* Beyond this, the workspace of an eigenproblem or an SVD has no 32-bit size. */
    MOST_SIDE = 20000,
    BLOCK = 64,
};

static struct library lapacke = {"liblapacke.so.3", "liblapacke and libopenblas0-pthread"};

/* Each thread keeps the latest function of each call, since a batch may hold millions. */
#define CALL(name, parameters, ...)                                                              \
    ({                                                                                           \
        static thread_local int(*function) parameters;                                           \
        static thread_local enum type type;                                                      \
        if (!function || type != routine->type)                                                  \
            function =                                                                           \
                library_function(&lapacke, "LAPACKE_%c%s", library_letter(routine->type), name); \
        type = routine->type;                                                                    \
        function(BY_COLUMNS, __VA_ARGS__);                                                       \
    })

static bool is_complex(const struct routine *routine)
{
    return type_info[routine->type].kind == KIND_COMPLEX;
}

/* LAPACK before 3.12 gives its workspace's size as a float, which may round it down. These are the
 * sizes that its manual gives, and room for blocks. */
static struct hermitian_room {
    int count, integers;
    size_t reals_at, integers_at, size;
} hermitian_room(const struct routine *routine)
{
    int n = (int)routine->n;
    struct hermitian_room room = {(routine->k ? 2 * n * n : 0) + (6 + BLOCK) * n + 1, 5 * n + 3};
    room.reals_at = (size_t)room.count * (size_t)type_info[routine->type].size;
    room.integers_at = room.reals_at + (is_complex(routine) ? room.reals_at / 2 : 0);
    room.size = room.integers_at + (size_t)room.integers * sizeof(int);
    return room;
}

static int load(struct error *err)
{
    if (lapacke.handle)
        return 0;
    if (library_load(&lapacke, err))
        return err->status;
    /* NaN then spreads, as it does in NumPy. */
    ((void (*)(int))library_function(&lapacke, "LAPACKE_set_nancheck"))(0);
    return 0;
}

int host_lapack_prepare(const struct routine *routine, struct workspace *workspace, void **room,
                        struct error *err)
{
    if (routine->code >= OP(EIGH) && routine->n > MOST_SIDE)
        return fail(err, ERR(RANGE), "LAPACK takes sides of up to %d", MOST_SIDE);
    uint64_t address,
        vector = (uint64_t)(min_i64(routine->m, routine->n) * type_info[routine->type].size);
    if (load(err) ||
        workspace->take(workspace,
                        routine->code == OP(EIGH) ? hermitian_room(routine).size : vector, &address,
                        err))
        return err->status;
    *room = memory_pointer(address);
    return 0;
}

/* Some iterations never end otherwise. */
static bool is_finite(const struct routine *routine, const void *matrix)
{
    bool finite = true, single = type_component(routine->type) == TYPE_F32;
    for (int64_t i = 0; i < routine->m * routine->n << is_complex(routine); i++)
        finite &= isfinite(single ? ((const float *)matrix)[i] : ((const double *)matrix)[i]) != 0;
    return finite;
}

static int factor_lu(const struct routine *routine, void *a, int64_t *pivots, int *narrow)
{
    int n = (int)routine->n;
    int info = CALL("getrf", (int, int, int, void *, int, int *), n, n, a, n, narrow);
    for (int i = 0; i < n; i++)
        pivots[i] = narrow[i];
    return info;
}

static int factor_qr(const struct routine *routine, void *a, void *q, void *scales)
{
    int m = (int)routine->m, n = (int)routine->n, least = (int)min_i64(m, n);
    int info = CALL("geqrf", (int, int, int, void *, int, void *), m, n, a, m, scales);
    memcpy(q, a, (size_t)m * (size_t)least * (size_t)type_info[routine->type].size);
    return info ? info
                : CALL(is_complex(routine) ? "ungqr" : "orgqr",
                       (int, int, int, int, void *, int, void *), m, (int)routine->k, least, q, m,
                       scales);
}

static int solve_hermitian(const struct routine *routine, void *a, void *values, char *work)
{
    struct hermitian_room room = hermitian_room(routine);
    int n = (int)routine->n;
    char job = routine->k ? 'V' : 'N';
    if (is_complex(routine))
        return CALL(
            "heevd_work",
            (int, char, char, int, void *, int, void *, void *, int, void *, int, void *, int), job,
            'L', n, a, n, values, work, room.count, work + room.reals_at, room.count,
            work + room.integers_at, room.integers);
    return CALL("syevd_work", (int, char, char, int, void *, int, void *, void *, int, void *, int),
                job, 'L', n, a, n, values, work, room.count, work + room.integers_at,
                room.integers);
}

int host_lapack_run(const struct routine *routine, void *const *operands, void *room)
{
    int m = (int)routine->m, n = (int)routine->n, k = (int)routine->k;
    void *a = operands[0];
    switch (routine->code) {
    case OP(CHOLESKY):
        return CALL("potrf", (int, char, int, void *, int), 'L', n, a, n);
    case OP(LU):
        return factor_lu(routine, a, operands[1], room);
    case OP(SOLVE):
        return CALL("gesv", (int, int, int, void *, int, int *, void *, int), n, k, a, n, room,
                    operands[1], n);
    case OP(QR):
        return factor_qr(routine, a, operands[1], room);
    case OP(EIGH):
        return solve_hermitian(routine, a, operands[1], room);
    case OP(EIG):
        return !is_finite(routine, a)
                   ? NOT_FINITE
                   : CALL("geev",
                          (int, char, char, int, void *, int, void *, void *, int, void *, int),
                          'N', k ? 'V' : 'N', n, a, n, operands[1], NULL, 1, operands[2], n);
    default:
        return !is_finite(routine, a)
                   ? NOT_FINITE
                   : CALL("gesdd",
                          (int, char, int, int, void *, int, void *, void *, int, void *, int),
                          !k       ? 'N'
                          : k == m ? 'A'
                                   : 'S',
                          m, n, a, m, operands[1], operands[2], m, operands[3], n);
    }
}
