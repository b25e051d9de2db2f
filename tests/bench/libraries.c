/* bench/libraries.c: library calls through the daemon, beside the same calls made directly: by this
 * process on a CPU, and by the peers on a GPU. */
#include "tests/bench/libraries.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend/host.h"
#include "tests/bench/peers.h"
#include "tests/bench/timing.h"

enum { HUGE_PAGE = 2 << 20, GPU_FACTOR = 4 };

struct library_case {
    struct bench_case bench;
    int code;
    int64_t side; /* on a CPU */
};

struct library_run {
    const struct library_case *current;
    stride_array a, b;
    struct routine routine;
    void *given[2], *work[MAX_ROUTINE_OPERANDS], *room;
    size_t size;
    int threads;
};

ARRAY_CODE(matmul, stride_matmul(a, b))
ARRAY_CODE(matmul_turned, stride_matmul(stride_matrix_transpose(a), b))
ARRAY_CODE(fft_rows, stride_fft(a, STRIDE_OWN_LENGTH, 1, STRIDE_BACKWARD))
ARRAY_CODE(fft2, stride_fftn(a, STRIDE_ALL_AXES, STRIDE_ALL_AXES, STRIDE_BACKWARD))
ARRAY_CODE(rfft_rows, stride_rfft(a, STRIDE_OWN_LENGTH, 1, STRIDE_BACKWARD))
ARRAY_CODE(solve, stride_solve(a, b))
ARRAY_CODE(eigh, stride_eigh(a).eigenvectors)
ARRAY_CODE(svdvals, stride_svdvals(a))

static const struct library_case cases[] = {
    {{"matmul", STRIDE_F32, .run = matmul}, OP(MATMUL), 2001},
    {{"matmul_turned", STRIDE_F64, .run = matmul_turned}, OP(MATMUL), 2001},
    {{"fft_rows", STRIDE_C64, .run = fft_rows}, OP(FFT), 4000},
    {{"fft2", STRIDE_C128, .run = fft2}, OP(FFT), 2000},
    {{"rfft_rows", STRIDE_F64, .run = rfft_rows}, OP(FFT), 4000},
    {{"solve", STRIDE_F64, .run = solve}, OP(SOLVE), 2001},
    {{"eigh", STRIDE_F64, .run = eigh}, OP(EIGH), 1001},
    {{"svdvals", STRIDE_F64, .run = svdvals}, OP(SVD), 1001},
};

static void run_strided(void *argument, long count)
{
    const struct library_run *run = argument;
    stride_session *session = run->a.session;
    while (count--) {
        stride_scope scope = stride_begin(session);
        run->current->bench.run(run->a, run->b);
        stride_flush(session);
        stride_end(scope);
    }
    if (stride_sync(session))
        errx(EXIT_FAILURE, "%s", stride_error(session));
}

/* A factoring destroys its operands, so any caller must copy them first. */
static void run_directly(void *argument, long count)
{
    const struct library_run *run = argument;
    bool factors = run->routine.batches;
    int32_t info;
    const uint64_t addresses[] = {(uintptr_t)run->work[0],
                                  (uintptr_t)(factors ? run->work[1] : run->given[0]),
                                  (uintptr_t)run->given[1], 0, (uintptr_t)&info};
    while (count--) {
        for (int i = 0; factors && i < 1 + (run->routine.code == OP(SOLVE)); i++)
            memcpy(run->work[i], run->given[i], run->size);
        host_run(&run->routine, addresses, run->room, run->threads);
    }
}

static void *allocate(size_t size)
{
    size = (size / HUGE_PAGE + 1) * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (!memory)
        err(EXIT_FAILURE, "%zu bytes", size);
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static int take_room(struct workspace *, uint64_t size, uint64_t *address, struct error *)
{
    *address = (uintptr_t)allocate(size);
    return 0;
}

static void prepare_directly(struct library_run *run)
{
    const struct library_case *current = run->current;
    int64_t n = current->side;
    bool is_2d = current->bench.run == fft2;
    struct error error;
    run->routine = (struct routine){
        current->code,
        (enum type)current->bench.type,
        .m = n,
        .n = n,
        .k = current->code == OP(SVD) ? 0 : n,
        .factors = {{false, n}, {current->bench.run == matmul_turned, n}, {false, n}},
        .inner = {1},
        .transform = {current->bench.type, false, is_2d ? 1 : n, 1 + is_2d, {n, is_2d ? n : 0}},
        .batches = current->code > OP(FFT)};
    if (host_prepare(&run->routine, &(struct workspace){take_room}, &run->room, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    run->size = (size_t)(n * n) * stride_type_size(current->bench.type);
    for (int i = 0; i < 2; i++) {
        run->given[i] = allocate(run->size);
        run->work[i] = allocate(2 * run->size);
        stride_read(i ? run->b : run->a, run->given[i], run->size);
    }
}

void libraries_run(stride_session *session)
{
    const stride_device *device = stride_devices(session, NULL);
    stride_generator generator = {1};
    /* As the daemon sets it. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "18", false);
    printf("\nLibrary calls\n%-16s %-10s %6s %10s  %s\n", "case", "type", "side", "ms",
           "strided's speed over each peer's");
    for (const struct library_case *current = cases; current < cases + sizeof cases / sizeof *cases;
         current++) {
        stride_scope scope = stride_begin(session);
        int64_t side = current->side * (device->gpu ? GPU_FACTOR : 1);
        stride_array both = stride_astype(
            stride_random_uniform(session, &generator, STRIDE_F64, STRIDE_SHAPE(2, side, side)),
            current->bench.type);
        struct library_run run = {current, stride_copy(stride_at(both, "0")),
                                  stride_copy(stride_at(both, "1")),
                                  .threads = device->compute_units};
        struct timed timed[] = {{run_strided, &run}, {run_directly, &run}};
        struct peer_time peers[1 + MAX_PEERS] = {{"direct"}};
        int count = !device->gpu;
        if (count)
            prepare_directly(&run);
        timing_measure(timed, 1 + count);
        stride_end(scope);
        peers->seconds = timed[1].seconds;
        count += peers_time(&current->bench, side, peers + count);
        printf("%-16s %-10s %6lld %10.3f ", current->bench.name,
               stride_type_name(current->bench.type), (long long)side, 1e3 * timed->seconds);
        for (int i = 0; i < count; i++)
            printf(" %5.2fx %s", peers[i].seconds / timed->seconds, peers[i].name);
        putchar('\n');
        free(run.room);
        for (int i = 0; i < 2; i++) {
            free(run.given[i]);
            free(run.work[i]);
        }
    }
}
