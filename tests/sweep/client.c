/* sweep/client.c: the C side of sweep.py. It starts a daemon, and prints its local address, its
 * remote one and a key file. Then it answers each line that it reads:
 *
 *   "a REMOTE TYPE RANK BASE... ORDER... SHAPE... KEY" makes operand a or b: random numbers of the
 *   base's shape, indexed by the key, with their axes in that order, broadcast to the shape.
 *   "r OPERATION AXIS COUNT" runs an operation so many times, and is answered with the seconds. */
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stride.h"
#include "tests/support/daemon.h"

enum { LEVELS = 100, TAPS = 9 };

static stride_generator generator;
/* `picks` has an index for each position on the axis. */
static stride_array a, b, picks, out;
static stride_layout layout;
static int64_t axis;
static void *host;

#define AXIS STRIDE_AXES(axis)
#define FLAT(x) stride_reshape(x, STRIDE_SHAPE(-1))
#define ALONG(call) call(a, AXIS, false)
#define DRAW(call) call(a.session, &generator, layout.type, layout.shape)

static stride_array scatter(stride_update how)
{
    stride_slice slices[STRIDE_MAX_RANK];
    for (int k = 0; k <= axis; k++)
        slices[k] = (stride_slice){k < axis ? STRIDE_SLICE : STRIDE_ARRAY, 0, STRIDE_OPEN, 1};
    stride_scatter(a, slices, (int)axis + 1, &picks, b, how);
    return a;
}

static stride_array run_kernel(void)
{
    static const stride_kernel twice = {"twice", "in a, out x", "x(i) = 2 * a(i);"};
    stride_run(&twice, layout.count, STRIDE_OPERANDS(FLAT(a), out));
    return a;
}

static stride_array small_matrices(stride_array x)
{
    long long used = layout.count / 9 * 9;
    return stride_reshape(stride_at(FLAT(x), ":%lld", used), STRIDE_SHAPE(-1, 3, 3));
}

/* As operations.py has them. */
// clang-format off
#define OPERATIONS(X) \
    X(copy, stride_copy(a)) X(astype, stride_astype(a, STRIDE_F32)) X(add, stride_add(a, b)) \
    X(chain, stride_subtract(stride_multiply(stride_add(a, b), a), b)) X(less, stride_less(a, b)) \
    X(where, stride_where(stride_less(a, b), a, b)) X(divide, stride_divide(a, b)) \
    X(floor_divide, stride_floor_divide(a, 7)) X(remainder, stride_remainder(a, b)) \
    X(sqrt, stride_sqrt(a)) X(exp, stride_exp(stride_negative(a))) X(log, stride_log(a)) \
    X(sin, stride_sin(a)) X(tanh, stride_tanh(a)) X(pow, stride_pow(a, 0.3)) X(abs, stride_abs(a)) \
    X(atan2, stride_atan2(a, b)) \
    X(assign, (stride_assign(a, b), a)) X(fill, (stride_assign(a, 3), a)) \
    X(sum, stride_sum(a, STRIDE_ALL_AXES, false)) X(max, stride_max(a, STRIDE_ALL_AXES, false)) \
    X(sum_along, ALONG(stride_sum)) X(max_along, ALONG(stride_max)) X(mean_along, ALONG(stride_mean)) \
    X(argmax_along, ALONG(stride_argmax)) X(var_along, stride_var(a, AXIS, 0, false)) \
    X(any_along, stride_any(stride_less(a, 0), AXIS, false)) X(vecdot, stride_vecdot(a, b, axis)) \
    X(cumsum, stride_cumulative_sum(a, axis, NULL)) X(cummax, stride_cumulative_max(a, axis, NULL)) \
    X(scan, stride_scan(a, &(stride_operator){"a ^ b"}, axis, NULL)) X(kernel, run_kernel()) \
    X(tridiagonal, stride_solve_tridiagonal(a, stride_add(b, 2 * LEVELS), a, b, axis)) \
    X(roll, stride_roll(a, STRIDE_LIST(1), AXIS)) X(concat, stride_concat(STRIDE_ARRAYS(a, b), 2, axis)) \
    X(stack, stride_stack(STRIDE_ARRAYS(a, b), 2, axis + 1)) X(diff, stride_diff(a, axis, 1)) \
    X(repeat, stride_repeat(a, 2, axis)) X(repeat_each, stride_repeat(a, stride_remainder(picks, 3), axis)) \
    X(tril, stride_tril(a, 0)) \
    X(pad, stride_pad(a, STRIDE_LIST(1), STRIDE_LIST(1), STRIDE_PAD_EDGE, 0)) \
    X(take, stride_take(a, picks, axis)) X(put, scatter(STRIDE_SET)) X(add_at, scatter(STRIDE_ADD)) \
    X(compress, stride_get(a, "@", STRIDE_ARRAYS(stride_less(b, LEVELS / 3)))) \
    X(nonzero, stride_flatnonzero(stride_less(a, LEVELS / 10))) \
    X(bincount, stride_bincount(FLAT(a), (stride_array){}, 0)) X(unique, stride_unique_values(a)) \
    X(searchsorted, stride_searchsorted(stride_arange(a.session, layout.type, 0, LEVELS, 3), a, false)) \
    X(sort, stride_sort(a, axis, false)) X(argsort, stride_argsort(a, axis, false)) \
    X(uniform, DRAW(stride_random_uniform)) X(normal, DRAW(stride_random_normal)) \
    X(convolve, stride_convolve(FLAT(a), stride_ones(a.session, layout.type, STRIDE_SHAPE(TAPS)), STRIDE_SAME)) \
    X(matmul, stride_matmul(a, stride_ones(a.session, layout.type, STRIDE_SHAPE(layout.shape.values[layout.shape.count - 1], TAPS)))) \
    X(small_matmul, stride_matmul(small_matrices(a), small_matrices(b))) \
    X(small_inv, stride_inv(stride_add(small_matrices(a), stride_multiply(3 * LEVELS, stride_eye(a.session, layout.type, 3, 3, 0))))) \
    X(fft, stride_fft(a, STRIDE_OWN_LENGTH, axis, STRIDE_BACKWARD)) \
    X(read, (stride_read(a, host, layout.bytes), a)) X(write, (stride_write(a, host, layout.bytes), a))
