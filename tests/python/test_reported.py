"""Faults that users have reported in other array libraries, each widened to its kind, on a real
device. The names follow the reports. STRIDE_TEST_BIG=1 adds those that need 4.3 GB."""

import os
import warnings

import numpy as np
import pytest

import strided as xp

CASES = {}


def case(report):
    def register(function):
        function.__doc__ = f"https://github.com/{report}"
        CASES[function.__name__] = function

    return register


def stored(m, shape, dtype, low=-9, high=10):
    """Whole numbers from the host, so that they lie in memory."""
    return m.asarray(np.random.default_rng(high).integers(low, high, shape).astype(dtype))


@case("arrayfire/arrayfire/issues/981")
def offset_view_reduce(m):
    x = stored(m, 10007, "i4", 1, 1000)
    for start, stop in [(7, 8), (2, 67), (1, 8194), (5001, None)]:
        yield x[start:stop].sum()


@case("arrayfire/arrayfire/issues/1275")
def offset_reshape_then_slice(m):
    block = stored(m, 200, "f4", 0, 10000)[11:179].reshape(4, 6, 7)[1:, 2:5, 3:]
    yield from (block, block + 1, block.reshape(12, 3)[5:, 2])


@case("numba/numba/issues/3705")
def negative_stride_export(m):
    x = stored(m, (5, 8), "i2", 0, 10000)
    yield from (x[3, ::-1], x[::-1], x[4:0:-2, 6:0:-3], m.flip(x, 1).T, x[1, 5:4:-1])


@case("ml-explore/mlx/issues/3716")
def negative_stride_fused(m):
    x, y = stored(m, 515, "f4", 1, 100), m.asarray(np.ones(515, "f4"))
    y[::-1] = 2 * x[::-1] - 3
    y[-2::-2] += 5 * x[:0:-2]
    yield from (y, (3 * x[::-1]).sum())


@case("pytorch/pytorch/pull/180236")
def zero_stride_matmul(m):
    w = stored(m, (24, 7), "f4")
    for repeated in (w[:, 0], w[:, :1], w[0, 0]):
        yield m.broadcast_to(repeated, (24, 24)) @ w
    yield w @ m.broadcast_to(w[1, 1], (7,))
    yield m.broadcast_to(w, (3, 24, 7)) @ stored(m, (3, 7, 4), "f4")


@case("inducer/pyopencl/issues/681")
def mixed_layouts(m):
    a, b = stored(m, (35, 67), "f4"), stored(m, (67, 35), "f4", high=11).T
    yield from (a + b, b - a, m.where(a < b, 3 * b, a), a[:, :35] * a[:, :35].T)


@case("cupy/cupy/issues/2407")
def overlap_transpose(m):
    a, b = (stored(m, (259, 259), "i4", 0, high) for high in (9000, 9001))
    a -= a.T
    b[:] = b.T
    yield from (a, b)


@case("pytorch/pytorch/issues/17746")
def overlap_shifted_slice(m):
    a, b, c = (stored(m, (2003, 151), "i4", 0, 10**6) for _ in range(3))
    a[:-41] = a[41:]
    b[1:] = b[:-1]
    c[:, 1:] += c[:, :-1]
    yield from (a, b, c)


@case("tinygrad/tinygrad/issues/17074")
def lazy_read_before_write(m):
    x = stored(m, 400, "i4")
    early = [2 * x, x.sum()]
    x[50:300] = 77
    early.append(x - 4)
    x[:] = x[::-1] + 6
    yield from (x, *early)


@case("arrayfire/arrayfire/issues/3532")
def roll_size_one_axis(m):
    for shape in [(1, 11), (11, 1), (4, 1, 3)]:
        x = stored(m, shape, "f4", 0, 10000)
        yield from (m.roll(x, 3, 0), m.roll(x, -14, 1), m.roll(x, (1, 2), (0, 1)))


@case("arrayfire/arrayfire/issues/1702")
def grid_limit_reduce(m):
    x = stored(m, (700001, 2), "i4")
    yield from (x.sum(1), x.T.max(0), x[:, 1:].sum(1))


@case("cupy/cupy/issues/8014")
def big_argmax(m):
    x = m.zeros(2**32 + 999, "i1")
    x[2**31 + 5], x[2**32 + 77] = -1, 1
    yield from (x.argmax(), x.argmin(), x[2**31 :].argmax())


@case("cupy/cupy/issues/9750")
def big_small_view_of_big_base(m):
    x = m.zeros((65, 2**26), "i1")
    x[:, 999] = stored(m, 65, "i1", 1, 60)
    column = x[:, 999]
    yield from (column[64], 2 * column, column[::-1] + 1, column.sum(), x[::32, 998:1001] * 2)
    yield from (x[m.asarray([64, 0, 33]), 999], m.sort(column), column[column > 30])


@case("tile-ai/tilelang/issues/2948")
def fusion_shifted_temporary(m):
    def differences(t):
        first = t[1:] - t[:-1]
        return m.roll(t, -1) - t, 3 * first[1:] - first[:-1]

    x = stored(m, 6007, "i4")
    yield from differences(x * x - x)


@case("arrayfire/arrayfire/issues/1646")
def fusion_many_operands(m):
    terms, total = [stored(m, (4, 5), "i4", high=10 + k) for k in range(720)], 0
    for k, term in enumerate(terms):
        total = k * term[:, 1:] - total
    yield total


@case("ml-explore/mlx/pull/3427")
def kernel_cache_key(m):
    for dtype in ["u1", "i1", "u2", "i2", "i4", "f4"]:
        x = stored(m, (12, 12), dtype, -200, 200)
        for factor, view in enumerate([x, x, x.T, x[::-1], x[:, :1]], 2):
            yield (view.astype("i8") * factor).astype("f8")


