"""Times every family of operations on views whose shapes come from a seed, and prints the worst
ratios to the fastest peer first. A case goes through C or Python, locally or over TLS."""

import argparse
import dataclasses
import fnmatch
import functools
import itertools
import math
import random
import statistics
import subprocess
import sys
import types
import warnings
from pathlib import Path

import numpy as np
import operations
import rivals

import strided

VIEWS = ["dense", "offset", "flipped", "stepped", "transposed", "broadcast"]
LARGE = 10**6
MOST_BYTES = 8 * 10**8  # of an operand
MOST_CHECKED = 3 * 10**6
ROUTES = [(language, remote) for language in ("C", "Python") for remote in (False, True)]


@dataclasses.dataclass
class View:
    kind: str
    base: list
    key: str
    order: list

    def of(self, xp, base, shape):
        x = eval(f"base[{self.key}]", {"base": base})
        x = xp.permute(x, self.order) if hasattr(xp, "permute") else x.transpose(self.order)
        return xp.broadcast_to(x, shape) if self.kind == "broadcast" else x


@dataclasses.dataclass
class Case:
    number: int
    name: str
    dtype: str
    shape: tuple
    axis: int
    views: list
    language: str
    remote: bool

    def __str__(self):
        route = f"{self.language}, {'TLS' if self.remote else 'Unix'}"
        kinds = ", ".join(view.kind for view in self.views)
        shape = "x".join(map(str, self.shape))
        what = f"{self.name:13}{self.dtype:11}{shape:17}{self.axis}"
        return f"{what}  {kinds:23}{route:13}#{self.number}"


def prime_from(n):
    return next(
        p
        for p in itertools.count(max(round(n), 2))
        if all(p % d for d in range(2, math.isqrt(p) + 1))
    )


def draw_shape(draw, elements, needs_rows):
    short, side = draw.randint(2, 9), elements ** draw.uniform(0.3, 0.7)
    shapes = [
        (prime_from(side), prime_from(elements / side)),
        (round(side), 2 ** max(round(math.log2(elements / side)), 1)),
        (round(elements / short), short),
        (short, prime_from(elements / short)),
        (prime_from(side**0.5), prime_from(elements / side), prime_from(side**0.5)),
        (round(elements),),
    ]
    return draw.choice(shapes[: len(shapes) - needs_rows])


def draw_view(draw, kind, shape):
    rank = len(shape)
    base, key, order, k = list(shape), [":"] * rank, list(range(rank)), draw.randrange(rank)
    if kind == "offset":
        base, key = [n + 3 for n in shape], ["1:-2"] * rank
    elif kind == "flipped":
        key[k] = key[draw.randrange(rank)] = "::-1"
    elif kind == "stepped":
        step = draw.randint(2, 3)
        base[k], key[k] = shape[k] * step, f"::{step}"
    elif kind == "transposed":
        order = order[1:] + order[:1]
        base = [shape[order.index(k)] for k in range(rank)]
    elif kind == "broadcast":
        base[k] = 1
    return View(kind, base, ", ".join(key), order)


def draw_case(seed, number, least, most):
    draw = random.Random(f"{seed} {number}")
    name = list(operations.OPERATIONS)[number % len(operations.OPERATIONS)]
    dtype = draw.choice(operations.OPERATIONS[name][0])
    most = max(min(most, MOST_BYTES / max(np.dtype(dtype).itemsize, 8)), least)
    shape = draw_shape(draw, least * (most / least) ** draw.random(), name in operations.NEEDS_ROWS)
    # A target cannot repeat, and a vector that does is one number.
    kinds = VIEWS[: len(VIEWS) - (name in operations.WRITES or len(shape) == 1)]
    first = draw.choice(kinds)
    views = [draw_view(draw, kind, shape) for kind in (first, draw.choice([first, "dense"]))]
    return Case(number, name, dtype, shape, draw.randrange(len(shape)), views, *draw.choice(ROUTES))


class Client:
    """client.c, with the daemon that it has started."""

    def __init__(self):
        program = Path(strided.__file__).parents[2] / "tests/sweep-client"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([program], text=True, bufsize=1, **pipes)
        self.local, self.remote, self.key = self.process.stdout.readline().split()

    def prepare(self, case):
        number = strided._dtypes.number_of(case.dtype)
        for name, view in zip("ab", case.views, strict=True):
            head = [name, int(case.remote), number, len(case.shape)]
            print(*head, *view.base, *view.order, *case.shape, view.key, file=self.process.stdin)
        return functools.partial(self.batch, case)

    def batch(self, case, count):
        print("r", case.name, case.axis, count, file=self.process.stdin)
        return float(self.process.stdout.readline())


