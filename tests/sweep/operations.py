"""The sweep's operations, which client.c has too. Each takes a namespace and a case's operands."""

import functools
import importlib
import math

import numpy as np

LEVELS = 100  # the operands hold whole numbers from 1 to below this
TAPS = 9

INTEGERS = ["int8", "int16", "int32", "int64"]
FLOATS = ["float32", "float64"]
REAL = [*INTEGERS, *FLOATS]
INEXACT = [*FLOATS, "complex64"]
ALL = [*REAL, "float16", "complex64", "complex128"]


def is_ours(xp):
    return xp.__name__ == "strided"


@functools.cache
def generator(xp):
    return xp.random.default_rng(0)


@functools.cache
def twice(xp):
    return xp.kernel("in a, out x", "x(i) = 2 * a(i);")


def assign(a, key, value):
    a[key] = value
    return a


def picked(c):
    return (slice(None),) * c.axis + (c.picks,)


def kernel(xp, c):
    if not is_ours(xp):
        return xp.multiply(c.a.reshape(-1), 2, out=c.out)
    twice(xp)(c.a.reshape(-1), c.out)
    return c.out


def cummax(xp, c):
    return (
        xp.cumulative_max(c.a, axis=c.axis) if is_ours(xp) else xp.maximum.accumulate(c.a, c.axis)
    )


def scan(xp, c):
    return (
        xp.scan(c.a, "a ^ b", axis=c.axis)
        if is_ours(xp)
        else xp.bitwise_xor.accumulate(c.a, c.axis)
    )


def tridiagonal(xp, c):
    parts = c.a, c.b + 2 * LEVELS, c.a, c.b
    if is_ours(xp):
        return xp.linalg.solve_tridiagonal(*parts, axis=c.axis)
    # SciPy solves the systems as one long one.
    below, on, above, right = (xp.moveaxis(x, c.axis, -1).copy() for x in parts)
    below[..., 0] = above[..., -1] = 0
    solve = importlib.import_module("scipy.linalg").get_lapack_funcs("gtsv", [on])
    flat = solve(below.ravel()[1:], on.ravel(), above.ravel()[:-1], right.ravel(), 1, 1, 1, 1)[3]
    return xp.moveaxis(flat.reshape(on.shape), -1, c.axis)


