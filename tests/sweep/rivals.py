"""The libraries that strided is timed beside, as far as they are installed."""

import collections
import importlib
import os
import statistics
import time

import numpy as np

Peer = collections.namedtuple("Peer", "name xp upload wait compile", defaults=[None])
NUMPY = Peer("NumPy", np, np.array, lambda x: x)
BATCH_SECONDS = 0.01


def numpy_peer(gpu):
    if not gpu:
        yield NUMPY


def cupy_peer(gpu):
    if gpu:
        cp = importlib.import_module("cupy")
        yield Peer("CuPy", cp, cp.array, lambda x: cp.cuda.Device().synchronize())


def torch_peer(gpu):
    torch = importlib.import_module("torch")
    if not gpu or torch.cuda.is_available():
        torch.set_default_device("cuda" if gpu else "cpu")
        wait = (lambda x: torch.cuda.synchronize()) if gpu else (lambda x: x)
        yield Peer("PyTorch", torch, torch.tensor, wait)
        if hasattr(torch, "compile"):
            yield Peer("torch.compile", torch, torch.tensor, wait, torch.compile)


def jax_peer(gpu):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    if gpu == (jax.default_backend() == "gpu"):
        yield Peer("JAX", jax.numpy, jax.numpy.array, jax.block_until_ready, jax.jit)


def find(gpu, compilers):
    for maker in (numpy_peer, cupy_peer, torch_peer, jax_peer)[: 3 + compilers]:
        try:
            yield from (peer for peer in maker(gpu) if compilers or not peer.compile)
        except ImportError:
            continue


def batches_of(run, wait):
    """A function that runs so many times, waits once, and returns the seconds."""

    def batch(count):
        start = time.perf_counter()
        for _ in range(count - 1):
            run()
        wait(run())
        return time.perf_counter() - start

    return batch


def await_idle_threads():
    """A BLAS's threads spin for a while after a call, on the cores that the next batch needs."""
    for _ in range(100):
        start = time.process_time()
        time.sleep(BATCH_SECONDS)
        if time.process_time() - start < BATCH_SECONDS / 4:
            return


def measure(batches, uses_blas, rounds=5):
    """The median seconds for one run of each. They take turns, so that noise slows all alike."""
    counts = []
    for batch in batches:
        counts.append(1)
        while (seconds := batch(counts[-1])) < BATCH_SECONDS:
            counts[-1] = int(counts[-1] * min(1.5 * BATCH_SECONDS / seconds, 10)) + 1

    def once(batch, count):
        if uses_blas:
            await_idle_threads()
        return batch(count) / count

    times = [list(map(once, batches, counts)) for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]
