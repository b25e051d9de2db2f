/* backend/host_fftw.c: transforms through FFTW, whose functions differ between precisions only in
 * their names and in what their pointers point to. */
#include <pthread.h>

#include "backend/host.h"
#include "ir/host.h"
#include "proto/util.h"

enum {
    /* A plan that is timed could differ from run to run, and so could its bits. */
    ESTIMATE = 1 << 6,
    ALIGNMENT = 16,
    LEAST_FOR_A_THREAD = 1 << 15,
};

struct dimension {
    ptrdiff_t length, in, out;
};

static struct precision {
    const char *prefix;
    struct library library;
    bool started;
    struct transforms plans;
} precisions[] = {{"fftwf", {"libfftw3f_threads.so.3", "libfftw3-single3"}},
                  {"fftw", {"libfftw3_threads.so.3", "libfftw3-double3"}}};

/* FFTW's planner is not for several threads, and a plan must outlast its use. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#define FUNCTION(result, name, ...)                                                             \
    ((result (*)(__VA_ARGS__))library_function(&precision->library, "%s_%s", precision->prefix, \
                                               name))

static struct precision *precision_of(enum type type)
{
    return &precisions[type_component(type) == TYPE_F64];
}

int host_fftw_prepare(enum type type, struct error *err)
{
    return library_load(&precision_of(type)->library, err);
}

static void *make_plan(struct precision *precision, const struct transform *transform, void *out,
                       void *in, int threads)
{
    struct dimension axes[1 + MAX_FFT_RANK];
    bool real = type_info[transform->type].kind == KIND_REAL;
    int rank = (int)transform->rank;
    ptrdiff_t signal = 1, spectrum = 1;
    for (int k = rank; k >= 0; k--) {
        ptrdiff_t length = k ? transform->lengths[k - 1] : transform->batches;
        axes[k] = transform->inverse ? (struct dimension){length, spectrum, signal}
                                     : (struct dimension){length, signal, spectrum};
        signal *= length;
        spectrum *= real && k == rank ? length / 2 + 1 : length;
    }
    precision->started = precision->started || FUNCTION(int, "init_threads", void)();
    FUNCTION(void, "plan_with_nthreads",
             int)((int)clamp_i64(signal / LEAST_FOR_A_THREAD, 1, threads));
    if (real)
        return FUNCTION(void *, transform->inverse ? "plan_guru64_dft_c2r" : "plan_guru64_dft_r2c",
                        int, void *, int, void *, void *, void *,
                        unsigned)(rank, axes + 1, 1, axes, in, out, ESTIMATE);
    return FUNCTION(void *, "plan_guru64_dft", int, void *, int, void *, void *, void *, int,
                    unsigned)(rank, axes + 1, 1, axes, in, out, transform->inverse ? 1 : -1,
                              ESTIMATE);
}

void host_fftw_run(const struct transform *transform, void *out, void *in, int threads)
{
    struct precision *precision = precision_of((enum type)transform->type);
    int alignment = (int)((uintptr_t)in % ALIGNMENT * ALIGNMENT + (uintptr_t)out % ALIGNMENT);
    void *evicted;
    pthread_mutex_lock(&lock);
    void **plan = transforms_find(&precision->plans, transform, alignment, &evicted);
    if (evicted)
        FUNCTION(void, "destroy_plan", void *)(evicted);
    if (!*plan)
        *plan = must(make_plan(precision, transform, out, in, threads));
    const char *name = type_info[transform->type].kind == KIND_COMPLEX ? "execute_dft"
                       : transform->inverse                            ? "execute_dft_c2r"
                                                                       : "execute_dft_r2c";
    FUNCTION(void, name, void *, void *, void *)(*plan, in, out);
    pthread_mutex_unlock(&lock);
}