@case("ml-explore/mlx/pull/3648")
def constant_inf_nan(m):
    for x in (stored(m, 5, dtype) for dtype in ["f4", "f8"]):
        for value in [np.inf, -np.inf, np.nan]:
            yield from (m.where(x < 0, 3 * x, value), x * value, m.maximum(x, value))


@case("ml-explore/mlx/issues/4503")
def constant_all_digits(m):
    for dtype in ["f4", "f8"]:
        x = stored(m, 1001, dtype, 1, 10**6)
        yield from (x * (3 / 7), x * (1 + float(np.finfo(dtype).eps)), x / 49)


@case("arrayfire/arrayfire/pull/2366")
def scan_block_edges(m):
    x = stored(m, 2**17 + 1, "i4", 1, 10)
    for length in (2**power + off for power in range(5, 18) for off in (-1, 0, 1)):
        yield from (m.cumulative_sum(x[:length], include_initial=first) for first in (False, True))
    yield m.cumulative_sum(x[: 3 * 4099].reshape(-1, 3), axis=0, include_initial=True)


@case("pytorch/pytorch/issues/93630")
def argmax_ties(m):
    x = stored(m, (307, 709), "i4", 0, 30)
    yield from (x.argmax(), x.argmax(0), x.argmin(1), x.T.argmax(), x[::-1, ::-1].argmax(1))


@case("cupy/cupy/issues/3324")
def sort_nan(m):
    host = np.random.default_rng(0).choice(
        [np.nan, -np.nan, np.inf, -np.inf, *range(-20, 20)], 7000
    )
    x = m.asarray(host.astype("f4"))
    yield from (m.sort(x[:15]), m.sort(x), m.argsort(x, stable=True), m.sort(x.reshape(200, -1), 0))


def extremes(m, dtype, *others):
    limits = np.iinfo(dtype)
    return m.asarray(np.array([limits.min, limits.max, *others], dtype))


@case("IntelPython/dpctl/issues/1247")
def integer_floor_division(m):
    for dtype in ["i1", "i4", "i8"]:
        a, b = extremes(m, dtype, -13, -6, -1, 0, 1, 6, 13)[:, None], extremes(m, dtype, -3, 1, 5)
        yield from (a // b, a % b, a // 4, a % -4)


@case("IntelPython/dpctl/pull/1260")
def integer_division_edges(m):
    for dtype in ["i1", "i4", "i8"]:
        a, b = extremes(m, dtype, -7, 0)[:, None], m.asarray(np.array([0, -1], dtype))
        yield from (a // b, a % b)
    yield from (extremes(m, "u8", 7) // 0, extremes(m, "u8", 7) % 0)


@case("pytorch/pytorch/issues/70904")
def shift_past_width(m):
    for dtype in ["u1", "i1", "i2", "u4", "i4", "u8", "i8"]:
        x, width = extremes(m, dtype, 1, 91)[:, None], np.iinfo(dtype).bits
        counts = m.asarray(np.arange(128, dtype=dtype))
        yield from (x << counts, x >> counts, x << width, x >> width)


@case("NVIDIA/numba-cuda-mlir/pull/307")
def bool_casts(m):
    reals = np.array([0, -0.0, 0.5, 2, -6, 512, 1e-35, np.inf, np.nan], "f4")
    for x in map(m.asarray, (reals, np.array([0, 4, -2, 512, 2**40, -(2**63)]))):
        yield from (x.astype(bool), x.astype(bool).astype("i4"), x.astype(bool).astype("f4"))


def dense(rows, columns, values, shape):
    out = np.zeros(shape, values.dtype)
    np.add.at(out, (rows, columns), values)
    return out


@case("JuliaGPU/CUDA.jl/issues/2185")
def sparse_duplicates(m):
    rows, columns = stored(m, 500, "i4", 0, 6), stored(m, 500, "i4", 0, 11)
    values, v = stored(m, 500, "f8", 1), stored(m, 11, "f8")
    if m is np:
        want = dense(rows, columns, values, (6, 11))
        yield from (want, want, want[want != 0], want @ v)
    else:
        coo = m.sparse.coo_matrix((values, (rows, columns)), shape=(6, 11))
        yield from (coo.toarray(), coo.tocsr().toarray(), coo.tocsr().data, coo.tocsr() @ v)


@case("arrayfire/arrayfire/issues/1918")
def sparse_from_offset_views(m):
    values, v = stored(m, 9, "f4", 1, 99)[3:8], stored(m, 4, "f4", 1)
    columns = m.asarray(np.array([3, 3, 0, 2, 1, 0, 3], "i4"))[2:]
    starts = m.asarray(np.array([5, 0, 2, 2, 5], "i4"))[1:]
    if m is np:
        want = dense(np.repeat(range(3), np.diff(starts)), columns, values, (3, 4))
        yield from (want, want @ v)
    else:
        csr = m.sparse.csr_matrix((values, columns, starts), shape=(3, 4))
        yield from (csr.toarray(), csr @ v)


@pytest.mark.parametrize("name", CASES)
def test_case(name, real_by_default):
    if name.startswith("big") and not os.environ.get("STRIDE_TEST_BIG"):
        pytest.skip("set STRIDE_TEST_BIG=1")
    with warnings.catch_warnings(action="ignore"):
        wanted = [np.array(result) for result in CASES[name](np)]
    for got, want in zip(list(CASES[name](xp)), wanted, strict=True):
        np.testing.assert_array_equal(np.asarray(got), want, strict=True)
