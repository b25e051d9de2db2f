"""Times the benchmark's cases in whichever array libraries are installed.

The argument is "cpu" or "gpu". The first line printed names the peers. Then each line read is
"CASE TYPE SIDE", and is answered by a line "SECONDS PEER" for each peer that has the case, and an
empty line.
"""

import collections
import functools
import importlib
import os
import statistics
import subprocess
import sys
import time

CROWD = 12
BATCHES = 5
BATCH_SECONDS = 0.015

Peer = collections.namedtuple(
    "Peer", "name version xp upload wait compile cases prepared", defaults=[{}]
)


def in_rows_of(a, length):
    flat = a.reshape(-1)
    return flat[: flat.shape[0] // length * length].reshape(-1, length)


def heat_interior(a):
    return 0.25 * ((a[:-2, 1:-1] + a[2:, 1:-1]) + (a[1:-1, :-2] + a[1:-1, 2:]))


def heat(xp, a, b):
    a[1:-1, 1:-1] = heat_interior(a)
    return a


CASES = {
    "copy": lambda xp, a, b: a.copy(),
    "add": lambda xp, a, b: a + b,
    "chain": lambda xp, a, b: a * b + a * 0.5 - b * b,
    "where": lambda xp, a, b: xp.where(a < b, a, -b),
    "offset": lambda xp, a, b: a[1:, 1:] + b[:-1, :-1],
    "flipped": lambda xp, a, b: xp.flip(a, (0, 1)) + b,
    "stepped": lambda xp, a, b: a[:, ::2] * 2,
    "row": lambda xp, a, b: a + b[0],
    "column": lambda xp, a, b: a + b[:, :1],
    "short_rows": lambda xp, a, b: in_rows_of(a, 3) + b[0, :3],
    "transposed": lambda xp, a, b: a.T + b,
    "roll": lambda xp, a, b: xp.roll(a, (3, 5), (0, 1)),
    "sum": lambda xp, a, b: a.sum(),
    "dot": lambda xp, a, b: (a * b).sum(),
    "sum_rows": lambda xp, a, b: a.sum(1),
    "sum_columns": lambda xp, a, b: a.sum(0),
    "sum_rows_of_50": lambda xp, a, b: in_rows_of(a, 50).sum(1),
    "sum_short_rows": lambda xp, a, b: in_rows_of(a, 3).sum(1),
    "max": lambda xp, a, b: a.max(),
    "argmax": lambda xp, a, b: a.argmax(),
    "var": lambda xp, a, b: a.var(),
    "heat": heat,
    "exp": lambda xp, a, b: xp.exp(a),
    "log": lambda xp, a, b: xp.log(a),
    "sin": lambda xp, a, b: xp.sin(a),
    "tanh": lambda xp, a, b: xp.tanh(a),
    "pow": lambda xp, a, b: a**b,
    "small_steps": lambda xp, a, b: (a * b + a) * 0.5 - b,
    "cumsum": lambda xp, a, b: a.reshape(-1).cumsum(0),
    "cumsum_rows": lambda xp, a, b: a.cumsum(1),
    "cumsum_columns": lambda xp, a, b: a.cumsum(0),
    "cumsum_rows_of_3": lambda xp, a, b: in_rows_of(a, 3).cumsum(1),
    "cumsum_3_columns": lambda xp, a, b: in_rows_of(a, 3).cumsum(0),
    "cumprod": lambda xp, a, b: a.reshape(-1).cumprod(0),
    "scan_proved": lambda xp, a, b: a.reshape(-1).cumsum(0, dtype=a.dtype),
    "doubled": lambda xp, a, b: 2 * a,
    "doubled_rows": lambda xp, a, b: 2 * a,
}


def procedures():
    return importlib.import_module("peer_procedures")


def indexing():
    return importlib.import_module("peer_indexing")


def unchanged(x):
    return x


def numpy_peer(np, gpu):
    if not gpu:
        cases = CASES | {"cummax": lambda xp, a, b: np.maximum.accumulate(a.reshape(-1))}
        cases |= indexing().CASES
        return Peer("NumPy", np.__version__, np, np.array, unchanged, unchanged, cases)


def scipy_peer(scipy, gpu):
    if not gpu:
        prepared = procedures().scipy_cases()
        return Peer("SciPy", scipy.__version__, None, None, unchanged, None, {}, prepared)


def cupy_peer(cp, gpu):
    if gpu:
        wait, prepared = lambda x: x.device.synchronize(), procedures().cupy_cases(cp)
        cases = CASES | indexing().CASES
        return Peer("CuPy", cp.__version__, cp, cp.array, wait, unchanged, cases, prepared)


def torch_peer(torch, gpu):
    if not gpu or torch.cuda.is_available():
        upload = functools.partial(torch.tensor, device="cuda" if gpu else "cpu")
        wait = (lambda x: torch.cuda.synchronize()) if gpu else unchanged
        cases = CASES | {"copy": lambda xp, a, b: a.clone()}
        return Peer("PyTorch", torch.__version__, torch, upload, wait, unchanged, cases)


def jax_peer(jax, gpu):
    jax.config.update("jax_enable_x64", True)
    if gpu == (jax.default_backend() == "gpu"):
        cases = CASES | {"heat": lambda xp, a, b: a.at[1:-1, 1:-1].set(heat_interior(a))}
        xp, wait, prepared = jax.numpy, jax.block_until_ready, procedures().jax_cases(jax)
        return Peer("JAX", jax.__version__, xp, xp.array, wait, jax.jit, cases, prepared)


def find_peers(gpu, only):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    makers = {
        "numpy": numpy_peer,
        "scipy": scipy_peer,
        "cupy": cupy_peer,
        "torch": torch_peer,
        "jax": jax_peer,
    }
    for module in only or makers:
        try:
            peer = makers[module](importlib.import_module(module), gpu)
        except ImportError:
            continue
        if peer:
            yield peer


@functools.lru_cache(maxsize=1)
def inputs(dtype, side):
    random = importlib.import_module("numpy.random").default_rng(0)
    drawn = "float64" if dtype == "float64" else "float32"
    return [(random.random((side, side), drawn) + 0.5).astype(dtype) for _ in range(2)]


def bind(peer, case, dtype, side):
    if case in peer.prepared:
        return peer.prepared[case](side)
    run = peer.compile(functools.partial(peer.cases[case], peer.xp))
    return functools.partial(
        run, *map(peer.upload, inputs(dtype, side) + indexing().indices(case, side))
    )


def measure(peer, run):
    def batch(count):
        start = time.perf_counter()
        for _ in range(count - 1):
            run()
        peer.wait(run())
        return time.perf_counter() - start

    batch(2)
    count = 1
    while batch(count) < BATCH_SECONDS:
        count *= 2
    return statistics.median(batch(count) for _ in range(BATCHES)) / count


def measure_crowd(peer):
    """The time for each step when CROWD processes take small steps at once."""
    command = [sys.executable, __file__, sys.argv[1], peer.name.lower()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    members = [subprocess.Popen(command, **pipes) for _ in range(CROWD)]
    for member in members:
        member.stdout.readline()
    for member in members:
        member.stdin.close()
    rates = [float(member.stdout.read()) for member in members]
    for member in members:
        member.wait()
    return 1 / sum(rates)


def join_crowd(peer):
    run = bind(peer, "small_steps", "float32", 16)
    peer.wait(run())
    print(flush=True)
    sys.stdin.read()
    start, count = time.perf_counter(), 0
    while time.perf_counter() < start + 2:
        result, count = run(), count + 1
    peer.wait(result)
    print(count / (time.perf_counter() - start))


def main():
    peers = list(find_peers(sys.argv[1] == "gpu", sys.argv[2:]))
    if sys.argv[2:]:
        return join_crowd(*peers)
    print(", ".join(f"{peer.name} {peer.version}" for peer in peers) or "none", flush=True)
    for line in sys.stdin:
        case, dtype, side = line.split()
        for peer in peers:
            if case == "crowd" and peer.name in ("NumPy", "CuPy"):
                print(measure_crowd(peer), peer.name)
            if case not in peer.cases | peer.prepared:
                continue
            try:
                print(measure(peer, bind(peer, case, dtype, int(side))), peer.name)
            except Exception as error:
                print(f"{peer.name} failed at {case}: {error!r}", file=sys.stderr)
        print(flush=True)


if __name__ == "__main__":
    main()