def small_matrices(x):
    return x.reshape(-1)[: math.prod(x.shape) // 9 * 9].reshape(-1, 3, 3)


def small_inv(xp, c):
    return xp.linalg.inv(small_matrices(c.a) + 3 * LEVELS * xp.eye(3, dtype=c.a.dtype))


def read(xp, c):
    return c.a.copy() if xp is np else xp.asnumpy(c.a)


# The name, then the types and the code.
OPERATIONS = {
    "copy": (ALL, lambda xp, c: xp.copy(c.a)),
    "astype": (REAL, lambda xp, c: xp.astype(c.a, xp.float32)),
    "add": (ALL, lambda xp, c: c.a + c.b),
    "chain": (ALL, lambda xp, c: (c.a + c.b) * c.a - c.b),
    "less": (REAL, lambda xp, c: c.a < c.b),
    "where": (REAL, lambda xp, c: xp.where(c.a < c.b, c.a, c.b)),
    "divide": (ALL, lambda xp, c: c.a / c.b),
    "floor_divide": (REAL, lambda xp, c: c.a // 7),
    "remainder": (REAL, lambda xp, c: c.a % c.b),
    "sqrt": (INEXACT, lambda xp, c: xp.sqrt(c.a)),
    "exp": (INEXACT, lambda xp, c: xp.exp(-c.a)),
    "log": (INEXACT, lambda xp, c: xp.log(c.a)),
    "sin": (FLOATS, lambda xp, c: xp.sin(c.a)),
    "tanh": (FLOATS, lambda xp, c: xp.tanh(c.a)),
    "pow": (FLOATS, lambda xp, c: c.a**0.3),
    "abs": (ALL, lambda xp, c: abs(c.a)),
    "atan2": (FLOATS, lambda xp, c: xp.arctan2(c.a, c.b)),
    "assign": (ALL, lambda xp, c: assign(c.a, ..., c.b)),
    "fill": (ALL, lambda xp, c: assign(c.a, ..., 3)),
    "sum": (REAL + INEXACT, lambda xp, c: c.a.sum()),
    "max": (REAL, lambda xp, c: c.a.max()),
    "sum_along": (REAL + INEXACT, lambda xp, c: c.a.sum(c.axis)),
    "max_along": (REAL, lambda xp, c: xp.amax(c.a, c.axis)),
    "mean_along": (INEXACT, lambda xp, c: c.a.mean(c.axis)),
    "argmax_along": (REAL, lambda xp, c: c.a.argmax(c.axis)),
    "var_along": (FLOATS, lambda xp, c: c.a.var(c.axis)),
    "any_along": (REAL, lambda xp, c: (c.a < 0).any(c.axis)),
    "vecdot": (INEXACT, lambda xp, c: xp.vecdot(c.a, c.b, axis=c.axis)),
    "cumsum": (REAL + INEXACT, lambda xp, c: c.a.cumsum(c.axis)),
    "cummax": (REAL, cummax),
    "scan": (INTEGERS, scan),
    "kernel": (REAL, kernel),
    "tridiagonal": (FLOATS, tridiagonal),
    "roll": (ALL, lambda xp, c: xp.roll(c.a, 1, c.axis)),
    "concat": (ALL, lambda xp, c: xp.concatenate([c.a, c.b], c.axis)),
    "stack": (ALL, lambda xp, c: xp.stack([c.a, c.b], c.axis + 1)),
    "diff": (ALL, lambda xp, c: xp.diff(c.a, 1, c.axis)),
    "repeat": (ALL, lambda xp, c: xp.repeat(c.a, 2, c.axis)),
    "repeat_each": (ALL, lambda xp, c: xp.repeat(c.a, c.picks % 3, c.axis)),
    "tril": (ALL, lambda xp, c: xp.tril(c.a)),
    "pad": (ALL, lambda xp, c: xp.pad(c.a, 1, "edge")),
    "take": (ALL, lambda xp, c: c.a[picked(c)]),
    "put": (ALL, lambda xp, c: assign(c.a, picked(c), c.b)),
    "add_at": (REAL, lambda xp, c: xp.add.at(c.a, picked(c), c.b) or c.a),
    "compress": (REAL, lambda xp, c: c.a[c.b < LEVELS // 3]),
    "nonzero": (REAL, lambda xp, c: xp.flatnonzero(c.a < LEVELS // 10)),
    "bincount": (INTEGERS, lambda xp, c: xp.bincount(c.a.reshape(-1))),
    "unique": (REAL, lambda xp, c: xp.unique(c.a)),
    "searchsorted": (
        REAL,
        lambda xp, c: xp.searchsorted(xp.arange(0, LEVELS, 3, dtype=c.a.dtype), c.a),
    ),
    "sort": (REAL, lambda xp, c: xp.sort(c.a, c.axis)),
    "argsort": (REAL, lambda xp, c: xp.argsort(c.a, c.axis, kind="stable")),
    "uniform": (FLOATS, lambda xp, c: generator(xp).random(c.a.shape, c.a.dtype)),
    "normal": (FLOATS, lambda xp, c: generator(xp).standard_normal(c.a.shape, c.a.dtype)),
    "convolve": (
        REAL,
        lambda xp, c: xp.convolve(c.a.reshape(-1), xp.ones(TAPS, c.a.dtype), "same"),
    ),
    "matmul": (INEXACT, lambda xp, c: c.a @ xp.ones((c.a.shape[-1], TAPS), dtype=c.a.dtype)),
    "small_matmul": (INEXACT, lambda xp, c: small_matrices(c.a) @ small_matrices(c.b)),
    "small_inv": (INEXACT, small_inv),
    "fft": (INEXACT, lambda xp, c: xp.fft.fft(c.a, None, c.axis)),
    "read": (ALL, read),
    "write": (ALL, lambda xp, c: assign(c.a, ..., xp.asarray(c.host))),
}
WRITES = {"assign", "fill", "put", "add_at", "write"}
NEEDS_ROWS = {"tril", "matmul"}
USES_BLAS = {"vecdot", "matmul", "small_matmul", "small_inv"}
RANDOM = {"uniform", "normal"}
# These are reported apart. NumPy has no transfers, so a copy stands for one.
APART = {"sort", "argsort", "unique", "matmul", "fft", "read", "write"}
