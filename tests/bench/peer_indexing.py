"""The peers' side of indexing.c and libraries.c, for those with NumPy's names."""

import functools
import importlib

import numpy as np

BINS = 1000

# The count and the bound of a case's indices, from the side.
INDICES = {
    "take_cached": lambda side: (side * side, BINS),
    "take_rows": lambda side: (side, side),
    "take_columns": lambda side: (side, side),
    "unique": lambda side: (side * side, BINS),
    "bincount": lambda side: (side * side, BINS),
}


def put(xp, a, b, i):
    a.reshape(-1)[i] = b.reshape(-1)
    return a


def add_at(xp, a, b, i):
    xp.add.at(a.reshape(-1), i, b.reshape(-1))
    return a


def convolve2d(xp, a, b):
    signal = importlib.import_module("scipy.signal" if xp is np else "cupyx.scipy.signal")
    return signal.convolve2d(a, b[:5, :5], "same")


@functools.cache
def generator(xp):
    return xp.random.default_rng(0)


INDEXED = {
    "take": lambda xp, a, b, i: a.take(i),
    "take_cached": lambda xp, a, b, i: a.take(i),
    "take_fused": lambda xp, a, b, i: a.take(i) * 2 + b.reshape(-1),
    "take_rows": lambda xp, a, b, i: a.take(i, 0),
    "take_columns": lambda xp, a, b, i: a.take(i, 1),
    "put": put,
    "add_at": add_at,
    "sort_integers": lambda xp, a, b, i: xp.sort(i),
    "unique": lambda xp, a, b, i: xp.unique(i),
    "bincount": lambda xp, a, b, i: xp.bincount(i),
}

CASES = INDEXED | {
    "compress": lambda xp, a, b: a[b < 1],
    "nonzero_few": lambda xp, a, b: xp.flatnonzero(b < 0.501),
    "sort": lambda xp, a, b: xp.sort(a.reshape(-1)),
    "argsort": lambda xp, a, b: xp.argsort(a.reshape(-1)),
    "sort_rows": lambda xp, a, b: xp.sort(a, 1),
    "sort_rows_of_50": lambda xp, a, b: xp.sort(a.reshape(-1)[a.size % 50 :].reshape(-1, 50), 1),
    "searchsorted": lambda xp, a, b: xp.searchsorted(xp.sort(b[0]), a),
    "histogram": lambda xp, a, b: xp.histogram(a, 100, (0.5, 1.5))[0],
    "pad_wrap": lambda xp, a, b: xp.pad(a, 1, "wrap"),
    "uniform": lambda xp, a, b: generator(xp).random(a.shape, a.dtype),
    "normal": lambda xp, a, b: generator(xp).standard_normal(a.shape, a.dtype),
    "convolve": lambda xp, a, b: xp.convolve(a.reshape(-1), b[0, :31], "same"),
    "convolve2d": convolve2d,
    "matmul": lambda xp, a, b: a @ b,
    "matmul_turned": lambda xp, a, b: a.T @ b,
    "fft_rows": lambda xp, a, b: xp.fft.fft(a),
    "fft2": lambda xp, a, b: xp.fft.fft2(a),
    "rfft_rows": lambda xp, a, b: xp.fft.rfft(a),
    "solve": lambda xp, a, b: xp.linalg.solve(a, b),
    "eigh": lambda xp, a, b: xp.linalg.eigh(a)[1],
    "svdvals": lambda xp, a, b: xp.linalg.svd(a, compute_uv=False),
}


def indices(case, side):
    """A list of the case's indices, if it has any."""
    if case not in INDEXED:
        return []
    count, bound = INDICES[case](side) if case in INDICES else (side * side, side * side)
    return [np.random.default_rng(0).integers(0, bound, count)]