def bind(peer, case, hosts):
    a, b = (
        view.of(peer.xp, peer.upload(host), case.shape)
        for view, host in zip(case.views, hosts, strict=False)
    )
    host = np.ones(case.shape if case.name == "write" else 0, case.dtype)
    operands = types.SimpleNamespace(
        a=a, b=b, picks=peer.upload(hosts[2]), axis=case.axis, host=host
    )
    operands.out = peer.upload(np.ones(math.prod(case.shape) * (case.name == "kernel"), case.dtype))
    return functools.partial(operations.OPERATIONS[case.name][1], peer.xp, operands)


def check(case, call, hosts):
    if case.name in operations.RANDOM or math.prod(case.shape) > MOST_CHECKED:
        return
    try:
        want = np.asarray(bind(rivals.NUMPY, case, hosts)())
    except ImportError:
        return
    # NumPy's own long sums in single precision are rough.
    tolerance = 2e-2 if case.dtype in ("float32", "complex64", "float16") else 1e-9
    scale = tolerance * np.abs(want).max(initial=0) if case.name in ("fft", "small_inv") else 1e-30
    exact = want.dtype.kind in "biu"
    np.testing.assert_allclose(
        np.asarray(call()), want, 0 if exact else tolerance, scale, err_msg=str(case), strict=True
    )


def time_case(case, client, peers):
    """Returns our seconds, the fastest peer's, and its name."""
    draw, length = np.random.default_rng(0), case.shape[case.axis]
    hosts = [
        draw.integers(1, operations.LEVELS, v.base, "i1").astype(case.dtype) for v in case.views
    ]
    hosts.append(draw.integers(0, length, length))
    batches = {}
    for peer in peers:
        try:
            run = bind(peer, case, hosts)
            run()
        except (
            AttributeError,
            ImportError,
            NotImplementedError,
            RuntimeError,
            TypeError,
            ValueError,
        ):
            continue  # The peer lacks the function, the type or the kind of view.
        batches[peer.name] = rivals.batches_of(run, peer.wait)
    if case.language == "C":
        ours = client.prepare(case)
        ours(1)
    else:
        device = strided.connect(
            client.remote if case.remote else client.local, key_file=client.key
        )
        call = bind(rivals.Peer("", strided, strided.asarray, None), case, hosts)
        check(case, call, hosts)
        ours = rivals.batches_of(
            lambda: (call(), strided.flush(device)), lambda _: strided.sync(device)
        )
        ours(1)
    seconds, *theirs = rivals.measure([ours, *batches.values()], case.name in operations.USES_BLAS)
    return seconds, *min(zip(theirs, batches, strict=True), default=(math.nan, "no peer"))


def show(case, ours, theirs, peer):
    return f"{theirs / ours:7.2f}x {peer:8}{1e3 * ours:10.3f} ms  {case}"


def report(results, worst):
    groups = {}
    for result in sorted((r for r in results if r[2] > 0), key=lambda r: r[2] / r[1]):
        size = "A million elements or more" if math.prod(result[0].shape) >= LARGE else "Fewer"
        apart = ": sorts, library calls and transfers" * (result[0].name in operations.APART)
        groups.setdefault(size + apart, []).append(result)
    for title, group in sorted(groups.items()):
        ratios = [theirs / ours for _, ours, theirs, _ in group]
        mean, slower = statistics.geometric_mean(ratios), sum(ratio < 1 for ratio in ratios)
        print(f"\n{title}: {len(group)} cases, {slower} slower, geometric mean {mean:.2f}x")
        print(*(show(*result) for result in group[:worst]), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=["*"], help="patterns of operations, or numbers of cases"
    )
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--rounds", type=int, default=4, help="cases for each operation")
    parser.add_argument("--least", type=float, default=100, help="elements")
    parser.add_argument("--most", type=float, default=1e8)
    parser.add_argument("--worst", type=int, default=15, help="cases to list in each group")
    options = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    client = Client()
    device = strided.connect(client.local)
    peers = list(rivals.find(device.gpu, compilers=False))
    print(f"Seed {options.seed} on {device.name}, beside {', '.join(peer.name for peer in peers)}")
    results = []
    for number in range(options.rounds * len(operations.OPERATIONS)):
        case = draw_case(options.seed, number, options.least, options.most)
        if str(number) in options.names or any(
            fnmatch.fnmatch(case.name, n) for n in options.names
        ):
            results.append((case, *time_case(case, client, peers)))
            print(show(*results[-1]), file=sys.stderr, flush=True)
    report(results, options.worst)
    client.process.stdin.close()
    sys.exit(client.process.wait())


if __name__ == "__main__":
    main()
