"""Times the three Veros kernels of dionhaefner/pyhpc-benchmarks, and a small Python operation.

Usage: ocean.py FOLDER [ELEMENTS]...

FOLDER is a checkout of that repository. strided runs its NumPy source with the import and the
tridiagonal call changed, and must agree with NumPy. Each peer runs the source written for it.
"""

import importlib
import importlib.util
import math
import re
import statistics
import sys
import time
import types
from pathlib import Path

import numpy as np

import strided as xp

KERNELS = {
    "equation_of_state": "eos",
    "isoneutral_mixing": "isoneutral",
    "turbulent_kinetic_energy": "tke",
}
RUNS = 9


def load_for_strided(path):
    source = path.read_text().replace("import numpy as np", "import strided as np")
    solve = "return np.linalg.solve_tridiagonal(a, b, c, d)"
    module = types.ModuleType(path.stem)
    exec(re.sub(r"return lapack\.dgtsv.*?\(a\.shape\)", solve, source, flags=re.S), vars(module))
    return module


def median_time(prepare, run):
    """The kernels write to their inputs, so each run gets fresh ones, outside the timing."""
    times = []
    for _ in range(2 + RUNS):
        inputs = prepare()
        start = time.perf_counter()
        result = run(inputs)
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times[2:]), times[0]


def time_strided(module, hosts):
    def prepare():
        inputs = [xp.asarray(host) for host in hosts]
        xp.sync()
        return inputs

    def run(inputs):
        result = module.run(*inputs)
        xp.sync()
        return result

    return median_time(prepare, run), run(prepare())


def time_peer(package, name, hosts, device):
    module = package.try_import(name)
    convert = getattr(module, "prepare_inputs", lambda *given, device: given)

    def prepare():
        inputs = list(convert(*[host.copy() for host in hosts], device=device))
        return sys.modules["jax"].block_until_ready(inputs) if name == "jax" else inputs

    return module and median_time(prepare, lambda inputs: module.run(*inputs, device=device))[0]


def check(got, want):
    for ours, theirs in zip(
        *(x if isinstance(x, tuple) else (x,) for x in (got, want)), strict=True
    ):
        # Steep tapers and ill-conditioned systems magnify a last bit.
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-6, atol=1e-7)


def time_small_operations():
    """On the caller's thread alone. `make cases ONLY=scheduler` gives the C call's time."""
    a, b, count = xp.ones(256, "f4"), xp.ones(256, "f4"), 100000
    for name, call in {
        "a * b": lambda: a * b,
        "xp.multiply(a, b)": lambda: xp.multiply(a, b),
    }.items():
        start = time.thread_time()
        for _ in range(count):
            call()
        print(f"{name} costs the caller {1e6 * (time.thread_time() - start) / count:.2f} us in all")


def main():
    folder, sizes = Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [2**20]
    sys.path.insert(0, str(folder))
    device = xp.connect()
    peers = ["cupy", "pytorch", "jax"] if device.gpu else ["numpy", "jax"]
    if importlib.util.find_spec("jax"):
        importlib.import_module("jax").config.update("jax_enable_x64", True)
    for size in sizes:
        print(f"\n{size} elements on {device.name}: ms, first run's ms, speed over each peer's")
        ratios = {}
        for name, prefix in KERNELS.items():
            package = importlib.import_module(f"benchmarks.{name}")
            hosts = package.generate_inputs(size)
            module = load_for_strided(folder / "benchmarks" / name / f"{prefix}_numpy.py")
            (ours, first), result = time_strided(module, hosts)
            check(result, package.try_import("numpy").run(*[host.copy() for host in hosts]))
            line = f"{name:26} {1e3 * ours:8.2f} {1e3 * first:8.0f}"
            for peer in peers:
                if theirs := time_peer(package, peer, hosts, "gpu" if device.gpu else "cpu"):
                    ratios.setdefault(peer, []).append(theirs / ours)
                    line += f" {theirs / ours:6.2f}x {peer}"
            print(line, flush=True)
        for peer, each in ratios.items():
            print(f"geometric mean: {math.prod(each) ** (1 / len(each)):.2f}x {peer}")
    time_small_operations()


if __name__ == "__main__":
    main()