// clang-format on

#define DEFINE(name, call)              \
    static stride_array do_##name(void) \
    {                                   \
        return call;                    \
    }
OPERATIONS(DEFINE)

#define LISTED(name, call) {#name, do_##name},
static const struct operation {
    const char *name;
    stride_array (*run)(void);
} operations[] = {OPERATIONS(LISTED){}};

static void check(stride_session *session)
{
    if (stride_sync(session))
        errx(EXIT_FAILURE, "%s", stride_error(session));
}

static stride_list take_list(char **text, int count)
{
    stride_list list = {count};
    for (int k = 0; k < count; k++)
        list.values[k] = strtoll(*text, text, 10);
    return list;
}

static stride_array make_operand(stride_session *const *sessions, char *text)
{
    stride_list head = take_list(&text, 3);
    int rank = (int)head.values[2];
    stride_session *session = sessions[head.values[0] != 0];
    stride_type type = (stride_type)head.values[1];
    stride_list base = take_list(&text, rank), order = take_list(&text, rank);
    stride_list shape = take_list(&text, rank);
    stride_scope scope = stride_begin(session);
    stride_array x = stride_random_integers(session, &generator, STRIDE_I8, base, 1, LEVELS, false);
    x = stride_permute_dims(stride_at(stride_astype(x, type), "%s", text), order);
    x = stride_end_with(scope, stride_broadcast_to(x, shape));
    check(session);
    return x;
}

/* The flush makes the daemon store each result, which it would otherwise drop unread. */
static double run(char *text)
{
    const char *name = strsep(&text, " ");
    const struct operation *operation = operations;
    while (operation->name && strcmp(operation->name, name) != 0)
        operation++;
    if (!operation->name || !text || stride_describe(a, &layout))
        errx(EXIT_FAILURE, "%s cannot be run", name);
    stride_list numbers = take_list(&text, 2);
    axis = numbers.values[0];
    if (!host) {
        int64_t length = layout.shape.values[axis];
        picks = stride_random_integers(a.session, &generator, STRIDE_I64, STRIDE_SHAPE(length), 0,
                                       length, false);
        out = stride_zeros(a.session, layout.type,
                           STRIDE_SHAPE(layout.count * (operation->run == do_kernel)));
        host = calloc(layout.bytes + 1, 1);
        check(a.session);
    }
    double start = omp_get_wtime();
    while (numbers.values[1]--) {
        stride_scope scope = stride_begin(a.session);
        stride_array result = stride_end_with(scope, operation->run());
        stride_flush(a.session);
        if (result.slot != a.slot)
            stride_free(result);
    }
    check(a.session);
    return omp_get_wtime() - start;
}

int main(void)
{
    struct daemon daemon;
    char url[100], key[100], line[1000];
    daemon_start(&daemon, "bin/strided", (const char *[]){"--listen", "tcp:127.0.0.1:0", NULL},
                 NULL);
    const char *tenant = daemon_add_key(&daemon, key, sizeof key);
    (void)snprintf(url, sizeof url, "stride://%s@127.0.0.1:%d", tenant,
                   daemon_port(&daemon, "tcp:"));
    stride_session *sessions[] = {stride_connect(daemon.url),
                                  stride_connect_with(&(stride_options){url, .key_file = key})};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s %s %s\n", daemon.url, url, key);
    while (fgets(line, sizeof line, stdin)) {
        stride_array *operand = *line == 'a' ? &a : &b;
        if (*line == 'r') {
            printf("%.9f\n", run(line + 2));
            continue;
        }
        stride_free(*operand);
        stride_free(picks);
        stride_free(out);
        free(host);
        host = NULL;
        picks = out = (stride_array){};
        *operand = make_operand(sessions, line + 2);
    }
    stride_close(sessions[0]);
    stride_close(sessions[1]);
    return daemon_stop(&daemon) ? EXIT_SUCCESS : EXIT_FAILURE;
}
